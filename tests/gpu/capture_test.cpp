// Streams that are captured into graphs: by the user, and by a study to see its kernels.

#include <perch/fmm/instances.hpp>

#include "library/tool_events.hpp"
#include "study/kernels.hpp"

#ifdef KOKKOS_ENABLE_CUDA
namespace perch::test {
namespace {

using testing::Each;
using Copy = Gather<int, Placements<placement::Global, placement::ByValue, placement::Constant>>;

class Captured : public testing::Test {
 protected:
  /// As in Kokkos, a translation unit's first launch cannot be captured.
  Captured() { parallel_for("first", range, table, placement::Global{}, Copy{Kokkos::View<int*>("out", 100)}); }

  ~Captured() override {
    if (graph_ != nullptr) cudaGraphExecDestroy(graph_);
  }

  template <class Launch>
  void capture(const Launch& launch) {
    Kokkos::fence();
    ASSERT_EQ(cudaStreamBeginCapture(space.cuda_stream(), cudaStreamCaptureModeGlobal), cudaSuccess);
    launch();
    cudaGraph_t graph = nullptr;
    ASSERT_EQ(cudaStreamEndCapture(space.cuda_stream(), &graph), cudaSuccess);
    if (graph_ != nullptr) cudaGraphExecDestroy(graph_);
    ASSERT_EQ(cudaGraphInstantiateWithFlags(&graph_, graph, 0), cudaSuccess);
    cudaGraphDestroy(graph);
  }

  void replay() {
    ASSERT_EQ(cudaGraphLaunch(graph_, space.cuda_stream()), cudaSuccess);
    space.fence();
  }

  Space space = detail::new_instance<Space>();
  detail::Range<Space> range{space, 0, 100};
  Table<int> table{"table", std::vector<int>(8, 1)};
  Copy kernel{Kokkos::View<int*>("out", 100)};

 private:
  cudaGraphExec_t graph_ = nullptr;
};

TEST_F(Captured, ConstantIsRefusedAndTheCaptureGoesOn) {
  parallel_for("copy", range, table, placement::Constant{}, kernel);
  capture([&] {
    EXPECT_THAT(message_of<Error>([&] { parallel_for("copy", range, table, placement::Constant{}, kernel); }),
                HasSubstr("cannot be captured"));
    parallel_for("copy", range, table, placement::Global{}, kernel);
  });
  table.update(std::vector<int>(8, 2));
  replay();
  EXPECT_THAT(to_host(kernel.out), Each(2));
}

TEST_F(Captured, ATunerPausesItsSearch) {
  const Tuner tuner;
  capture([&] { parallel_for("copy", range, table, tuner, kernel); });
  EXPECT_THAT(to_host(kernel.out), Each(0));
  table.update(std::vector<int>(8, 2));
  replay();
  EXPECT_THAT(to_host(kernel.out), Each(2));
  for (int i = 0; i < 100; ++i) parallel_for("copy", range, table, tuner, kernel);
  EXPECT_TRUE(tuner.settled("copy"));
}

TEST_F(Captured, AnUncheckedEvaluationTakesNewCharges) {
  const Kokkos::View<double* [3], Kokkos::LayoutRight> positions("positions", 3000);
  Kokkos::deep_copy(Kokkos::View<double*>(positions.data(), 9000),
                    to_device(tabulate<double>(9000, [](std::int64_t i) { return i * i % 9973; })));
  const Kokkos::View<double*> charges = to_device(std::vector<double>(3000, 1)), potentials("potentials", 3000);
  Kokkos::fence();
  for (const std::int64_t max_direct_points : {0, 3000}) {
    Kokkos::deep_copy(charges, 1);
    fmm::Solver<double> solver(space, positions, {1e-4, {}, 0, max_direct_points});
    solver.evaluate(space, charges, potentials);
    std::vector<double> expected = to_host(potentials);
    for (double& value : expected) value *= 2;
    capture([&] { solver.evaluate(fmm::unchecked, space, charges, potentials); });
    Kokkos::deep_copy(charges, 2);
    replay();
    EXPECT_EQ(to_host(potentials), expected);
  }
}

TEST_F(Captured, AStudyRunsOnAnyInstance) {
  const Study found = study("copy", range, table, kernel, outputs(kernel.out), brief());
  EXPECT_TRUE(found.ok()) << found;
  EXPECT_GT(found.seconds("constant").value_or(0), 0);
  EXPECT_THAT(text_of(found), HasSubstr("registers"));
}

TEST_F(Captured, AStudyRunsUnderKokkosTools) {
  events_of([&] { EXPECT_TRUE(study("copy", 100, table, kernel, outputs(kernel.out), brief()).ok()); });
}

TEST_F(Captured, AStudysCaptureEndsWithAnException) {
  int launches = 0;
  const auto second_throws = [&] {
    if (++launches == 2) throw std::logic_error("the user's own");
  };
  EXPECT_THROW(detail::captured_kernels(space, second_throws), std::logic_error);
  parallel_for("copy", range, table, placement::Constant{}, kernel);
  space.fence();
  EXPECT_THAT(to_host(kernel.out), Each(1));
}

}  // namespace
}  // namespace perch::test
#endif
