// Tables past what Kokkos gives a team or a kernel's arguments, and the launch that Perch does itself.

#include <numeric>

#include "library/support.hpp"

namespace perch::test {
namespace {

using InScratch = Placements<placement::Scratch, placement::ScratchReplicated>;

template <class T>
std::vector<T> scrambled(std::int64_t size) {
  return tabulate<T>(size, [](std::int64_t i) { return i * 7919 % 30011; });
}

template <class T, class List>
void expect_gathers(const char* placement, std::int64_t size) {
  constexpr int count = 700001;
  const std::vector<T> values = scrambled<T>(size);
  const Gather<T, List> kernel{Kokkos::View<T*>("out", count)};
  parallel_for("gather", count, Table<T>("values", values), Choice(placement), kernel);
  EXPECT_TRUE(to_host(kernel.out) == gathered(values, count)) << placement << " " << size;
}

std::int64_t most_scratch() { return detail::DeviceTraits<Space>::most_scratch_bytes(256, true); }

TEST(LargeTables, ScratchHoldsAllThatABlockCanHave) {
  const std::int64_t most = most_scratch() / 16 * 4;
  for (const std::int64_t size : {std::int64_t{12289}, most, most / 2 + 1})
    expect_gathers<int, InScratch>("scratch", size);
  const Table<int> more("more", std::vector<int>(most + 1));
  EXPECT_THAT(support(1, more, Choice("scratch"), Gather<int>{}).reason, HasSubstr(std::to_string(most_scratch())));
}

TEST(LargeTables, ReplicatedScratchKeepsTheCopiesThatFit) {
  for (const int row_bytes : {128, 64, 32, 16}) {
    expect_gathers<int, InScratch>("scratch_replicated", most_scratch() / row_bytes);
    expect_gathers<double, InScratch>("scratch_replicated", most_scratch() / row_bytes);
  }
  const Table<int> more("more", std::vector<int>(most_scratch() / 16 + 1));
  EXPECT_FALSE(support(1, more, Choice("scratch_replicated"), Gather<int>{}));
}

TEST(LargeTables, ByValueHoldsEachSizeClass) {
  for (const int bytes : {256, 1024, 1028, 3712, placement::ByValue::large_bytes})
    expect_gathers<int, Placements<placement::ByValue>>("by_value", bytes / 4);
  EXPECT_EQ(placement::ByValue::large_bytes, detail::DeviceTraits<Space>::argument_bytes - 384);
}

/// Sums a team's slice of the table through the team's own scratch and a reduction.
struct SumSlice {
  using Member = Kokkos::TeamPolicy<>::member_type;
  static constexpr int length = 100;
  Kokkos::View<int*> sums;

  template <class Table>
  KOKKOS_FUNCTION void operator()(const Member& team, const Table& table) const {
    int* own = static_cast<int*>(team.team_scratch(0).get_shmem(length * sizeof(int)));
    Kokkos::parallel_for(Kokkos::TeamVectorRange(team, int{length}),
                         [&](int i) { own[i] = table(team.league_rank() * 20 + i); });
    team.team_barrier();
    int sum = 0;
    Kokkos::parallel_reduce(
        Kokkos::TeamThreadRange(team, int{length}), [&](int i, int& part) { part += own[length - 1 - i]; }, sum);
    Kokkos::single(Kokkos::PerTeam(team), [&] { sums(team.league_rank()) = sum + team.league_size(); });
  }
};

TEST(LargeTables, ATeamKernelKeepsItsLeagueAndItsOwnScratch) {
  constexpr int league = 700;
  const std::vector<int> values = scrambled<int>(league * 20 + SumSlice::length);
  const Table<int> table("values", values);
  const auto expected = tabulate<int>(league, [&](std::int64_t rank) {
    return std::accumulate(values.begin() + rank * 20, values.begin() + rank * 20 + SumSlice::length, league);
  });
  using Teams = Kokkos::TeamPolicy<>;
  for (Teams teams : {Teams(league, 64), Teams(league, 16, 4), Teams(league, Kokkos::AUTO)}) {
    const SumSlice kernel{Kokkos::View<int*>("sums", league)};
    teams.set_scratch_size(0, Kokkos::PerTeam(SumSlice::length * sizeof(int)));
    parallel_for("slices", teams, table, placement::Scratch{}, kernel);
    EXPECT_EQ(to_host(kernel.sums), expected);
  }
}

struct Bulky {
  Kokkos::View<int*> out;
  int addends[9000];
  template <class Table>
  KOKKOS_FUNCTION void operator()(std::int64_t i, const Table& table) const {
    out(i) = table(0) + addends[8999];
  }
};

TEST(OwnLaunch, LeavesAFunctorPastTheArgumentsToKokkos) {
  const Table<int> one("one", std::vector<int>{1});
  Bulky kernel{Kokkos::View<int*>("out", 1000), {}};
  kernel.addends[8999] = 10;
  parallel_for("bulky", 1000, one, placement::Global{}, kernel);
  EXPECT_THAT(to_host(kernel.out), testing::Each(11));
  kernel.addends[8999] = 20;
  parallel_for("bulky", 1000, one, placement::Scratch{}, kernel);
  EXPECT_THAT(to_host(kernel.out), testing::Each(21));
}

#if KOKKOS_VERSION >= 40000  // Before that, such a type needs volatile members.
/// Atomics on more than 16 bytes take one of Kokkos's locks.
struct Wide {
  double parts[3];
  KOKKOS_FUNCTION Wide operator+(const Wide& other) const {
    return {{parts[0] + other.parts[0], parts[1] + other.parts[1], parts[2] + other.parts[2]}};
  }
};

struct AddWide {
  Kokkos::View<Wide*> sums;
  template <class Table>
  KOKKOS_FUNCTION void operator()(std::int64_t i, const Table& table) const {
    Kokkos::atomic_fetch_add(&sums(i % 7), Wide{{table(0), table(1), table(2)}});
  }
};

TEST(OwnLaunch, HasTheLocksOfWideAtomics) {
  const Table<double> table("addend", std::vector<double>{1, 2, 3});
  const AddWide kernel{to_device(std::vector<Wide>(7))};
  parallel_for("add", 7000, table, placement::Global{}, kernel);
  for (const Wide& sum : to_host(kernel.sums)) EXPECT_THAT(sum.parts, testing::ElementsAre(1000, 2000, 3000));
}
#endif

}  // namespace
}  // namespace perch::test
