#include <gmock/gmock.h>

#include <thread>

#include <perch/core/error.hpp>
#include <perch/tune/tuner.hpp>

#include "environment.hpp"
#include "support.hpp"

namespace perch::detail {
namespace {

using testing::HasSubstr;

std::vector<Candidate> four_candidates(std::string_view forced) {
  if (forced == "scratch") return {{1, "scratch", {}}, {1, "scratch", {256, 4}}};
  if (!forced.empty()) throw Error("unknown placement");
  return {{0, "global", {}}, {1, "scratch", {}}, {1, "scratch", {256, 4}}, {2, "constant", {}}};
}

constexpr TableShape words{1, 256, 4};
constexpr TableShape fewer_words{1, 16, 4};

TuningKey key_of(std::string_view label, std::int64_t items = 1024) {
  return {label, "Kernel", "device", "build", &words, 1, items};
}

/// One launch, as parallel_for makes it. Scratch in teams of 256 is fastest.
Trial launch(Tuner& tuner, const TuningKey& key) {
  const Trial trial = begin_trial(tuner, key, four_candidates);
  const double per_item = trial.shape.team_size == 256 ? 1e-9 : trial.position == 2 ? 9e-9 : 1.1e-9;
  if (trial.timed) finish_trial(tuner, trial, per_item * static_cast<double>(key.items));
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
  EXPECT_TRUE(launch(tuner, key_of("gamma")).timed);
  EXPECT_FALSE(tuner.settled("gamma"));
  EXPECT_THAT(report_of(tuner), HasSubstr("still tuning"));
  for (int i = 0; i < 99; ++i) launch(tuner, key_of("gamma", 1024 + i * 337 % 1024));

  const TunedChoice choice = tuner.chosen("gamma").value_or(TunedChoice{});
  EXPECT_EQ(choice.placement, "scratch");
  EXPECT_EQ(choice.shape.team_size, 256);
  EXPECT_FALSE(begin_trial(tuner, key_of("gamma"), {}).timed) << "and it lists no candidates";
  EXPECT_THAT(report_of(tuner), HasSubstr("scratch team_size=256 items_per_thread=4, the fastest in"));
  EXPECT_THAT(report_of(tuner), HasSubstr("9.00x   1 sample, dropped"));
}

TEST_F(Tuning, LabelsTablesAndSizeClassesAreTunedApart) {
  Tuner tuner;
  launch_until_settled(tuner, key_of("gamma"));
  TuningKey reshaped = key_of("gamma");
  reshaped.tables = &fewer_words;
  TuningKey other_settings = key_of("gamma");
  other_settings.settings = {8, 0, 0};
  for (const TuningKey& key : {key_of("other"), key_of("gamma", 2048), key_of("gamma", 0), reshaped, other_settings}) {
    EXPECT_TRUE(launch(tuner, key).timed);
    EXPECT_FALSE(tuner.settled(key.label));
  }
  EXPECT_FALSE(launch(tuner, key_of("gamma", 2047)).timed);
  EXPECT_TRUE(tuner.settled("gamma"));
}

TEST_F(Tuning, ALaterRunStartsSettledUnlessTheCacheIsOff) {
  Tuner first;
  launch_until_settled(first, key_of("gamma"));
  Tuner second;
  const Trial trial = launch(second, key_of("gamma"));
  EXPECT_FALSE(trial.timed);
  EXPECT_EQ(trial.shape.team_size, 256);
  EXPECT_THAT(report_of(second), HasSubstr("from the cache"));

  const test::ScopedVariable off("PERCH_CACHE", "off");
  Tuner third;
  EXPECT_TRUE(launch(third, key_of("gamma")).timed);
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
  Tuner tuner;
  int rejected = 0;
  while (reject_trial(tuner, begin_trial(tuner, key_of("gamma"), four_candidates))) ++rejected;
  EXPECT_EQ(rejected, 3);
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
  EXPECT_TRUE(launch(second, rebuilt).timed);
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
  EXPECT_EQ(trial.position, 1);
  EXPECT_FALSE(trial.timed);
  EXPECT_TRUE(reject_trial(tuner, trial));
  EXPECT_FALSE(reject_trial(tuner, launch(tuner, key_of("gamma"))));
  EXPECT_FALSE(std::filesystem::exists(folder / "tuning.txt"));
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
