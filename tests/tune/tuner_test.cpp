#include <gmock/gmock.h>
#include <gnu/libc-version.h>

#include <thread>

#include <perch/core/error.hpp>
#include <perch/engine/environment.hpp>
#include <perch/engine/host.hpp>
#include <perch/tune/tuner.hpp>

#include "environment.hpp"
#include "noise.hpp"
#include "support.hpp"
#include "tune/candidates.hpp"

namespace perch::detail {
namespace {

using testing::HasSubstr;

std::vector<CheckedCandidate> four_candidates(std::string_view forced) {
  if (forced == "scratch") return {test::listed(1, "scratch"), test::listed(1, "scratch", {256, 4})};
  if (!forced.empty()) throw Error("unknown placement");
  return {test::listed(0, "global"), test::listed(1, "scratch"), test::listed(1, "scratch", {256, 4}),
          test::listed(2, "constant"), test::listed(3, "shuffle", {}, {Support::Status::skipped, {}, "too large"})};
}

constexpr TableShape words{1, 256, 4};
constexpr TableShape fewer_words{1, 16, 4};

TuningKey key_of(std::string_view label, std::int64_t items = 1024) {
  return {label, "Kernel", "device", "build", items, {words}};
}

bool timed(const Trial& trial) { return trial.kind == Trial::Kind::timed; }

/// One launch, as parallel_for makes it. Scratch in teams of 256 is fastest.
Trial launch(const Tuner& tuner, const TuningKey& key) {
  const Trial trial = begin_trial(tuner, key, four_candidates);
  const double per_item = trial.settings.shape.team_size == 256 ? 1e-9 : trial.kernel == 2 ? 9e-9 : 1.1e-9;
  if (trial.kind == Trial::Kind::watched) {
    AccessPattern scattered{"table", 256, 4};
    scattered.lookups_per_item = 1;
    scattered.entries_per_warp = 30;
    finish_watch(tuner, trial, {scattered});
  }
  if (timed(trial)) finish_trial(tuner, trial, per_item * static_cast<double>(key.items));
  return trial;
}

void launch_until_settled(Tuner& tuner, const TuningKey& key) {
  for (int i = 0; i < 100; ++i) launch(tuner, key);
}

std::string report_of(const Tuner& tuner) {
  std::ostringstream text;
  tuner.report(text);
  return text.str();
}

struct Tuning : testing::Test {
  test::TempDir folder;
  test::ScopedVariable cache{"PERCH_CACHE", (folder / "tuning.txt").string()};
  test::ScopedVariable unforced{"PERCH_PLACEMENT", ""};
};

TEST_F(Tuning, SettlesOnTheFastestPerItemAndSaysWhy) {
  Tuner tuner;
  EXPECT_FALSE(tuner.settled("gamma"));
  EXPECT_TRUE(timed(launch(tuner, key_of("gamma"))));
  EXPECT_FALSE(tuner.settled("gamma"));
  EXPECT_THAT(report_of(tuner), HasSubstr("still tuning"));
  for (int i = 0; i < 99; ++i) launch(tuner, key_of("gamma", 1024 + i * 337 % 1024));

  const TunedChoice choice = tuner.chosen("gamma").value_or(TunedChoice{});
  EXPECT_EQ(choice.placement, "scratch");
  EXPECT_EQ(choice.shape.team_size, 256);
  EXPECT_FALSE(timed(begin_trial(tuner, key_of("gamma"), {}))) << "and it lists no candidates";
  EXPECT_THAT(report_of(tuner), HasSubstr("scratch team_size=256 items_per_thread=4, the fastest in"));
  EXPECT_THAT(report_of(tuner), HasSubstr("9.00x   1 sample, dropped"));
  EXPECT_THAT(report_of(tuner), testing::ContainsRegex("shuffle +skipped: too large"));
}

TEST_F(Tuning, LabelsTablesAndSizeClassesAreTunedApart) {
  Tuner tuner;
  launch_until_settled(tuner, key_of("gamma"));
  TuningKey reshaped = key_of("gamma");
  reshaped.tables = {fewer_words};
  TuningKey other_settings = key_of("gamma");
  other_settings.settings = {8, 0, 0};
  for (const TuningKey& key : {key_of("other"), key_of("gamma", 2048), key_of("gamma", 0), reshaped, other_settings}) {
    EXPECT_TRUE(timed(launch(tuner, key)));
    EXPECT_FALSE(tuner.settled(key.label));
  }
  EXPECT_FALSE(timed(launch(tuner, key_of("gamma", 2047))));
  EXPECT_TRUE(tuner.settled("gamma"));
}

TEST_F(Tuning, ALaterRunStartsSettledUnlessTheCacheIsOff) {
  Tuner first;
  launch_until_settled(first, key_of("gamma"));
  Tuner second;
  const Trial trial = launch(second, key_of("gamma"));
  EXPECT_FALSE(timed(trial));
  EXPECT_EQ(trial.settings.shape.team_size, 256);
  EXPECT_THAT(report_of(second), HasSubstr("from the cache"));

  const test::ScopedVariable off("PERCH_CACHE", "off");
  Tuner third;
  EXPECT_TRUE(timed(launch(third, key_of("gamma"))));
}

TEST_F(Tuning, ACachedChoiceThatIsRefusedIsTunedAgain) {
  Tuner first;
  launch_until_settled(first, key_of("gamma"));
  Tuner second;
  EXPECT_TRUE(reject_trial(second, begin_trial(second, key_of("gamma"), four_candidates)));
  launch_until_settled(second, key_of("gamma"));
  EXPECT_THAT(report_of(second), HasSubstr("global, the fastest"));
  EXPECT_THAT(test::read_file(folder / "tuning.txt"), testing::EndsWith("\tglobal\n"));
}

TEST_F(Tuning, ALaunchThatFailsInEveryPlacementIsNotStored) {
  {
    const Tuner tuner;
    int refused = 0;
    for (std::optional<Trial> trial = begin_trial(tuner, key_of("gamma"), four_candidates); trial; ++refused)
      trial = reject_trial(tuner, *trial);
    EXPECT_EQ(refused, 4);
  }
  EXPECT_FALSE(std::filesystem::exists(folder / "tuning.txt"));
}

TEST_F(Tuning, AnotherBuildWarnsAndTunesAgain) {
  Tuner first;
  launch_until_settled(first, key_of("gamma"));
  int warnings = 0;
  TunerOptions options;
  options.warn = [&](const std::string&) { ++warnings; };
  Tuner second(options);
  TuningKey rebuilt = key_of("gamma");
  rebuilt.build = "another";
  EXPECT_TRUE(timed(launch(second, rebuilt)));
  launch_until_settled(second, rebuilt);
  EXPECT_EQ(warnings, 1);
}

TEST_F(Tuning, AForcedPlacementIsNeitherTimedNorStored) {
  TunerOptions options;
  options.placement = "scrach";
  Tuner misspelt(options);
  EXPECT_THROW(launch(misspelt, key_of("gamma")), Error);
  EXPECT_FALSE(misspelt.settled("gamma"));

  const test::ScopedVariable forced("PERCH_PLACEMENT", "scratch");
  Tuner tuner(options);
  const Trial trial = launch(tuner, key_of("gamma"));
  EXPECT_EQ(trial.kernel, 1);
  EXPECT_FALSE(timed(trial));
  EXPECT_TRUE(reject_trial(tuner, trial));
  EXPECT_FALSE(reject_trial(tuner, launch(tuner, key_of("gamma"))));
  EXPECT_FALSE(std::filesystem::exists(folder / "tuning.txt"));
}

TEST_F(Tuning, TheEnvironmentCanNameLabels) {
  const test::ScopedVariable forced("PERCH_PLACEMENT", "free=auto, scratch ,a=b=scrach");
  const Tuner tuner;
  EXPECT_EQ(launch(tuner, key_of("gamma")).kernel, 1);
  EXPECT_TRUE(timed(launch(tuner, key_of("free"))));
  EXPECT_THROW(launch(tuner, key_of("a=b")), Error);

  const test::ScopedVariable other("PERCH_PLACEMENT", "other=scratch");
  EXPECT_TRUE(timed(launch(Tuner(), key_of("gamma"))));
}

TEST_F(Tuning, EveryWayToSayNoTurnsTheCacheOff) {
  for (const char* no : {"0", "OFF", "false", "no", "none"}) {
    const test::ScopedVariable off("PERCH_CACHE", no);
    EXPECT_EQ(engine::cache_path(), "") << no;
  }
}

TEST_F(Tuning, CopiesShareWhatIsLearnt) {
  Tuner first;
  const Tuner second = first;
  launch_until_settled(first, key_of("gamma"));
  first = Tuner();
  EXPECT_TRUE(second.settled("gamma"));
}

TEST_F(Tuning, TheKeyNamesTheBinaryThatHoldsTheKernel) {
  TuningKey in_libc = key_of("gamma");
  in_libc.build = gnu_get_libc_version();
  const std::string same_text(in_libc.build);
  TuningKey in_program = key_of("gamma");
  in_program.build = same_text;
  EXPECT_NE(cache_key(in_libc).build, cache_key(in_program).build);
  EXPECT_THAT(cache_key(in_program).build, testing::EndsWith(engine::binary_id(&words)));
  EXPECT_GE(engine::binary_id(&words).size(), 16U);
}

TEST_F(Tuning, ShortRunsSettleTogether) {
  for (const int launches : {1, 2, 3}) {
    TuningKey key = key_of(launches == 1 ? "one" : launches == 2 ? "two" : "three");
    key.can_watch = true;
    int runs = 0;
    for (bool settled = false; !settled && runs < 100; ++runs) {
      const Tuner tuner;
      for (int i = 0; i < launches; ++i) launch(tuner, key);
      settled = tuner.settled(key.label);
    }
    EXPECT_LE(runs, 17) << launches;
    const Trial later = launch(Tuner(), key);
    EXPECT_FALSE(timed(later));
    EXPECT_EQ(later.settings.shape.team_size, 256);
  }
}

TEST_F(Tuning, AnUnfinishedSearchLeavesAChoiceThatWasMadeMeanwhile) {
  const engine::CacheKey key = cache_key(key_of("gamma"));
  const auto stored_after_a_short_run = [&](const std::string& meanwhile) {
    {
      const Tuner tuner;
      for (int i = 0; i < 5; ++i) launch(tuner, key_of("gamma"));
      if (!meanwhile.empty()) engine::TuningCache(engine::cache_path()).store(key, meanwhile);
    }
    return engine::TuningCache(engine::cache_path()).find(key).value_or("");
  };
  EXPECT_EQ(stored_after_a_short_run("scratch"), "scratch");
  engine::TuningCache(engine::cache_path()).store(key, "no such placement");
  EXPECT_THAT(stored_after_a_short_run(""), testing::StartsWith("unfinished"));
}

TEST_F(Tuning, ACapturedLaunchIsNotTimedAndAvoidsWhatAReplayWouldGetWrong) {
  const auto two = [](std::string_view /*forced*/) {
    return std::vector<CheckedCandidate>{test::listed(0, "global"), test::listed(1, "by_value")};
  };
  const Tuner tuner;
  TuningKey captured = key_of("gamma");
  captured.captured = true;
  EXPECT_EQ(begin_trial(tuner, captured, two).kind, Trial::Kind::plain);
  for (int i = 0; i < 100; ++i) {
    const Trial trial = begin_trial(tuner, key_of("gamma"), two);
    if (timed(trial)) finish_trial(tuner, trial, trial.kernel == 1 ? 1 : 2);
  }
  EXPECT_EQ(begin_trial(tuner, captured, two).kernel, 0);
  EXPECT_EQ(begin_trial(tuner, key_of("gamma"), two).kernel, 1);
}

TEST_F(Tuning, ADamagedSearchStartsAfresh) {
  engine::TuningCache(engine::cache_path()).store(cache_key(key_of("gamma")), "unfinished 0 1e-9 99 1e-9");
  Tuner tuner;
  launch_until_settled(tuner, key_of("gamma"));
  EXPECT_EQ(tuner.chosen("gamma").value_or(TunedChoice{}).shape.team_size, 256);
}

TEST_F(Tuning, AHopelessPlacementNeverRuns) {
  TuningKey key = key_of("gamma");
  key.can_watch = true;
  const Tuner tuner;
  for (int i = 0; i < 100; ++i) ASSERT_NE(launch(tuner, key).kernel, 2);
  EXPECT_THAT(report_of(tuner), testing::ContainsRegex("constant +skipped: .* 30 serialised"));
}

TEST_F(Tuning, ReductionsCanBeLeftAlone) {
  TunerOptions options;
  options.tune_reductions = false;
  const Tuner tuner(options);
  TuningKey reduction = key_of("sum");
  reduction.combines = true;
  for (int i = 0; i < 10; ++i) EXPECT_EQ(launch(tuner, reduction).kernel, 0);
  EXPECT_TRUE(timed(launch(tuner, key_of("gamma"))));
}

TEST_F(Tuning, CostsUnderFiftyLaunchesAmongManyCloseCandidates) {
  const auto many = [](std::string_view /*forced*/) {
    std::vector<CheckedCandidate> candidates;
    candidates.reserve(14);
    for (int i = 0; i < 14; ++i) candidates.push_back(test::listed(i / 2, "scratch", {32 * (i + 1), 1}));
    return candidates;
  };
  const Tuner tuner;
  test::Noise noise(1, 0.03);
  double cost = 0;
  while (!tuner.settled("gamma")) {
    const Trial trial = begin_trial(tuner, key_of("gamma"), many);
    const double seconds = noise(trial.candidate == 9 ? 1 : 1.15);
    finish_trial(tuner, trial, seconds);
    cost += seconds;
  }
  EXPECT_LT(cost, 50);
  EXPECT_EQ(tuner.chosen("gamma").value_or(TunedChoice{}).shape.team_size, 320);
}

TEST_F(Tuning, AReportSaysWhenADroppedCandidateLooksFaster) {
  const Tuner tuner;
  for (int launches = 0; !tuner.settled("gamma"); ++launches) {
    const Trial trial = begin_trial(tuner, key_of("gamma"), four_candidates);
    finish_trial(tuner, trial, (trial.kernel == 2 ? 1.5 : 1) * (launches < 11 ? 1 : 3 + 0.01 * launches));
  }
  EXPECT_THAT(report_of(tuner), HasSubstr("launches got slower after others were dropped"));
}

TEST_F(Tuning, ThreadsShareOneTuner) {
  Tuner tuner;
  std::vector<std::thread> threads(4);
  for (std::size_t i = 0; i < threads.size(); ++i) {
    threads[i] = std::thread([&tuner, own = "thread " + std::to_string(i)] {
      for (int round = 0; round < 500; ++round) {
        launch(tuner, key_of("shared"));
        launch(tuner, key_of(own));
        std::this_thread::yield();
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
  for (const char* label : {"shared", "thread 0", "thread 3"}) {
    EXPECT_EQ(tuner.chosen(label).value_or(TunedChoice{}).shape.team_size, 256) << label;
  }
}

}  // namespace
}  // namespace perch::detail
