#include <perch/engine/report/compare.hpp>
#include <perch/engine/report/files.hpp>
#include <perch/engine/report/text.hpp>
#include "run/fixture.hpp"
#include "run/run_case.hpp"

namespace perch::app {
namespace {

using testing::HasSubstr;

/// The fake device's clock counts every launch, so these tests take no real time into account.
struct Budget : ToyRun {
  Budget() {
    deck_case.measure.budget = 0.1;
    ask("placement", {"global", "scratch"});
    toy.seconds = [](const Candidate& /*variant*/) { return 0.0; };
  }

  /// Whole passes take these seconds.
  void set_passes(double global, double scratch) {
    const auto work = static_cast<double>(toy.units * toy.launches);
    toy.unit_seconds = [=](const Candidate& variant) {
      return (placement_of(variant) == "global" ? global : scratch) / work;
    };
  }

  void use_many_units() {
    toy.units = 100'003;
    toy.reference_units = 16;
  }

  double spent() { return device.queues[0].clock; }
  static Timing time_of(const CaseResult& result, const std::string& name) {
    return variant_of(result, name).seconds.value_or(Timing{});
  }
};

TEST_F(Budget, APassOfManyLaunchesIsCutAndItsTimeScaledUp) {
  toy.launches = 60'001;
  set_passes(20, 12);
  const CaseResult result = run();
  EXPECT_LT(spent(), 3);
  EXPECT_EQ(result.best, "scratch");
  EXPECT_NEAR(time_of(result, "global").median, 20, 1e-6);
  EXPECT_NEAR(time_of(result, "scratch").median, 12, 1e-6);
  EXPECT_NEAR(result.twin_seconds.value_or(Timing{}).median, 12, 1e-6);
  EXPECT_GE(time_of(result, "scratch").samples, deck_case.measure.min_samples);
}

TEST_F(Budget, OnlyTheSlowVariantLosesUnits) {
  use_many_units();
  set_passes(100, 0.01);
  const CaseResult result = run();
  EXPECT_LT(spent(), 3);
  EXPECT_LT(variant_of(result, "global").pass_share, 0.01);
  EXPECT_NEAR(time_of(result, "global").median, 100, 1e-6);
  EXPECT_EQ(variant_of(result, "scratch").pass_share, 1);
}

TEST_F(Budget, EveryReportSaysWhatWasCut) {
  toy.launches = 1 << 16;
  set_passes(16, 0.01);
  const Results results{context.machine, {run()}};
  EXPECT_THAT(results_text(results), HasSubstr("Cut to fit the budget: global to 1/256 of a pass."));
  EXPECT_THAT(results_csv(results), HasSubstr(",0.00390625,"));
  const Results back = engine::read_results(folder.write("r.json", results_json(results)));
  EXPECT_EQ(back.cases.at(0).variants.at(0).pass_share, 1.0 / 256);
  EXPECT_THAT(compare(back, results, 0.05).warnings, testing::Contains(HasSubstr("was cut")));
}

TEST_F(Budget, APassIsKeptWholeWhereAPartWouldNotStandForIt) {
  use_many_units();
  set_passes(10, 10);
  const auto share = [this] { return variant_of(run(), "global").pass_share; };
  ASSERT_LT(share(), 1);

  context.machine.copy_gbs = 1e-3;  // Memory could be the limit, and a part would be in the cache.
  EXPECT_EQ(share(), 1);
  context.machine.copy_gbs = 1;

  toy.setup_seconds = [](const Candidate& /*variant*/) { return 0.1; };  // It has a plan.
  EXPECT_EQ(share(), 1);
  toy.setup_seconds = nullptr;

  toy.seconds = [](const Candidate& /*variant*/) { return 5.0; };  // Much of its time is fixed.
  EXPECT_EQ(share(), 1);
}

TEST_F(Budget, ACutPassIsCheckedAndTheOutputComesFromAWholeOne) {
  use_many_units();
  set_passes(100, 50);
  deck_case.output = folder / "out.bin";
  ASSERT_LT(variant_of(run(), "scratch").pass_share, 1);
  std::vector<std::int32_t> expected(toy.units);
  for (std::int64_t unit = 0; unit < toy.units; ++unit) expected[unit] = decltype(toy)::output(unit);
  EXPECT_TRUE(test::read_file(deck_case.output) ==
              std::string(reinterpret_cast<char*>(expected.data()), toy.units * 4));

  for (const std::int64_t wrong : {std::int64_t{0}, toy.units - 1}) {
    toy.spoil = [wrong](const Candidate& variant, std::int64_t unit, std::int32_t right) {
      return placement_of(variant) == "scratch" && unit == wrong ? right + 7 : right;
    };
    const CaseResult result = run();
    EXPECT_EQ(variant_of(result, "scratch").status, Status::failed) << wrong;
    EXPECT_EQ(result.output, "");
  }
}

TEST_F(Budget, OnceTunesOnCutPassesAndThenRunsAWholeOne) {
  toy.launches = 1 << 16;
  set_passes(20, 12);
  EXPECT_EQ(run_once(plan_case(deck_case, test::ToyProblem(toy), true), context).best, "scratch");
  EXPECT_GT(spent(), 12);
  EXPECT_LT(spent(), 12 + 3);
}

}  // namespace
}  // namespace perch::app
