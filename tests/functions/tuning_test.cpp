#include <numeric>
#include <sstream>

#include <perch/study.hpp>

#include "functions/support.hpp"

namespace perch::test {
namespace {

/// sqrt on knots that are squares, and a plane on an even grid.
struct Model {
  static constexpr int count = 4096;
  Interpolant<double, 1> root;
  Interpolant<double, 2> plane;
  Kokkos::View<double*> out{"out", count};

  Model() {
    const auto squares = tabulate<double>(65, [](std::int64_t i) { return i * i; });
    root = {"root", {Axis<double>("squares", squares, Outside::clamp)}, tabulate<double>(65, [](std::int64_t i) {
              return i;
            })};
    const auto axis = Axis<double>::even(0, count, 2, Outside::clamp);
    plane = {"plane", {axis, axis}, {0, 1, 1, 2}};
  }

  KOKKOS_FUNCTION double at(int i) const { return root(i) + plane(i, 0.3); }
  KOKKOS_FUNCTION void operator()(int i) const { out(i) = at(i); }
};

struct SumOfModel {
  Model model;
  KOKKOS_FUNCTION void operator()(int i, double& sum) const { sum += model.at(i); }
};

std::vector<std::string> global_candidates(const DryRun& dry) {
  std::vector<std::string> names;
  for (const CheckedCandidate& each : dry.candidates()) {
    if (each["placement"] == "global" && each["team"].empty()) names.push_back(to_string(each));
  }
  return names;
}

TEST(Storage, IsAParameterOfTheCandidates) {
  DryRun dry;
  perch::parallel_for("model", Model::count, dry, Model());
  EXPECT_THAT(global_candidates(dry),
              testing::ElementsAre("global", "global layout=interleaved", "global search=bisection",
                                   "global layout=interleaved search=bisection"));
  EXPECT_THAT(dry.candidates().front().tables,
              AllOf(HasSubstr("\"root\" (slopes, "), HasSubstr("\"plane\" (packed, ")));
}

/// Reports the layout that a launch gives a function, by rounding: it divides before or after it multiplies.
struct Third {
  Interpolant<float, 1> line{"line", {Axis<float>("x", {0, 41}, Outside::clamp)}, {0, 41 * 3 + 1}};
  Kokkos::View<float*> out{"out", 41};
  KOKKOS_FUNCTION void operator()(int i) const { out(i) = line(i); }
};

TEST(Storage, AChoiceReachesTheKernelAndGivesTheSameBitsEachTime) {
  const Third kernel;
  const auto run = [&](const Choice& choice) {
    perch::parallel_for("third", 41, choice, kernel);
    return to_host(kernel.out);
  };
  for (const char* placement : {"global", "scratch"}) {
    const std::vector<float> slopes = run(Choice(placement).with(ValueLayout::slopes));
    const std::vector<float> nodes = run(Choice(placement).with(ValueLayout::interleaved));
    EXPECT_NE(slopes, nodes);
    EXPECT_THAT(slopes, testing::Pointwise(testing::FloatEq(), nodes));
    EXPECT_EQ(run(Choice(placement)), slopes);
    EXPECT_EQ(run(Choice(placement).with(ValueLayout::interleaved).with(KnotSearch::bisection)), nodes);
    EXPECT_EQ(run(Choice(placement).with(ValueLayout::packed)), slopes);
  }
}

TEST(Storage, EveryTrialOfATunerIsRight) {
  const Model model;
  const auto wanted = tabulate<double>(Model::count, [&](std::int64_t i) { return model.at(static_cast<int>(i)); });
  const Tuner tuner;
  for (int launch = 0; launch < 200 && !(tuner.settled("each") && tuner.settled("sum")); ++launch) {
    Kokkos::deep_copy(model.out, -1);
    perch::parallel_for("each", Model::count, tuner, model);
    ASSERT_THAT(to_host(model.out), testing::Pointwise(testing::DoubleEq(), wanted));
    double sum = 0;
    perch::parallel_reduce("sum", Model::count, tuner, SumOfModel{model}, sum);
    ASSERT_NEAR(sum, std::accumulate(wanted.begin(), wanted.end(), 0.0), 1e-8);
  }
  std::ostringstream report;
  tuner.report(report);
  EXPECT_TRUE(tuner.settled("each") && tuner.settled("sum"));
  EXPECT_THAT(report.str(), HasSubstr("global layout=interleaved search=bisection"));
}

TEST(Storage, ALaunchOnTheHostReadsTheHostsCopy) {
  const Model model;
  const Kokkos::View<double*, Kokkos::HostSpace> out("out", 1);
  const Interpolant<double, 1> root = model.root;
  perch::parallel_for("host", Kokkos::RangePolicy<Kokkos::DefaultHostExecutionSpace>(0, 1),
                      Choice("global").with(ValueLayout::slopes), [=](int i) { out(i) = root(12.5); });
  EXPECT_DOUBLE_EQ(out(0), 3.5);
}

TEST(Storage, AStudyComparesTheLayoutsAndKeepsItsChoice) {
  const Model model;
  StudyOptions options;
  options.measure.budget = 0.02;
  const Study found = study(
      "model", [&] { perch::parallel_for("studied", Model::count, model); }, outputs(model.out), options);
  ASSERT_TRUE(found.ok());
  EXPECT_TRUE(found.seconds("global/interleaved/bisection"));
  EXPECT_THAT(found.verdict(), HasSubstr("layout"));
  const TunedChoice kept = default_tuner().chosen("studied").value_or(TunedChoice{});
  EXPECT_EQ(kept.layout, found.best().layout());
  EXPECT_EQ(kept.search, found.best().search());
}

}  // namespace
}  // namespace perch::test
