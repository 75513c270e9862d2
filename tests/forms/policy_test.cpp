#include <atomic>

#include "forms/ways.hpp"

namespace perch::test {
namespace {

using Kokkos::Iterate;
using testing::IsSupersetOf;
struct Marked {};

/// Counts the visits of each point of a box that starts at (-2, 1, 0).
struct Visit {
  using placements = Four;
  Kokkos::View<int***, Kokkos::LayoutRight> out;

  template <class Table>
  KOKKOS_FUNCTION void operator()(Marked /*tag*/, int x, int y, int z, const Table& squares) const {
    out(x + 2, y - 1, z) += squares(x + 2) + 1000 * squares(y) + 1000000 * z;
  }
};

TEST(Box, VisitsEachPointOnceInRaggedTiles) {
  const Kokkos::MDRangePolicy<Kokkos::Rank<3, Iterate::Right, Iterate::Left>, Marked, Kokkos::IndexType<int>> box(
      {-2, 1, 0}, {19, 8, 5}, {8, 3, 2});
  const Visit kernel{decltype(Visit::out)("out", 21, 7, 5)};
  const auto expected = tabulate<int>(21 * 7 * 5, [](std::int64_t i) {
    return i / 35 * (i / 35) + 1000 * (i / 5 % 7 + 1) * (i / 5 % 7 + 1) + 1000000 * (i % 5);
  });
  const auto ran = every_way("box", [&](auto& where) {
    Kokkos::deep_copy(kernel.out, 0);
    parallel_for("box", box, squares_table(21), where, kernel);
    EXPECT_EQ(to_host(kernel.out), expected);
  });
  EXPECT_THAT(ran, IsSupersetOf({"global", "scratch", "by_value", "private"}));
  EXPECT_TRUE(study("box", box, squares_table(21), kernel, outputs(kernel.out), briefly()).ok());
  EXPECT_THAT(study("box", box, squares_table(20), kernel, outputs(kernel.out), briefly()).verdict(),
              HasSubstr("work item (18, 1, 0) reads index 20"));
}

struct SumOfBox {
  using placements = Four;
  template <class Table>
  KOKKOS_FUNCTION void operator()(int a, int b, int c, int d, int e, const Table& squares, long& sum) const {
    sum += squares(a) + b * c * d * e;
  }
};

TEST(Box, OfRankFiveReducesAndMayBeEmpty) {
  using Box = Kokkos::MDRangePolicy<Kokkos::Rank<5>>;
  every_way("five", [&](auto& where) {
    long sum = -1;
    perch::parallel_reduce("five", Box({0, 0, 0, 0, 0}, {4, 2, 3, 2, 3}), squares_table(4), where, SumOfBox{}, sum);
    EXPECT_EQ(sum, 14 * 36 + 4 * 9);
  });
  long sum = -1;
  perch::parallel_reduce("none", Box({0, 0, 0, 0, 0}, {4, 0, 3, 2, 3}), squares_table(4), placement::Scratch{},
                         SumOfBox{}, sum);
  EXPECT_EQ(sum, 0);
}

#if !defined(KOKKOS_ENABLE_CUDA) && !defined(KOKKOS_ENABLE_HIP)
/// Notes which point came just before each, in its thread.
struct Order {
  using placements = Four;
  std::vector<std::vector<int>>* before;

  template <class Table>
  void operator()(int x, int y, const Table& /*table*/) const {
    thread_local int last = 0;
    (*before)[x][y] = std::exchange(last, 10 * x + y);
  }
};

template <Iterate Inner>
std::vector<std::vector<int>> order_of(const Choice& choice) {
  std::vector<std::vector<int>> before(4, std::vector<int>(6));
  const Kokkos::MDRangePolicy<Kokkos::DefaultHostExecutionSpace, Kokkos::Rank<2, Iterate::Left, Inner>> box(
      {0, 0}, {4, 6}, {2, 3});
  parallel_for("order", box, squares_table(1), choice, Order{&before});
  return before;
}

TEST(Box, KeepsItsOrderWithinATile) {
  for (const char* name : {"global", "scratch"}) {
    EXPECT_EQ(order_of<Iterate::Left>(Choice(name))[2][4], 33) << name;
    EXPECT_EQ(order_of<Iterate::Right>(Choice(name))[3][3], 25) << name;
  }
}

/// Each thread's copy of the table gets a mark where it is first used.
struct CountTeams {
  using placements = Placements<placement::Scratch>;
  std::atomic<int>* teams;

  template <class Table>
  void operator()(std::int64_t /*i*/, const Table& table) const {
    if (std::exchange(*const_cast<int*>(table.reader.data), 1) == 0) ++*teams;
  }
};

TEST(Range, KeepsItsDynamicScheduleAndChunkSize) {
  std::atomic<int> teams{0};
  Kokkos::RangePolicy<Kokkos::Schedule<Kokkos::Dynamic>> range(0, 1000);
  parallel_for("chunks", range.set_chunk_size(16), squares_table(1), placement::Scratch{}, CountTeams{&teams});
  EXPECT_EQ(teams, 63);
}
#endif

using Teams = Kokkos::TeamPolicy<Marked>;

/// Reverses the table through scratch that it sizes itself.
struct Reverse {
  using placements = Four;
  Kokkos::View<int*> out;

  std::size_t team_shmem_size(int /*team_size*/) const { return 100 * sizeof(int) + 16; }

  template <class Table>
  KOKKOS_FUNCTION void operator()(Marked /*tag*/, const Teams::member_type& team, const Table& squares) const {
    auto* own = static_cast<int*>(team.team_shmem().get_shmem(100 * sizeof(int)));
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, 100), [&](int i) { own[99 - i] = squares(i); });
    team.team_barrier();
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, 100),
                         [&](int i) { out(100 * team.league_rank() + i) = own[i] + squares(i); });
  }
};

TEST(TaggedTeams, SizeTheirOwnScratch) {
  const Reverse kernel{Kokkos::View<int*>("out", 300)};
  const auto expected =
      tabulate<int>(300, [](std::int64_t i) { return (99 - i % 100) * (99 - i % 100) + (i % 100) * (i % 100); });
  every_way("teams", [&](auto& where) {
    Kokkos::deep_copy(kernel.out, 0);
    parallel_for("teams", Teams(3, Kokkos::AUTO), squares_table(100), where, kernel);
    EXPECT_EQ(to_host(kernel.out), expected);
  });
  EXPECT_TRUE(study("teams", Teams(3, Kokkos::AUTO), squares_table(100), kernel, outputs(kernel.out), briefly()).ok());
}

}  // namespace
}  // namespace perch::test
