// What Kokkos Tools see of Perch.

#include <perch/kernels/accumulate/accumulate.hpp>

#include "library/support.hpp"

namespace perch::test {
namespace {

using testing::Contains;
using testing::Each;
using testing::IsEmpty;
using testing::StartsWith;

struct Events {
  std::vector<std::string> kernels;
  std::vector<std::uint32_t> instances;
  std::vector<std::string> allocations;
  std::vector<std::string> regions;
  std::vector<std::string> fences;
};
Events seen;

template <class Action>
Events events_of(const Action& action) {
  namespace tools = Kokkos::Tools::Experimental;
  seen = {};
  tools::set_begin_parallel_for_callback([](const char* name, std::uint32_t instance, std::uint64_t* /*id*/) {
    seen.kernels.emplace_back(name);
    seen.instances.push_back(instance);
  });
  tools::set_allocate_data_callback(
      [](Kokkos::Tools::SpaceHandle /*space*/, const char* name, const void* /*data*/, std::uint64_t bytes) {
        // Kokkos reports one of no bytes for each CUDA team launch without level-1 scratch.
        if (bytes > 0) seen.allocations.emplace_back(name);
      });
  tools::set_push_region_callback([](const char* name) { seen.regions.emplace_back(name); });
  tools::set_begin_fence_callback([](const char* name, std::uint32_t /*instance*/, std::uint64_t* /*id*/) {
    // Kokkos fences around its calls to a tool, and a host launch around itself.
    if (std::string_view(name).find("perch") != std::string_view::npos) seen.fences.emplace_back(name);
  });
  action();
  tools::set_callbacks({});
  return seen;
}

using Kernel = Gather<int, Placements<placement::Global, placement::Scratch, placement::Constant, placement::Texture>>;

TEST(Tools, ATableLabelsItsMemory) {
  const Events events = events_of([] { const Table<int> table("curve", std::vector<int>(4)); });
  EXPECT_THAT(events.allocations, AllOf(Contains("perch::Table::curve"), Each(StartsWith("perch::Table::"))));
}

TEST(Tools, ALaunchIsOneLabelledKernelThatNeitherAllocatesNorFences) {
  const Table<int> table("curve", std::vector<int>(4));
  const Kernel kernel{Kokkos::View<int*>("out", 100)};
  for (const char* name : {"global", "scratch", "constant", "texture"}) {
    parallel_for("warm-up", 100, table, Choice(name), kernel);
    const Events events = events_of([&] { parallel_for("mine", 100, table, Choice(name), kernel); });
    EXPECT_EQ(events.kernels, std::vector<std::string>{"mine"}) << name;
    EXPECT_THAT(events.allocations, IsEmpty()) << name;
    EXPECT_THAT(events.fences, IsEmpty()) << name;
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
  EXPECT_THAT(tuning.regions, Contains("perch::Tuner::trial"));
  EXPECT_EQ(tuning.fences.empty(), !on_cpu);  // A GPU's trials wait for events.
  const Events settled = events_of(launch);
  EXPECT_THAT(settled.regions, IsEmpty());
  EXPECT_THAT(settled.fences, IsEmpty());
}

struct Nothing {
  KOKKOS_FUNCTION void operator()(std::int64_t /*i*/) const {}
};

TEST(Tools, WorkStaysOnItsInstance) {
  const Space space = other_instance();
  const Table<float> addend(space, "addend", std::vector<float>{1, 2});
  const Kokkos::View<float*> array("array", 6);
  Kokkos::fence();
  const Events events = events_of([&] {
    Kokkos::parallel_for("plain", detail::Range<Space>(space, 0, 1), Nothing{});
    accumulate(space, array, addend, placement::Global{});
    accumulate(space, array, addend, placement::Scratch{});
  });
  EXPECT_EQ(events.kernels, (std::vector<std::string>{"plain", "perch::accumulate", "perch::accumulate"}));
  EXPECT_THAT(events.instances, Each(events.instances.at(0)));
  EXPECT_EQ(to_host(array), (std::vector<float>{2, 4, 2, 4, 2, 4}));
}

}  // namespace
}  // namespace perch::test
