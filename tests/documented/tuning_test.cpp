// docs/tuning.md and docs/study.md: tuners, studies and watches.

#include <optional>
#include <sstream>
#include <string>

#include <perch/study.hpp>

#include "documented/common.hpp"
#include "support.hpp"

namespace documented {
namespace {

TEST(Tuner, SettlesWithinAHundredLaunches) {
  const perch::test::TempDir folder;
  int agreements = 0;
  perch::TunerOptions options;
  options.use_cache = false;
  options.cache_file = folder / "tuning.txt";
  options.placement = "forced=scratch";
  options.warn = [](const std::string& message) { ADD_FAILURE() << message; };
  options.tune_reductions = false;
  options.agree = [&](double* /*values*/, int /*count*/) { ++agreements; };
  options.owns_cache = true;
  const perch::Tuner tuner(options);

  const perch::Table<int> table = squares();
  const Copy kernel;
  EXPECT_FALSE(tuner.settled("copy"));
  for (int launch = 0; launch < 100; ++launch) perch::parallel_for("copy", 4, table, tuner, kernel);
  EXPECT_TRUE(tuner.settled("copy"));
  EXPECT_GE(agreements, 100);

  perch::parallel_for("forced", 4, table, tuner, kernel);
  const std::optional<perch::TunedChoice> chosen = tuner.chosen("forced");
  const perch::TunedChoice forced = chosen.value_or(perch::TunedChoice{});
  EXPECT_EQ(perch::Choice(forced.placement, forced.shape).name(), "scratch");

  std::ostringstream report;
  tuner.report(report);
  EXPECT_THAT(report.str(), HasSubstr("copy"));
}

TEST(Study, ChecksTimesAndReports) {
  const perch::test::TempDir folder;
  const perch::Table<int> table = squares();
  const Copy kernel;
  perch::StudyOptions options;
  options.baseline = [&] { perch::parallel_for("original", 4, table, perch::Choice("global"), kernel); };
  options.bytes = 0;
  options.flops = 0;
  options.tolerance = 1e-5;
  options.scale = 1.0;
  options.allow_nan = false;
  options.measure.precision = 0.5;
  options.measure.budget = 0.01;
  options.measure.min_samples = 3;
  options.measure.max_samples = 3;
  options.measure.cold = false;
  options.time_hopeless = true;
  options.twin = false;
  options.use_cache = false;
  options.cache_file = folder / "tuning.txt";
  const perch::Study study = perch::study("copy", 4, table, kernel, perch::outputs(kernel.out), options);

  ASSERT_TRUE(study.ok()) << study;
  const perch::Choice best = study.best();
  EXPECT_THAT(std::string(best.name()), testing::AnyOf("global", "scratch"));
  EXPECT_FALSE(study.verdict().empty());
  EXPECT_GT(study.seconds("baseline").value_or(0), 0);
  EXPECT_EQ(study.access().at(0).lookups, 4);

  study.write_json(folder / "study.json");
  study.write_csv(folder / "study.csv");
  study.write_html(folder / "study.html");
  for (const char* name : {"study.json", "study.csv", "study.html"})
    EXPECT_THAT(perch::test::read_file(folder / name), HasSubstr("baseline")) << name;
  RETURNS(void, study.inspect(std::cout, true));

  RETURNS(perch::Study, perch::study("for", 4, table, kernel, perch::outputs(kernel.out, kernel.out)));
  RETURNS(perch::Study, perch::study_reduce("sum", 4, table, Sum{}, std::declval<int&>()));
  RETURNS(perch::Study, perch::study_reduce("sum", 4, table, Sum{}, std::declval<int&>(), perch::outputs(), options));
  RETURNS(perch::Study, perch::study_scan("scan", 4, table, RunningSum{}, perch::outputs(kernel.out)));
  RETURNS(perch::Study, perch::study_scan("scan", 4, table, RunningSum{}, std::declval<int&>(), options));
}

TEST(Watch, CountsLookupsAndFindsAnOverrun) {
  perch::Watch watch;
  perch::parallel_for("copy", 3, squares(), watch, Copy{});
  EXPECT_TRUE(watch.overrun().empty());
  const perch::AccessPattern pattern = watch.patterns().at(0);
  EXPECT_THAT((std::vector<std::int64_t>{pattern.entries, pattern.entry_bytes, pattern.entries_read, pattern.lookups}),
              ElementsAre(4, 4, 3, 3));
  EXPECT_EQ(pattern.lookups_per_item, 1);
  EXPECT_LE(pattern.entries_per_warp, 3);
  EXPECT_LE(pattern.lines_per_warp, 1);
  EXPECT_LE(pattern.bank_turns, 1);

  perch::parallel_for("copy", 4, perch::Table<int>("short", std::vector<int>(3)), watch, Copy{});
  EXPECT_THAT(watch.overrun(), HasSubstr("short"));
}

}  // namespace
}  // namespace documented
