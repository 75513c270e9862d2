// What Kokkos Tools see of Perch.

#include "library/tool_events.hpp"

namespace perch::test {
namespace {

using testing::Contains;
using testing::Each;
using testing::IsEmpty;
using testing::StartsWith;

using Kernel = Gather<int, Placements<placement::Global, placement::Scratch, placement::Constant, placement::Texture>>;

TEST(Tools, ATableLabelsItsMemory) {
  const Events events = events_of([] { const Table<int> table("curve", std::vector<int>(4)); });
  EXPECT_THAT(events.allocations, AllOf(Contains("perch::Table::curve"), Each(StartsWith("perch::Table::"))));
}

TEST(Tools, ALaunchIsOneLabelledKernelThatAllocatesNothing) {
  const Table<int> table("curve", std::vector<int>(4));
  const Kernel kernel{Kokkos::View<int*>("out", 100)};
  for (const char* name : {"global", "scratch", "constant", "texture"}) {
    parallel_for("warm-up", 100, table, Choice(name), kernel);
    const Events events = events_of([&] { parallel_for("mine", 100, table, Choice(name), kernel); });
    EXPECT_EQ(events.kernels, std::vector<std::string>{"mine"}) << name;
    EXPECT_THAT(events.allocations, IsEmpty()) << name;
  }
}

TEST(Tools, TrialsAreRegionsAndASettledTunerLeavesNone) {
  const Table<int> table("curve", std::vector<int>(4));
  const Kernel kernel{Kokkos::View<int*>("out", 100)};
  Tuner tuner;
  const auto launch = [&] { parallel_for("mine", 100, table, tuner, kernel); };
  const Events tuning = events_of([&] {
    for (int i = 0; i < 100; ++i) launch();
  });
  EXPECT_THAT(tuning.regions, AllOf(Contains("perch::Tuner::trial"), Contains("perch::Tuner::trial::scratch")));
  // A GPU's trials wait for events, and not for fences.
  EXPECT_EQ(testing::Value(tuning.fences, Contains("perch::Stopwatch::stop")), on_cpu);
  const Events settled = events_of(launch);
  EXPECT_THAT(settled.regions, IsEmpty());
  EXPECT_THAT(settled.fences, Each(testing::Not(StartsWith("perch::"))));
}

}  // namespace
}  // namespace perch::test
