#include <perch/engine/report/compare.hpp>

#include <algorithm>
#include <cmath>
#include <random>

#include "report/results.hpp"

namespace perch::engine {
namespace {

using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr double five_percent = 0.05;

Results with_time(const std::string& name, double median, double spread = 0.004) {
  Results results = test::example_results();
  for (auto& variant : results.cases[0].variants) {
    if (variant.name == name) variant.seconds = test::timed_variant(name, median, spread).seconds;
  }
  return results;
}

Comparison against_example(const Results& after) { return compare(test::example_results(), after, five_percent); }

TEST(Compare, FindsNothingBetweenEqualFiles) {
  const Comparison comparison = against_example(test::example_results());
  EXPECT_FALSE(comparison.regression);
  EXPECT_THAT(comparison.warnings, testing::IsEmpty());
  EXPECT_THAT(comparison.text, HasSubstr("No regression at a threshold of 5.0%: 4 same."));
}

TEST(Compare, TellsSlowerFasterAndSameApart) {
  const Comparison slower = against_example(with_time("global", 0.0011));
  EXPECT_TRUE(slower.regression);
  EXPECT_THAT(slower.text, ContainsRegex("global +1.00 ms +1.10 ms +\\+10% +SLOWER"));
  const Comparison faster = against_example(with_time("global", 0.0009));
  EXPECT_FALSE(faster.regression);
  EXPECT_THAT(faster.text, HasSubstr("1 faster, 3 same"));
  EXPECT_THAT(against_example(with_time("global", 0.00104)).text, HasSubstr("4 same"));
  EXPECT_FALSE(compare(test::example_results(), with_time("global", 0.0011), 0.2).regression);
}

TEST(Compare, DoubtsWideIntervalsAndDroppedLosers) {
  EXPECT_THAT(against_example(with_time("global", 0.0012, 0.15)).text, HasSubstr("3 same, 1 within noise"));
  EXPECT_FALSE(against_example(with_time("constant", 0.0095)).regression);
  EXPECT_TRUE(against_example(with_time("constant", 0.012)).regression);
}

TEST(Compare, AllowsForDriftOnOneMachineOnly) {
  Results after = with_time("global", 0.0012);
  after.machine.copy_gbs /= 1.2;
  const Comparison drifted = against_example(after);
  EXPECT_FALSE(drifted.regression);
  EXPECT_THAT(drifted.warnings, ElementsAre(HasSubstr("moved by up to 20%")));
  after.machine.device = "Another GPU";
  const Comparison moved = against_example(after);
  EXPECT_TRUE(moved.regression);
  EXPECT_THAT(moved.warnings, ElementsAre(HasSubstr("machines differ")));
}

TEST(Compare, CountsANewFailureButNotARepair) {
  Results after = test::example_results();
  after.cases[0].variants[0] = test::unmeasured_variant("global", Status::failed, "wrong");
  EXPECT_TRUE(against_example(after).regression);
  EXPECT_THAT(against_example(after).text, HasSubstr("NOW FAILS: global (wrong)"));
  EXPECT_FALSE(compare(after, test::example_results(), five_percent).regression);
}

TEST(Compare, ListsWhatIsOnOneSideOnly) {
  Results after = test::example_results();
  after.cases[0].variants[0].name = "novel";
  after.cases[0].items *= 2;
  after.cases.emplace_back().name = "extra";
  const Comparison comparison = against_example(after);
  EXPECT_FALSE(comparison.regression);
  EXPECT_THAT(comparison.warnings, ElementsAre(HasSubstr("different parameters")));
  for (const char* part : {"Variants only in the old file: global", "Variants only in the new file: novel",
                           "Cases only in the new file: extra"}) {
    EXPECT_THAT(comparison.text, HasSubstr(part));
  }
  EXPECT_THAT(against_example({after.machine, {}}).text,
              HasSubstr("Cannot tell at a threshold of 5.0%: no variant was timed"));
}

/// A run on a busy CPU: the whole run, each variant and each sample are off by their own random factors.
Results noisy_run(std::mt19937_64& random, int variants, double first_variant_factor) {
  const auto noise = [&random](double deviation) { return std::lognormal_distribution<>(0, deviation)(random); };
  Results results = test::example_results();
  const double pace = noise(0.08);
  results.machine.copy_gbs /= pace * noise(0.03);
  results.cases[0].variants.clear();
  for (int i = 0; i < variants; ++i) {
    const double level = pace * noise(0.04) * (i == 0 ? first_variant_factor : 1);
    std::vector<double> samples(i % 3 == 2 ? 3 : 15);
    for (double& sample : samples) sample = level * noise(0.06);
    std::sort(samples.begin(), samples.end());
    const std::size_t cut = samples.size() / 4;
    VariantResult variant = test::timed_variant(std::to_string(i), 1);
    variant.seconds = {samples[samples.size() / 2], samples[cut], samples[samples.size() - 1 - cut],
                       static_cast<int>(samples.size())};
    results.cases[0].variants.push_back(variant);
  }
  return results;
}

TEST(Compare, SeesNoRegressionInNoiseButSeesARealOne) {
  std::mt19937_64 random(1);
  for (const int variants : {2, 8, 60}) {
    int false_alarms = 0;
    int found = 0;
    for (int trial = 0; trial < 60; ++trial) {
      const Results before = noisy_run(random, variants, 1);
      false_alarms += compare(before, noisy_run(random, variants, 1), five_percent).regression ? 1 : 0;
      found += compare(before, noisy_run(random, variants, 2.5), five_percent).regression ? 1 : 0;
    }
    EXPECT_LE(false_alarms, 3) << variants << " variants";
    EXPECT_GE(found, 54) << variants << " variants";
  }
}

}  // namespace
}  // namespace perch::engine
