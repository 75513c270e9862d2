// Work on instances of its own, and work that is still waiting when the host goes on. A CPU has neither.

#include <atomic>
#include <chrono>
#include <thread>

#include <perch/kernels/accumulate/accumulate.hpp>
#include <perch/kernels/args/iterate.hpp>

#include "library/tool_events.hpp"

namespace perch::test {
namespace {

using testing::Each;

/// Holds an instance's later work back while it lives. If the host waits for that work, it gives way after two seconds.
class Gate {
 public:
  explicit Gate(const Space& space) : space_(space) {
#ifdef KOKKOS_ENABLE_CUDA
    detail::check_cuda(cudaLaunchHostFunc(space.cuda_stream(), wait, this), "closing a gate");
#endif
  }
  ~Gate() {
    open_ = true;
    space_.fence();
  }

  bool still_holds() const { return !gave_way_; }

 private:
  static void wait(void* self) {
    auto& gate = *static_cast<Gate*>(self);
    for (int tick = 0; tick < 2000 && !gate.open_; ++tick) std::this_thread::sleep_for(std::chrono::milliseconds(1));
    gate.gave_way_ = true;
  }

  Space space_;
  std::atomic<bool> open_{false};
  std::atomic<bool> gave_way_{false};
};

struct Nothing {
  KOKKOS_FUNCTION void operator()(std::int64_t /*i*/) const {}
};

TEST(Instances, WorkStaysOnItsInstance) {
  const Space space = detail::new_instance<Space>();
  const Table<float> addend(space, "addend", std::vector<float>{1, 2});
  const Kokkos::View<float*> array("array", 6);
  Kokkos::fence();
  const Events events = events_of([&] {
    Kokkos::parallel_for("default", detail::Range<Space>(0, 1), Nothing{});
    Kokkos::parallel_for("plain", detail::Range<Space>(space, 0, 1), Nothing{});
    accumulate(space, array, addend, placement::Global{});
    accumulate(space, array, addend, placement::Scratch{});
  });
  const std::uint32_t own = events.instances.at(1);
  EXPECT_THAT(events.instances, testing::ElementsAre(testing::Ne(own), own, own, own));
  EXPECT_EQ(to_host(array), (std::vector<float>{2, 4, 2, 4, 2, 4}));
}

TEST(Instances, NoPlacementAndNoSettledTunerWaitsForTheDevice) {
  const Space space = detail::new_instance<Space>();
  const detail::Range<Space> range(space, 0, 100);
  const Table<int> table("curve", std::vector<int>(4));
  const Gather<int> kernel{Kokkos::View<int*>("out", 100)};
  const auto waits = [&](auto&& where) {
    parallel_for("mine", range, table, where, kernel);  // The first launch loads code.
    const Gate gate(space);
    parallel_for("mine", range, table, where, kernel);
    return !gate.still_holds();
  };
  for (const Choice& choice : choices_for(range, table, kernel, 10)) EXPECT_FALSE(waits(choice)) << choice.name();
  Tuner tuner;
  EXPECT_TRUE(waits(tuner));
  while (!tuner.settled("mine")) parallel_for("mine", range, table, tuner, kernel);
  EXPECT_FALSE(waits(tuner));
}

TEST(Instances, EachLaunchSeesTheUpdateBeforeIt) {
  const Space space = detail::new_instance<Space>();
  for (const int size : {4, 100000}) {
    Table<int> table("values", std::vector<int>(size));
    const Kokkos::View<int*> out("out", 600);
    Kokkos::fence();
    for (int i = 0; i < 600; ++i) {
      table.update(space, std::vector<int>(size, i));
      parallel_for("read", detail::Range<Space>(space, i, i + 1), table, placement::Global{}, Gather<int>{out});
    }
    EXPECT_EQ(to_host(out), tabulate<int>(600, [](std::int64_t i) { return i; })) << size;
  }
}

// x counts the launches. A graph that ran on another stream would overtake the fill, or be overtaken by the copy.
TEST(Instances, AGraphRunsInOrderOnAnyInstance) {
  const Table<float> add_one("constants", std::vector<float>{1, 0, 1, 0, 1, 0});
  for (const Space& space : {Space(), detail::new_instance<Space>()}) {
    const Kokkos::View<float*> x("x", 1 << 22);
    const Kokkos::View<float*> seen_next("seen next", x.size());
    Kokkos::fence();
    Kokkos::deep_copy(space, x, 5);
    iterate(space, x, add_one, placement::ByValue{}, {2000, 1, false, true});
    Kokkos::deep_copy(space, seen_next, x);
    EXPECT_THAT(to_host(seen_next), Each(2005));
  }
}

}  // namespace
}  // namespace perch::test
