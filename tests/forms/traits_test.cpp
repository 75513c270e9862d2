// What a launch keeps of its policy and of its functor.

#include "forms/ways.hpp"

namespace perch::test {
namespace {

template <class Expected>
struct IndexIs {
  using placements = Four;
  template <class Index, class Table>
  KOKKOS_FUNCTION void operator()(Index /*i*/, const Table& squares, int& count) const {
    count += std::is_same_v<Index, Expected> ? squares(1) : 0;
  }
};

template <class Expected, class Work>
void expect_index_type(const Work& five) {
  every_way("index", [&](auto& where) {
    int count = 0;
    perch::parallel_reduce("index", five, squares_table(2), where, IndexIs<Expected>{}, count);
    EXPECT_EQ(count, 5);
  });
}

TEST(Range, PassesThePolicysIndexType) {
  expect_index_type<int>(Kokkos::RangePolicy<Kokkos::IndexType<int>>(-2, 3));
  expect_index_type<std::int64_t>(5);
}

struct Square {
  using placements = Four;
  Kokkos::View<int*> out{"out", 1000};

  template <class Table>
  KOKKOS_FUNCTION void operator()(int i, const Table& squares) const {
    out(i) += squares(i % 10);
  }
};

/// Notes the traits of the policy that Kokkos would get.
struct Traits : detail::ForPattern {
  int* occupancy;
  unsigned* batch;

  template <class Policy, class Functor>
  void operator()(const std::string& /*label*/, const Policy& policy, const Functor& /*functor*/) const {
    if constexpr (Policy::experimental_contains_desired_occupancy)
      *occupancy = policy.impl_get_desired_occupancy().value();
    *batch = detail::BatchOf<Policy>::size;
  }
};

template <class Policy, class Where>
std::pair<int, unsigned> traits_at_kokkos(const Policy& policy, const Where& where) {
  std::pair<int, unsigned> found;
  detail::launch("traits", policy, squares_table(10), where, Square{}, Traits{{}, &found.first, &found.second});
  return found;
}

template <class Policy>
void expect_squares_by_kokkos_launch(const Policy& policy) {
  EXPECT_FALSE((detail::RangeDispatch<Policy, Square, detail::ForPattern>::own_launch));
  every_way("square", [&](auto& where) {
    const Square kernel;
    parallel_for("square", policy, squares_table(10), where, kernel);
    EXPECT_EQ(to_host(kernel.out), tabulate<int>(1000, [](std::int64_t i) { return i % 10 * (i % 10); }));
  });
}

TEST(Range, KeepsItsDesiredOccupancy) {
  const auto policy =
      Kokkos::Experimental::prefer(Kokkos::RangePolicy<>(0, 1000), Kokkos::Experimental::DesiredOccupancy(33));
  EXPECT_EQ(traits_at_kokkos(policy, placement::Global{}).first, 33);
  EXPECT_EQ(traits_at_kokkos(policy, placement::Scratch{}).first, 33);
  expect_squares_by_kokkos_launch(policy);
}

#if KOKKOS_VERSION >= 50000
TEST(Range, KeepsItsStaticBatchSize) {
  const Kokkos::RangePolicy<Kokkos::Experimental::StaticBatchSize<4>> policy(0, 1000);
  EXPECT_EQ(traits_at_kokkos(policy, placement::Global{}).second, 4U);
  expect_squares_by_kokkos_launch(policy);
}
#endif

using Host = Kokkos::DefaultHostExecutionSpace;

/// Works on host memory, which a GPU cannot reach.
struct OnHost {
  using placements = Placements<placement::Global>;
  Kokkos::View<int*, Kokkos::HostSpace> out{"out", 4};

  template <class Table>
  KOKKOS_FUNCTION void operator()(std::int64_t i, const Table& squares) const {
    out(i) = squares(i);
  }

  template <class Table>
  KOKKOS_FUNCTION void operator()(std::int64_t i, const Table& squares, int& sum, bool final) const {
    sum += squares(i);
    if (final) out(i) = sum;
  }
};

struct NamesItsSpace : OnHost {
  using execution_space = Host;
};

struct NamesItsDevice : OnHost {
  using device_type = Kokkos::Device<Host, Kokkos::HostSpace>;
};

TEST(Count, RunsInTheFunctorsExecutionSpace) {
  const auto check = [](const auto& kernel) {
    parallel_for("host", 4, squares_table(4), placement::Global{}, kernel);
    Kokkos::fence();
    EXPECT_EQ(kernel.out(3), 9);
    perch::parallel_scan("host", 4, squares_table(4), placement::Global{}, kernel);
    Kokkos::fence();
    EXPECT_EQ(kernel.out(3), 14);
  };
  check(NamesItsSpace());
  check(NamesItsDevice());
}

}  // namespace
}  // namespace perch::test
