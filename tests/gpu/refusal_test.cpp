// Launches that Kokkos refuses, or would silently send by another way.

#include "library/support.hpp"

namespace perch::test {
namespace {

using Teams = Kokkos::TeamPolicy<>;

struct CountTeams {
  using placements = Placements<placement::Global>;
  using value_type = int[];
  int value_count = 2;

  template <class Table>
  KOKKOS_FUNCTION void operator()(const Teams::member_type& /*team*/, const Table& /*table*/) const {}

  template <class Table>
  KOKKOS_FUNCTION void operator()(const Teams::member_type& team, const Table& one, int& sum) const {
    if (team.team_rank() == 0) sum += one(0);
  }

  template <class Table>
  KOKKOS_FUNCTION void operator()(const Teams::member_type& team, const Table& one, int* sums) const {
    if (team.team_rank() == 0) sums[1] += one(0);
  }
};

struct EmptyTeam {
  KOKKOS_FUNCTION void operator()(const Teams::member_type& /*team*/) const {}
};

// Kokkos has ten slots, so each of these would have used them up.
TEST(RefusedTeams, LeaveTheInstanceUsable) {
  const Space space = detail::new_instance<Space>();
  const Table<int> one("one", std::vector<int>{1});
  const placement::Global global;
  const Kokkos::TeamPolicy<Kokkos::LaunchBounds<64>> beyond_its_bounds(space, 3, 128);
  int sum = 0;
  int sums[2] = {};
  for (int round = 0; round < 12; ++round) {
    if (round == 6) {  // This one loses a slot for good.
      EXPECT_THROW(Kokkos::parallel_for("plain", beyond_its_bounds, EmptyTeam{}), std::runtime_error);
    }
    EXPECT_THROW(parallel_for("bounds", beyond_its_bounds, one, global, CountTeams{}), Error);
    EXPECT_THROW(perch::parallel_reduce("bounds", beyond_its_bounds, one, global, CountTeams{}, sum), Error);
    for (const Teams& teams : {Teams(space, 3, 96), Teams(space, 3, 16), Teams(space, 3, 32, 2)})
      EXPECT_THROW(perch::parallel_reduce("array", teams, one, global, CountTeams{}, sums), Error);
  }
  perch::parallel_reduce("right", Teams(space, 3, 64), one, global, CountTeams{}, sum);
  EXPECT_EQ(sum, 3);
}

#ifdef KOKKOS_ENABLE_CUDA
template <int Bytes>
struct Padded {
  using placements = Placements<placement::ByValue>;
  char padding[Bytes] = {};

  template <class Table, class... Sums>
  KOKKOS_FUNCTION void operator()(const Teams::member_type& team, const Table& table, Sums&... sums) const {
    ((sums += table(team.league_rank()) + padding[team.league_rank()]), ...);
  }
};

/// Whether `by_value` was accepted. If so, its functor must be among the kernel's arguments.
template <int Bytes, class... Results>
bool travels_by_value(const Results&... results) {
  const auto launch = [&, table = Table<int>("full", std::vector<int>(placement::ByValue::large_bytes / 4))] {
    if constexpr (sizeof...(Results) == 0) {
      parallel_for("padded", Teams(1, 32), table, placement::ByValue{}, Padded<Bytes>{});
    } else {
      perch::parallel_reduce("padded", Teams(1, 32), table, placement::ByValue{}, Padded<Bytes>{}, results...);
    }
  };
  try {
    launch();
  } catch (const Error& error) {
    EXPECT_THAT(error.what(), HasSubstr("room for a kernel's arguments"));
    return false;
  }
  Kokkos::fence();
  cudaStreamBeginCapture(Space().cuda_stream(), cudaStreamCaptureModeRelaxed);
  launch();
  cudaGraph_t graph = nullptr;
  EXPECT_EQ(cudaStreamEndCapture(Space().cuda_stream(), &graph), cudaSuccess);
  std::size_t nodes = 0;
  cudaGraphGetNodes(graph, nullptr, &nodes);
  EXPECT_EQ(nodes, 1U) << "a second node copies the functor of " << Bytes << " bytes to global memory";
  cudaGraphDestroy(graph);
  return true;
}

template <class... Results>
void expect_a_limit_that_holds(const Results&... results) {
  EXPECT_TRUE(travels_by_value<64>(results...));
  travels_by_value<136>(results...);
  travels_by_value<152>(results...);
  travels_by_value<168>(results...);
  travels_by_value<184>(results...);
  travels_by_value<200>(results...);
  EXPECT_FALSE(travels_by_value<256>(results...));
}

TEST(ByValue, IsRefusedBeforeKokkosWouldMoveItToGlobalMemory) {
  const Kokkos::View<int> sum("sum");
  expect_a_limit_that_holds();
  expect_a_limit_that_holds(sum);
  expect_a_limit_that_holds(Kokkos::Sum<int, Space::memory_space>(sum));
}
#endif

}  // namespace
}  // namespace perch::test
