// Threads with a tuner each stand for the processes of a job.
#include <gmock/gmock.h>

#include <condition_variable>
#include <mutex>
#include <thread>

#include <perch/tune/tuner.hpp>

#include "environment.hpp"
#include "support.hpp"
#include "tune/candidates.hpp"

namespace perch::detail {
namespace {

/// An all-reduce of two. Calls that do not pair up fail the test.
class Meeting {
 public:
  void largest(double* values, int count) {
    std::unique_lock<std::mutex> lock(mutex_);
    if (waiting_ == nullptr) {
      waiting_ = values;
      count_ = count;
      ASSERT_TRUE(met_.wait_for(lock, std::chrono::seconds(20), [&] { return waiting_ != values; }));
      return;
    }
    ASSERT_EQ(count, count_);
    for (int i = 0; i < count; ++i) values[i] = waiting_[i] = std::max(values[i], waiting_[i]);
    waiting_ = nullptr;
    met_.notify_all();
  }

 private:
  std::mutex mutex_;
  std::condition_variable met_;
  double* waiting_ = nullptr;
  int count_ = 0;
};

/// Each finds another candidate fastest, and the second cannot launch `texture`. Returns the choice.
std::string tune_as(int rank, int launches, Meeting& meeting, const test::TempDir& folder) {
  const auto four = [](std::string_view /*forced*/) {
    return std::vector<CheckedCandidate>{test::listed(0, "global"), test::listed(1, "scratch"),
                                         test::listed(2, "constant"), test::listed(3, "texture")};
  };
  const double seconds[2][4] = {{1, 2, 9, 1}, {9, 2, 1, 1}};
  TunerOptions options;
  options.cache_file = folder / std::to_string(rank);
  options.owns_cache = rank == 0;
  options.agree = [&](double* values, int count) { meeting.largest(values, count); };
  const Tuner tuner(options);
  for (int i = 0; i < launches; ++i) {
    const Trial trial = begin_trial(tuner, {"step", "Kernel", "device", "build", rank == 0 ? 1000 : 10 * i}, four);
    if (rank == 1 && trial.kernel == 3) {
      EXPECT_EQ(reject_trial(tuner, trial).value_or(trial).kind, Trial::Kind::plain);
    } else if (trial.kind == Trial::Kind::timed) {
      finish_trial(tuner, trial, seconds[rank][trial.kernel]);
    }
  }
  return tuner.chosen("step").value_or(TunedChoice{}).placement;
}

TEST(Agreement, ProcessesChooseWhatSuitsTheSlowestAndOneKeepsTheCache) {
  const test::TempDir folder;
  const test::ScopedVariable cache("PERCH_CACHE", "");
  const auto job = [&](int launches) {
    Meeting meeting;
    std::vector<std::string> choices(2);
    std::thread other([&] { choices[1] = tune_as(1, launches, meeting, folder); });
    choices[0] = tune_as(0, launches, meeting, folder);
    other.join();
    return choices;
  };
  EXPECT_THAT(job(4), testing::Each(""));
  EXPECT_THAT(job(60), testing::Each("scratch"));
  EXPECT_THAT(job(1), testing::Each("scratch")) << "from the first one's cache";
  EXPECT_FALSE(std::filesystem::exists(folder / "1"));
}

TEST(Agreement, EachSizeClassOfTheLargestShareIsTunedApart) {
  Meeting meeting;
  // The second process has few items throughout. `global` is the faster for a small job, and `scratch` for a large one.
  const auto tune = [&](int rank, std::vector<int>& last_positions) {
    TunerOptions options;
    options.use_cache = false;
    options.agree = [&](double* values, int count) { meeting.largest(values, count); };
    const Tuner tuner(options);
    const auto two = [](std::string_view /*forced*/) {
      return std::vector<CheckedCandidate>{test::listed(0, "global"), test::listed(1, "scratch")};
    };
    for (int i = 0; i < 200; ++i) {
      const int large = i % 2;
      const Trial trial =
          begin_trial(tuner, {"step", "Kernel", "device", "build", rank == 0 && large == 1 ? 1 << 20 : 100}, two);
      if (trial.kind == Trial::Kind::timed) finish_trial(tuner, trial, trial.kernel == large ? 1 : 2);
      last_positions[large] = trial.kernel;
    }
  };
  const test::ScopedVariable cache("PERCH_CACHE", "");
  std::vector<int> first(2), second(2);
  std::thread other([&] { tune(1, second); });
  tune(0, first);
  other.join();
  EXPECT_THAT(first, testing::ElementsAre(0, 1));
  EXPECT_EQ(second, first);
}

}  // namespace
}  // namespace perch::detail
