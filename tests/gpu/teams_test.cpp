// Team shapes and read paths, which a CPU ignores.

#include "library/fragment_sums.hpp"

namespace perch::test {
namespace {

constexpr int ragged_count = 10007;

/// Adds to each item, so that one that runs twice shows, and notes the size of its team.
struct Visit {
  using placements = Placements<placement::Scratch>;
  Kokkos::View<int*> visits{"visits", ragged_count};
  Kokkos::View<int*> team_size{"team size", ragged_count};

  template <class Table>
  KOKKOS_FUNCTION void operator()(std::int64_t i, const Table& table) const {
    Kokkos::atomic_add(&visits(i), table(0));
#ifdef __CUDA_ARCH__
    team_size(i) = blockDim.x * blockDim.y;
#endif
  }
};

TEST(Teams, AnyShapeCoversTheRangeOnce) {
  const Table<int> one("one", std::vector<int>{1});
  for (const TeamShape shape : {TeamShape{32, 1}, TeamShape{96, 7}, TeamShape{512, 100}}) {
    const Visit kernel;
    parallel_for("visit", ragged_count, one, Choice("scratch", shape), kernel);
    EXPECT_THAT(to_host(kernel.visits), testing::Each(1));
    EXPECT_THAT(to_host(kernel.team_size), testing::Each(shape.team_size));
  }
}

TEST(Teams, StayWithinARangesLaunchBounds) {
  const Table<int> one("one", std::vector<int>{1});
  const Kokkos::RangePolicy<Kokkos::LaunchBounds<64>> bounded(0, ragged_count);
  const Visit kernel;
  parallel_for("bounded", bounded, one, placement::Scratch{}, kernel);
  EXPECT_THAT(to_host(kernel.visits), testing::Each(1));
  EXPECT_THAT(to_host(kernel.team_size), testing::Each(64));
  EXPECT_THAT(support(bounded, one, Choice("scratch", {128, 1}), kernel).reason, HasSubstr("LaunchBounds"));
}

TEST(SumFragments, TakesAnyAlignmentOnEveryPath) {
  for (const StreamRead read : {StreamRead::global, StreamRead::random_access, StreamRead::texture}) {
    for (const int width : {1, 4, 16}) expect_sums_at_any_alignment(read, width);
  }
}

}  // namespace
}  // namespace perch::test
