#include "run/verify.hpp"

#include <limits>

#include <perch/core/error.hpp>

#include "run/fixture.hpp"

namespace perch::app {
namespace {

using testing::HasSubstr;

TEST(SpreadSample, IsOrderedAndHoldsBothEnds) {
  EXPECT_TRUE(spread_sample({5, 0}, 10).empty());
  for (const std::int64_t count : {1LL, 2LL, 63LL, 65LL, 1000LL, 1LL << 62}) {
    for (const std::int64_t most : {1, 7, 64, 999, 5000}) {
      const std::vector<Span> spans = spread_sample({5, count}, most);
      std::int64_t taken = 0;
      std::int64_t end = 5;
      for (const Span span : spans) {
        EXPECT_GE(span.first, end);
        taken += span.count;
        end = span.end();
      }
      EXPECT_EQ(spans.front().first, 5);
      EXPECT_EQ(end, 5 + count);
      EXPECT_EQ(taken, std::min(count, std::max<std::int64_t>(most, 2)));
    }
  }
}

/// On a CPU and on a GPU, with a sample far smaller than the output.
struct Verification : ToyRun, testing::WithParamInterface<bool> {
  Verification() {
    device.host = GetParam();
    toy.reference_units = 2;
    deck_case.output = folder.write("out.bin", "old");
  }

  void spoil(const std::string& placement, std::int64_t wrong_unit) {
    toy.spoil = [=](const Candidate& variant, std::int64_t unit, std::int32_t right) {
      return placement_of(variant) == placement && unit == wrong_unit ? right + 1 : right;
    };
  }

  void expect_only_failure(const CaseResult& result, const std::string& name, const std::string& reason) {
    for (const VariantResult& variant : result.variants) {
      EXPECT_EQ(variant.status == Status::failed, variant.name == name) << variant.name;
    }
    EXPECT_THAT(variant_of(result, name).reason, HasSubstr(reason));
    EXPECT_FALSE(variant_of(result, name).seconds);
    EXPECT_NE(result.best, name);
    EXPECT_EQ(result.output, "");
    EXPECT_EQ(test::read_file(deck_case.output), "old");
  }

  void expect_right_output() {
    EXPECT_EQ(run().output, deck_case.output.string());
    std::vector<std::int32_t> expected(toy.units);
    for (std::int64_t unit = 0; unit < toy.units; ++unit) expected[unit] = decltype(toy)::output(unit);
    EXPECT_EQ(test::read_file(deck_case.output),
              std::string(reinterpret_cast<const char*>(expected.data()), expected.size() * 4));
  }
};

INSTANTIATE_TEST_SUITE_P(Devices, Verification, testing::Bool(),
                         [](const auto& device) { return device.param ? "Cpu" : "Gpu"; });

TEST_P(Verification, WritesOnePassAtAnySize) {
  for (const bool in_place : {false, true}) {
    for (const std::int64_t units : {0, 1, 1001}) {
      toy.in_place = in_place;
      toy.units = units;
      expect_right_output();
    }
  }
}

TEST_P(Verification, CatchesAWrongFirstOrLastElement) {
  for (const std::int64_t unit : {0, 999}) {
    spoil("scratch", unit);
    expect_only_failure(run(), "scratch", "element " + std::to_string(unit));
  }
}

TEST_P(Verification, CatchesAWrongIntegerOutsideTheSample) {
  toy.units = 140001;  // More than one piece.
  ask("placement", {"global", "scratch"});
  deck_case.measure.max_samples = 1;
  spoil("scratch", 100000);
  expect_only_failure(run(), "scratch", "element 100000");
  spoil("global", 100000);
  expect_only_failure(run(), "global", "elements 70001 to 140000 differ");
}

TEST_P(Verification, CatchesAnUnwrittenElementThatThePoisonWouldMatch) {
  ASSERT_EQ(decltype(toy)::output(0), -1);
  toy.omits = [](const Candidate& variant, std::int64_t unit) {
    return placement_of(variant) == "global" && unit == 0;
  };
  expect_only_failure(run(), "global", "never written");
}

TEST_P(Verification, CatchesAKernelThatWritesNothing) {
  toy.omits = [](const Candidate& variant, std::int64_t) { return placement_of(variant) == "scratch"; };
  expect_only_failure(run(), "scratch", "never written");
  toy.in_place = true;
  expect_only_failure(run(), "scratch", "element 999");
}

TEST_P(Verification, CatchesNaNAndUnwrittenFloats) {
  test::Toy<float> floats;
  floats.spoil = [](const Candidate& variant, std::int64_t unit, float right) {
    return placement_of(variant) == "scratch" && unit == 500 ? std::numeric_limits<float>::quiet_NaN() : right;
  };
  const CaseResult result = run_case(plan_case(deck_case, test::ToyProblem(floats), false), context);
  expect_only_failure(result, "scratch", "element 500");
  EXPECT_TRUE(std::isnan(variant_of(result, "scratch").error));

  floats.reference_units = 2;
  const CaseResult sampled = run_case(plan_case(deck_case, test::ToyProblem(floats), false), context);
  expect_only_failure(sampled, "scratch", "element 500");
  EXPECT_THAT(sampled.notes, testing::Contains(HasSubstr("a sample of 0.200%")));
  floats.spoil = {};
  floats.omits = [](const Candidate& variant, std::int64_t i) { return placement_of(variant) == "global" && i == 500; };
  expect_only_failure(run_case(plan_case(deck_case, test::ToyProblem(floats), false), context), "global",
                      "never written");
}

TEST_P(Verification, CatchesAKernelThatGoesWrongLater) {
  ask("placement", {"global"});
  int passes = 0;
  toy.spoil = [&](const Candidate&, std::int64_t unit, std::int32_t right) {
    return unit == 999 && ++passes > 5 ? 0 : right;
  };
  expect_only_failure(run(), "global", "element 999");
}

TEST_P(Verification, AnOutputThatOverflowsIsAnInputError) {
  struct Overflowing : test::ToyProblem<std::int32_t> {
    void check_output(const Chunk&) const override { throw InputError("overflow"); }
  };
  EXPECT_EQ(test::message_of<InputError>([&] { run_case(plan_case(deck_case, Overflowing(), false), context); }),
            "overflow");
}

TEST_P(Verification, TooLittleMemoryIsReportedBeforeAnyIsTaken) {
  (device.host ? context.memory_limit : device.free) = 7999;
  const std::string message = test::message_of<SystemError>([&] { run(); });
  EXPECT_THAT(message, HasSubstr("needs 8000 bytes and 7999 are"));
  EXPECT_THAT(message, HasSubstr("--once"));
  EXPECT_EQ(device.allocated, 0);
}

TEST_F(ToyRun, ALaunchThatTheDeviceRefusesIsSkippedUnlessItIsTheLast) {
  toy.seconds = [](const Candidate& variant) {
    return placement_of(variant) != "scratch" ? 1e-3 : throw UnsupportedLaunch("too large a team");
  };
  EXPECT_EQ(variant_of(run(), "scratch").status, Status::skipped);
  ask("placement", {"scratch"});
  EXPECT_EQ(test::message_of<SystemError>([&] { run(); }), "toy: too large a team");
}

TEST_F(ToyRun, ACpuHoldsOneCopyOfTheData) {
  run();
  EXPECT_EQ(device.allocated, 8000);
  EXPECT_EQ(device.queues[0].downloaded, 0);
}

}  // namespace
}  // namespace perch::app
