#include <cmath>

#include <perch/engine/report/compare.hpp>
#include <perch/engine/report/files.hpp>
#include "environment.hpp"
#include "study/kernels.hpp"

namespace perch::test {
namespace {

using testing::Each;
using testing::Not;

struct Studying : testing::Test {
  static constexpr int count = 5000;
  std::vector<float> values = tabulate<float>(100, [](std::int64_t i) { return 1 + 0.5 * i; });
  Cycle<float> kernel{to_device(std::vector<float>(count, 7)), 100};
  StudyOptions options = brief();

  Study run() { return study("cycle", count, Table<float>("ramp", values), kernel, outputs(kernel.out), options); }
};

TEST_F(Studying, ARightKernelIsRankedBesideItsBaselineAndLeavesNoTrace) {
  options.baseline = plain(kernel, values);
  const Study found = run();
  EXPECT_TRUE(found.ok()) << found;
  for (const char* row : {"baseline", "global", "scratch"}) EXPECT_GT(found.seconds(row).value_or(0), 0) << row;
  EXPECT_THAT(text_of(found), AllOf(HasSubstr("your kernel"), HasSubstr("Skipped:"), Not(HasSubstr("of copy"))));
  EXPECT_THAT(to_host(kernel.out), Each(7));
  parallel_for("cycle", count, Table<float>("ramp", values), found.best(), kernel);
  EXPECT_EQ(to_host(kernel.out)[count - 1], values.back());
}

TEST_F(Studying, CatchesOneWrongElement) {
  options.baseline = plain(kernel, values);
  kernel.end = count - 1;
  const Study found = run();
  EXPECT_FALSE(found.ok());
  EXPECT_THAT(text_of(found), HasSubstr("values(4999) is 7, not 50.5"));
  EXPECT_THROW(found.best(), Error);
  EXPECT_THAT(to_host(kernel.out), Each(7));
}

TEST_F(Studying, CatchesAnOmissionWhereTheOutputWasRightBefore) {
  options.baseline = plain(kernel, values);
  options.baseline();
  const std::vector<float> before = to_host(kernel.out);
  kernel.end = count - 1;
  EXPECT_THAT(text_of(run()), HasSubstr("values(4999) is 0, not 50.5"));
  EXPECT_EQ(to_host(kernel.out), before);
}

TEST_F(Studying, CatchesAnOverrunBeforeAnythingElseRuns) {
  options.baseline = [] { FAIL() << "the baseline would overrun too"; };
  kernel.period = 101;
  const Study found = run();
  EXPECT_FALSE(found.ok());
  EXPECT_THAT(found.verdict(), HasSubstr("work item 100 reads index 100 of table \"ramp\", which has 100 entries"));
  EXPECT_THAT(to_host(kernel.out), Each(7));
}

TEST_F(Studying, CatchesANaNThatEveryPlacementShares) {
  values[42] = std::nanf("");
  EXPECT_THAT(text_of(run()), HasSubstr("values(42) is NaN, and 49 more"));
  options.allow_nan = true;
  EXPECT_TRUE(run().ok());
  options.baseline = plain(kernel, std::vector<float>(100, 1));
  EXPECT_FALSE(run().ok());
}

TEST_F(Studying, ANaNThatTheKernelLeavesAloneIsNoFault) {
  Kokkos::deep_copy(kernel.out, std::nanf(""));
  kernel.end = count - 10;
  EXPECT_TRUE(run().ok());
}

TEST_F(Studying, RealsAgreeWithinTheTolerance) {
  options.baseline = plain(kernel, values);
  kernel.scale = 1 + 2e-6F;
  EXPECT_TRUE(run().ok());
  kernel.scale = 1 + 1e-4F;
  EXPECT_FALSE(run().ok());
  options.tolerance = 1e-3;
  EXPECT_TRUE(run().ok());
  options.tolerance = -1;
  EXPECT_THAT(message_of<Error>([&] { run(); }), HasSubstr("tolerance is -1"));
}

TEST(Integers, AgreeExactlyWhateverTheTolerance) {
  const std::int64_t large = std::int64_t{1} << 60;
  const Cycle<std::int64_t> kernel{Kokkos::View<std::int64_t*>("out", 10), 1};
  StudyOptions options = brief();
  options.tolerance = 0.5;
  options.baseline = plain(kernel, {-large});
  const Table<std::int64_t> table("table", std::vector{-large - 1});
  EXPECT_THAT(text_of(study("cycle", 10, table, kernel, outputs(kernel.out), options)),
              HasSubstr("out(0) is -1152921504606846977, not -1152921504606846976"));
}

TEST_F(Studying, AKernelThatUpdatesInPlaceIsAlwaysRunOnItsOwnData) {
  kernel.adds = true;
  float largest = 0;
  options.baseline = [&, launch = plain(kernel, values)] {
    largest = std::max(largest, to_host(kernel.out)[0]);
    launch();
  };
  options.measure.min_samples = options.measure.max_samples = 9;
  EXPECT_TRUE(run().ok());
  EXPECT_EQ(largest, 8) << "one pass, which is how the study learns that it is in place";
  EXPECT_THAT(to_host(kernel.out), Each(7));
}

TEST_F(Studying, OutputsAreRestoredAfterAnException) {
  options.baseline = [launch = plain(kernel, values)] {
    launch();
    throw std::logic_error("the user's own");
  };
  EXPECT_THROW(run(), std::logic_error);
  EXPECT_THAT(to_host(kernel.out), Each(7));
}

TEST_F(Studying, ItsFilesAreThoseOfADeck) {
  const TempDir folder;
  options.bytes = 4 * count;
  const Study found = run();
  found.write_json(folder / "r.json");
  found.write_csv(folder / "r.csv");
  found.write_html(folder / "r.html");
  const engine::Results back = engine::read_results(folder / "r.json");
  EXPECT_EQ(back.cases.at(0).verdict, found.verdict());
  EXPECT_EQ(back.cases.at(0).access.at(0).entries_read, 100);
  EXPECT_GT(back.cases.at(0).variants.at(0).copy_fraction, 0);
  EXPECT_EQ(back.cases.at(0).variants.at(0).registers > 0, detail::is_cuda<Space>);
  EXPECT_THAT(read_file(folder / "r.csv"), HasSubstr("cycle,study,"));
  EXPECT_THAT(read_file(folder / "r.html"), HasSubstr("100 of 100 entries read"));
  EXPECT_THROW(found.write_json(folder / "missing" / "r.json"), std::runtime_error);

  kernel.period = 101;
  run().write_json(folder / "r.json");
  EXPECT_TRUE(compare(back, engine::read_results(folder / "r.json"), 0.05).regression);

  std::ostringstream inspection;
  found.inspect(inspection);
  EXPECT_THAT(inspection.str(), HasSubstr(detail::is_cuda<Space> ? "LDS" : "only for GPU kernels"));
}

TEST_F(Studying, ATunerStartsFromItsChoiceUnlessItWasWrong) {
  const TempDir folder;
  const ScopedVariable cache("PERCH_CACHE", (folder / "tuning.txt").string());
  options.baseline = plain(kernel, std::vector<float>(100));
  run();
  EXPECT_FALSE(std::filesystem::exists(folder / "tuning.txt"));

  options.baseline = nullptr;
  const Choice best = run().best();
  Tuner tuner;
  parallel_for("cycle", count, Table<float>("ramp", values), tuner, kernel);
  EXPECT_EQ(tuner.chosen("cycle").value_or(TunedChoice{}).placement, best.name());
}

}  // namespace
}  // namespace perch::test
