#include "run/variants.hpp"

#include "run/choose.hpp"
#include "run/fixture.hpp"

namespace perch::app {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Mode = AxisRequest::Mode;

struct Variants : ToyRun {
  /// "name", "name=the one it is the same as" or "name!" if it is skipped.
  std::vector<std::string> planned() {
    std::vector<std::string> names;
    const test::ToyProblem problem(toy);
    for (const PlannedVariant& each : plan_case(deck_case, problem, false).variants) {
      const VariantResult& variant = each.description;
      const bool skipped = variant.status == Status::skipped;
      names.push_back(variant.name + (skipped ? "!" : variant.same_as.empty() ? "" : "=" + variant.same_as));
    }
    return names;
  }

  std::string chosen_once() {
    return placement_of(choose_variant(plan_case(deck_case, test::ToyProblem(toy), true), context).options);
  }
};

TEST_F(Variants, LeftOutAxesAreAllPlacementsAndPreferredValues) {
  EXPECT_THAT(planned(), ElementsAre("global", "scratch", "constant", "texture=global", "registers!"));
  EXPECT_EQ(variant_of(run(), "scratch").options, (Candidate{{"placement", "scratch"}, {"width", "16"}}));
}

TEST_F(Variants, AxesMultiplyInTheirOwnOrder) {
  ask("placement", {"texture", "constant"});
  ask("width", Mode::all);
  EXPECT_THAT(planned(), ElementsAre("constant/4", "constant/16", "texture/4=constant/4", "texture/16"));
  const VariantResult stand_in = variant_of(run(), "constant/4");
  EXPECT_EQ(stand_in.status, Status::ok);
  EXPECT_EQ(stand_in.reason, "runs as global: a toy has no such memory");
}

TEST_F(Variants, NothingToRunIsAnErrorAtTheAxis) {
  ask("placement", {"registers"});
  EXPECT_EQ(test::message_of<InputError>([&] { planned(); }),
            "toy.yaml:7:3: placement: registers cannot run: the table has 64 entries; the limit is 16");
}

TEST_F(Variants, AutoReportsOneChoiceForEachListedValue) {
  ask("placement", Mode::automatic);
  ask("width", {"4", "16"});
  set_times({{"global", 3}, {"scratch", 2}, {"constant", 1}, {"twin", 1}});
  const CaseResult result = run();
  ASSERT_EQ(result.variants.size(), 2U);
  EXPECT_EQ(result.variants[0].name, "scratch/4");
  EXPECT_EQ(result.variants[1].name, "constant/16");
  EXPECT_EQ(result.best, "constant/16");
}

TEST_F(Variants, OnceTakesTheChoiceOfAnEarlierRunInItsSizeClass) {
  ask("placement", Mode::automatic);
  toy.units = 3000;
  set_times({{"global", 2}, {"scratch", 1}, {"constant", 9}, {"twin", 1}});
  EXPECT_EQ(run().best, "scratch");

  deck_case.axes.clear();
  set_times({{"global", 2}, {"scratch", 9}, {"constant", 1}});
  toy.units = 4000;
  EXPECT_EQ(chosen_once(), "scratch");
  toy.units = 5000;
  EXPECT_EQ(chosen_once(), "constant");
}

TEST_F(Variants, OnceTunesOnASliceWithinTheMemoryLimitAndRemembers) {
  toy.units = 1 << 30;
  context.memory_limit = 4096;
  set_times({{"global", 2}, {"scratch", 1}, {"constant", 9}});
  EXPECT_EQ(chosen_once(), "scratch");
  EXPECT_LE(device.allocated, 4096);
  set_times({});
  EXPECT_EQ(chosen_once(), "scratch");
}

TEST_F(Variants, OnceCountsTheSetUpThatItWouldPay) {
  toy.setup_seconds = [](const Candidate& variant) { return placement_of(variant) == "scratch" ? 5e-3 : 0; };
  set_times({{"global", 2}, {"scratch", 1}, {"constant", 9}, {"twin", 1}});
  EXPECT_EQ(chosen_once(), "global");

  std::filesystem::remove(folder / "tuning.txt");
  ask("placement", Mode::automatic);
  EXPECT_EQ(run().best, "scratch");
  set_times({});
  EXPECT_EQ(chosen_once(), "global") << "from the cache";
}

TEST_F(Variants, OnceSpreadsASetUpThatIsPaidOnceOverAllChunks) {
  toy.units = 1 << 20;
  context.memory_limit = 4096;
  toy.setup_seconds = [paid = std::make_shared<bool>()](const Candidate& variant) {
    return placement_of(variant) == "scratch" && !std::exchange(*paid, true) ? 0.5 : 0;
  };
  set_times({{"global", 2}, {"scratch", 1}, {"constant", 9}});
  EXPECT_EQ(chosen_once(), "scratch");
}

TEST_F(Variants, ASearchOverPlacementsCoversTheirTeamShapes) {
  struct Shaped : test::ToyWorkload {
    std::vector<VariantAxis> axes() const override {
      return {ToyWorkload::axes().front(), {"team", "", {TeamShape(), TeamShape{256, 16}}, {}, true}};
    }
  } workload;
  deck_case.workload = &workload;
  EXPECT_THAT(planned(),
              ElementsAre("global", "scratch", "scratch/256x16", "constant", "texture=global", "registers!"));
  toy.seconds = [](const Candidate& variant) { return variant["team"].empty() ? 2e-3 : 1e-3; };
  EXPECT_EQ(run().best, "scratch/256x16");
  ask("placement", Mode::automatic);
  EXPECT_EQ(run().variants.at(0).options, (Candidate{{"placement", "scratch"}, {"team", "256x16"}}));
  ask("placement", {"scratch"});
  EXPECT_THAT(planned(), ElementsAre("scratch"));
}

TEST_F(Variants, OnlyAutoLeavesOutWhatTheAccessPatternRulesOut) {
  toy.entries_per_warp = 20;
  set_times({{"global", 2}, {"scratch", 3}, {"constant", 1}, {"twin", 1}});
  EXPECT_EQ(run().best, "constant");
  ask("placement", Mode::automatic);
  EXPECT_EQ(run().best, "global");
}

TEST_F(Variants, AWrongChoiceIsNotRemembered) {
  ask("placement", Mode::automatic);
  toy.omits = [](const Candidate&, std::int64_t) { return true; };
  EXPECT_EQ(run().variants.at(0).status, Status::failed);
  EXPECT_FALSE(std::filesystem::exists(folder / "tuning.txt"));
}

TEST_F(Variants, TheEnvironmentForcesOnlyAuto) {
  const test::ScopedVariable forced("PERCH_PLACEMENT", "Constant");
  EXPECT_EQ(planned().size(), 5U);
  EXPECT_EQ(chosen_once(), "constant");
  ask("placement", Mode::automatic);
  EXPECT_THAT(planned(), ElementsAre("constant"));
  const test::ScopedVariable misspelt("PERCH_PLACEMENT", "scrach");
  EXPECT_THAT(test::message_of<InputError>([&] { planned(); }), HasSubstr("PERCH_PLACEMENT: unknown placement"));
}

}  // namespace
}  // namespace perch::app
