#include <cmath>

#include "run/once_plan.hpp"
#include "support.hpp"
#include "workloads/harness.hpp"

namespace perch::test {
namespace {

/// Charges of 2 and -1, 5 apart.
Settings two_charges(Settings more = {}) {
  more.emplace_back("positions", doubles({2, 3}, {0, 0, 0, 3, 4, 0}));
  more.emplace_back("charges", integers({2}, {2, -1}));
  return more;
}

TEST(Potential, JudgesAgainstCoulombsLaw) {
  const HostChunk plain("potential", two_charges());
  EXPECT_TRUE(plain.judge<double>({-0.2, 0.4}).passed);
  EXPECT_TRUE(plain.judge<double>({-0.2, 0.40004}).passed);
  EXPECT_THAT(plain.judge<double>({-0.2, 0.40005}).detail,
              HasSubstr("potentials at 2 targets have a relative error of 0.00011"));

  const HostChunk slopes("potential", two_charges({{"gradient", "true"}}));
  EXPECT_TRUE(slopes.judge<double>({-0.2, -0.024, -0.032, 0, 0.4, -0.048, -0.064, 0}).passed);
  EXPECT_THAT(slopes.judge<double>({-0.2, -0.024, -0.032, 0, 0.4, 0.048, 0.064, 0}).detail, HasSubstr("the gradients"));
}

TEST(Potential, VerifiesEachDistributionAtAllTargetsAndAtAShareOfThem) {
  for (const char* distribution : {"cube", "sphere", "plummer"}) {
    const Settings settings{{"count", 2000},
                            {"distribution", distribution},
                            {"precision", "float"},
                            {"gradient", "true"},
                            {"tolerance", 1e-3}};
    EXPECT_TRUE(all_variants_verify("potential", settings));
    EXPECT_TRUE(all_variants_verify("potential", settings, {}, Span{700, 500}));
  }
}

TEST(Potential, TakesOneChargeForAllNoSourcesAndAPlaneOfSymmetry) {
  const ArrayPtr pair = doubles({2, 3}, {0, 0, -0.3, 0, 0, 0.3});
  const ArrayPtr between = doubles({3}, {0.4, 0, 0});
  EXPECT_TRUE(HostChunk("potential", {{"positions", pair}, {"charges", doubles({}, {3})}, {"targets", between}})
                  .judge<double>({12})
                  .passed);
  EXPECT_TRUE(all_variants_verify(
      "potential", {{"positions", pair}, {"charges", doubles({2, 1}, {0.7, -0.7})}, {"targets", between}}));
  EXPECT_TRUE(all_variants_verify("potential", {{"count", 0}, {"targets", between}}));
}

TEST(Potential, NamesTheCauseOfBadInput) {
  const auto refused = [](const Settings& settings) { return refusal("potential", settings); };
  const ArrayPtr floats = random_array(DType::float32, {5, 3});
  EXPECT_THAT(refused({{"positions", random_array(DType::float64, {3, 9})}}), HasSubstr("transpose it"));
  EXPECT_THAT(refused({{"positions", floats}, {"charges", doubles({2}, {1, 1})}}), HasSubstr("[5]: one for each"));
  EXPECT_THAT(refused({{"positions", floats}, {"tolerance", 1e-8}}),
              AllOf(StartsWith("deck.yaml:3"), HasSubstr("cannot be met in float")));
  EXPECT_THAT(refused({{"positions", floats}, {"precision", "double"}}), HasSubstr("which makes it float"));
  EXPECT_THAT(refused({{"positions", floats}, {"count", 5}}), HasSubstr("conflicts with `positions`"));
  EXPECT_THAT(refused({{"positions", doubles({2, 3}, {0, 0, 0, 1, NAN, 0})}}), HasSubstr("nan at [1, 1]"));
  EXPECT_THAT(refused({{"charges", doubles({2}, {0, INFINITY})}}), HasSubstr("charges: x.npy has inf at [1]"));
  EXPECT_THAT(refused(two_charges({{"targets", doubles({3}, {0, 0, NAN})}})), HasSubstr("targets: x.npy has nan"));
}

TEST(Potential, BlamesAnOverflowOnTheUnits) {
  const Settings settings{{"positions", array_of<float>(DType::float32, {2, 3}, {0, 0, 0, 1e-20F, 0, 0})},
                          {"charges", doubles({}, {1e30})}};
  EXPECT_THAT(message_of<InputError>([&] { all_variants_verify("potential", settings); }),
              HasSubstr("target 0 overflows a float"));
}

TEST(Potential, NamesWhatIsBeyondAFloatsRange) {
  const auto on_a_line = [](float second, float third, double charge) {
    return Settings{{"positions", array_of<float>(DType::float32, {3, 3}, {0, 0, 0, second, 0, 0, third, 0, 0})},
                    {"charges", doubles({}, {charge})},
                    {"gradient", "true"}};
  };
  EXPECT_THAT(refusal("potential", on_a_line(1, 2, 1e-50)), HasSubstr("all are too small for a float"));
  EXPECT_TRUE(all_variants_verify("potential", on_a_line(1, 2, 0)));
  EXPECT_TRUE(all_variants_verify("potential", on_a_line(1, 1e19F, 1)));
  EXPECT_THAT(all_variants_verify("potential", on_a_line(1, 1e28F, 1)).message(), HasSubstr("a factor of 1e+19"));
  EXPECT_THAT(all_variants_verify("potential", on_a_line(1e25F, 3e25F, 1)).message(), HasSubstr("underflows"));
}

TEST(Potential, MeetsTheToleranceWhereChargesCancel) {
  std::vector<double> positions, charges, targets;
  // With half charges on its faces, the crystal has no multipole below degree 6.
  const auto weight = [](int at) { return (at % 2 == 0 ? 1 : -1) * (at % 14 == 0 ? 0.5 : 1); };
  for (int i = 0; i < 15 * 15 * 15; ++i) {
    const int x = i % 15, y = i / 15 % 15, z = i / (15 * 15);
    positions.insert(positions.end(), {1.0 * x, 1.0 * y, 1.0 * z});
    charges.push_back(weight(x) * weight(y) * weight(z));
    if (i % 13 == 0) targets.insert(targets.end(), {30 + 0.3 * x, 30 + 0.3 * y, 30 + 0.3 * z});
  }
  const Settings salt_from_afar{{"positions", doubles({3375, 3}, positions)},
                                {"charges", doubles({3375}, charges)},
                                {"targets", doubles({260, 3}, targets)},
                                {"tolerance", 1e-3}};
  EXPECT_TRUE(all_variants_verify("potential", salt_from_afar));
}

TEST(Potential, GivesBothErrorsAndSaysWhenRoundingExplainsThem) {
  // Half way between equal charges the gradient is zero, and just beside that place 2^-18.
  const HostChunk between("potential", {{"positions", array_of<float>(DType::float32, {2, 3}, {-1, 0, 0, 1, 0, 0})},
                                        {"charges", doubles({}, {1})},
                                        {"targets", array_of<float>(DType::float32, {3}, {0x1p-20F, 0, 0})},
                                        {"gradient", "true"}});
  const Mismatch right = between.judge<float>({2.0001F, 0x1p-18F * 1.001F, 0, 0});
  EXPECT_TRUE(right.passed && !right.limited_by_rounding);
  EXPECT_EQ(right.detail, "The relative L2 error is 5e-05 in the potentials and 0.001 in the gradients.");
  const Mismatch rounded = between.judge<float>({2, 0x1p-18F * 1.1F, 0, 0});
  EXPECT_TRUE(rounded.passed && rounded.limited_by_rounding);
  EXPECT_THAT(rounded.detail, AllOf(HasSubstr("limited by rounding"), HasSubstr("0.1 in the gradients")));
  EXPECT_FALSE(between.judge<float>({2, 0x1p-18F * 1.2F, 0, 0}).passed);
}

TEST(Potential, FindsOneHugeValueOutsideItsSample) {
  std::vector<double> targets, field;
  for (int i = 1; i <= 1000; ++i) {
    targets.insert(targets.end(), {1.0 * i, 0, 0});
    field.push_back(1.0 / i);
  }
  const Case deck_case = make_case("potential", {{"positions", doubles({3}, {0, 0, 0})},
                                                 {"charges", doubles({}, {1})},
                                                 {"targets", doubles({1000, 3}, targets)}});
  const auto problem = deck_case.workload->prepare(deck_case);
  const Chunk host{{0, 1000}, {targets.data()}, field.data()};
  EXPECT_TRUE(problem->verify(host, {0, 10}).passed);
  field[700] = 1e9;
  EXPECT_FALSE(problem->verify(host, {0, 10}).passed);
}

TEST(Potential, TargetsAreNotRoundedUnasked) {
  const auto beside_a_float = [](double x) {
    return Settings{{"positions", array_of<float>(DType::float32, {3}, {512, 0, 0})},
                    {"charges", doubles({}, {1})},
                    {"targets", doubles({3}, {x, 0, 0})}};
  };
  EXPECT_THAT(refusal("potential", beside_a_float(512.00001)),
              AllOf(HasSubstr("targets: x.npy has 512.00001 at [0]"), HasSubstr("`dtype: float64`")));
  EXPECT_TRUE(HostChunk("potential", beside_a_float(512.25)).judge<float>({4}).passed);
}

TEST(Potential, IsNeverCutIntoChunks) {
  const Case deck_case = make_case("potential", {{"count", 3'000'000}});
  const auto problem = deck_case.workload->prepare(deck_case);
  RunContext context = run_context();
  EXPECT_EQ(plan_chunks(*problem, context).chunks(), 1);
  context.memory_limit = 1 << 20;
  EXPECT_THAT(message_of<SystemError>([&] { plan_chunks(*problem, context); }), HasSubstr("bytes needed"));
}

TEST(ContractionLevel, VerifiesWithAnOddNumberOfBoxesAndCountsItsTranslations) {
  for (const char* precision : {"float", "double"})
    EXPECT_TRUE(
        all_variants_verify("contraction", {{"boxes", 7}, {"order", 5}, {"precision", precision}}, {}, Span{168, 7}));
  // Of the 64^2 pairs, 10^3 touch.
  EXPECT_EQ(HostChunk("contraction", {{"boxes", 4}}).problem().layout().items, 3096);
  EXPECT_THAT(refusal("contraction", {{"boxes", 4}, {"operator", "m2m"}}), HasSubstr("it must be m2l"));
}

// A GPU changes its kernel after orders 5 or 8, 7, 15 and 23, and has one for each of the lowest.
TEST(ContractionLevel, VerifiesAtEachOrderWhereTheKernelChanges) {
  for (const char* precision : {"float", "double"}) {
    for (const int order : {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 15, 16, 23, 24, 30}) {
      const Settings settings{{"boxes", 4}, {"order", order}, {"precision", precision}};
      EXPECT_TRUE(all_variants_verify("contraction", settings, {}, Span{20, 2})) << precision << " at " << order;
    }
  }
}

}  // namespace
}  // namespace perch::test
