#include <cmath>

#include "workloads/args/reference.hpp"
#include "workloads/harness.hpp"

namespace perch::test {
namespace {

std::string constants_refusal(const NumberLists& constants) { return refusal("args", {{"constants", constants}}); }

TEST(ArgsReference, FollowsTheFormulaForEveryStepOfEveryLaunch) {
  // x <- 2x + 6/4 + 3.5, six times.
  const HostChunk batch("args", {{"input", integers({2}, {0, 1})},
                                 {"constants", NumberLists{{2, 9, 4}, {9, 6, 9}, {1, 2}, {0.5}}},
                                 {"launches", 3},
                                 {"steps", 2}});
  EXPECT_TRUE(batch.judge(std::vector<float>{315, 379}).passed);
  EXPECT_EQ(batch.judge(std::vector<float>{315, 187}).detail, "1 at [1] became 187, not 379");
  EXPECT_FALSE(batch.judge(std::vector<float>{NAN, 379}).passed);
  EXPECT_FALSE(batch.judge(std::vector<float>{INFINITY, 379}).passed);
}

TEST(ArgsReference, EnclosesEveryOrderOfSummationAndLittleElse) {
  for (const float factor : {0.999F, -0.999F}) {
    const ArgsReference reference({{factor, 0, 3}, {0, 1}, {0.1F, 0.7F, 0.3F}}, 1000);
    const auto range = reference.result(0.25F, true);
    for (const float offset : {1.0F / 3 + (0.1F + 0.7F + 0.3F), 1.0F / 3 + 0.3F + 0.7F + 0.1F}) {
      float x = 0.25F;
      for (int step = 0; step < 1000; ++step) x = std::fma(x, factor, offset);
      EXPECT_GE(x, range.low);
      EXPECT_LE(x, range.high);
    }
    EXPECT_LT(range.high - range.low, 1e-3);
  }
}

TEST(ArgsReference, OneMissingLaunchIn65536ShowsWithGeneratedConstants) {
  for (const int bytes : {24, 120, 32 << 10}) {
    const auto passes = [&](int launches, float found) {
      const Settings settings{{"input", doubles({1}, {0.5})}, {"argument_bytes", bytes}, {"launches", launches}};
      return HostChunk("args", settings).judge(std::vector{found});
    };
    // A failure's detail ends with the one right value.
    const std::string detail = passes(65535, 0).detail;
    const float one_short = std::stof(detail.substr(detail.rfind(' ')));
    EXPECT_TRUE(std::isnormal(one_short));
    EXPECT_TRUE(passes(65535, one_short).passed);
    EXPECT_FALSE(passes(65536, one_short).passed) << bytes;
  }
}

TEST(ArgsKeys, DefaultsAreTheQuestions) {
  const HostChunk batch("args", {});
  const WorkLayout& layout = batch.problem().layout();
  EXPECT_EQ(layout.launches, 65536);
  EXPECT_EQ(layout.units, 16384);
  EXPECT_EQ(layout.table_bytes, 120);
}

TEST(ArgsKeys, WrongConstantsAreNamed) {
  EXPECT_EQ(constants_refusal({{1, 2, 3}}), "deck.yaml:2: constants: needs 2 to 2730 lists, not 1");
  EXPECT_THAT(constants_refusal(NumberLists(2731, {1, 2, 3})), HasSubstr("not 2731"));
  EXPECT_THAT(constants_refusal({{1, 2}, {1, 2}}), HasSubstr("c0 has length 2"));
  EXPECT_THAT(constants_refusal({{1, 2, 3}, {1}}), HasSubstr("c1 has length 1"));
  EXPECT_THAT(constants_refusal({{1, 2, 3}, {1, 2}, {1, 2, 3, 4}}), HasSubstr("c2 has length 4"));
  EXPECT_THAT(constants_refusal({{1, 2, 0}, {1, 2}}), HasSubstr("c0[2] is a divisor"));
  EXPECT_THAT(constants_refusal({{1, 2, 3}, {1, 1e39}}), HasSubstr("c1[1] is 1e+39"));
  EXPECT_THAT(constants_refusal({{1, 2, 1e-30}, {1, 1e30}}), HasSubstr("overflows"));
  EXPECT_THAT(refusal("args", {{"constants", NumberLists{{1, 2, 3}, {1, 2}}}, {"argument_bytes", 24}}),
              HasSubstr("conflicts"));
  EXPECT_THAT(refusal("args", {{"launches", 1 << 20}, {"steps", 1024}}), StartsWith("deck.yaml:3: steps:"));
  EXPECT_THAT(refusal("args", {{"input", doubles({2}, {1, NAN})}}), HasSubstr("nan at [1]"));
}

TEST(ArgsKeys, ConstantsThatOverflowAreBadInputAndNotAWrongKernel) {
  const HostChunk batch("args", {{"input", doubles({1}, {1})}, {"constants", NumberLists{{2, 0, 1}, {0, 1}}}});
  EXPECT_THAT([&] { batch.judge(std::vector<float>{INFINITY}); },
              testing::ThrowsMessage<InputError>(HasSubstr("overflows")));
}

TEST(ArgsAdapter, AnyStepsLaunchesAndLength) {
  for (const int steps : {1, 2, 3, 8, 17}) {
    EXPECT_TRUE(all_variants_verify("args", {{"launches", 3}, {"steps", steps}}, {}, Span{3, 131})) << steps;
  }
  for (const int launches : {1, 2, 1031}) {
    EXPECT_TRUE(all_variants_verify("args", {{"launches", launches}}, {{"unroll", "runtime"}}, Span{0, 33}))
        << launches;
  }
  for (const std::int64_t count : {0, 1, 1027}) {
    EXPECT_TRUE(all_variants_verify("args", {{"launches", 2}, {"input", random_array(DType::float32, {count})}}))
        << count;
  }
}

TEST(ArgsAdapter, ArgumentsOfEverySize) {
  for (const int bytes : {24, 60, 120, 132, 504, 516, 3072, 4092, 4104, 32 << 10}) {
    EXPECT_TRUE(all_variants_verify("args", {{"launches", 3}, {"argument_bytes", bytes}}, {}, Span{0, 67})) << bytes;
  }
}

TEST(ArgsAdapter, ListsOfUnequalLengthsWhoseSumRounds) {
  const NumberLists constants{{-0.99, 7, 3}, {5, 0.1}, {0.3}, {1, -2}, {0.7, 1e-3, 11}};
  EXPECT_TRUE(all_variants_verify("args", {{"launches", 25}, {"steps", 4}, {"constants", constants}}, {}, Span{0, 67}));
}

}  // namespace
}  // namespace perch::test
