// The preset sanitize-threads runs this under ThreadSanitizer, which fails it for any access that no lock orders.

#include <gtest/gtest.h>

#include <array>
#include <sstream>
#include <string>
#include <thread>
#include <vector>

#include <perch/tune/tuner.hpp>

#include "environment.hpp"
#include "support.hpp"
#include "tune/candidates.hpp"

namespace perch::detail {
namespace {

/// One launch, for which the device refuses `texture`, and `scratch` is the fastest.
void launch_where_texture_is_refused(const Tuner& tuner, const std::string& label) {
  const auto candidates = [](std::string_view /*forced*/) {
    return std::vector{test::listed(0, "global"), test::listed(1, "scratch"), test::listed(2, "texture")};
  };
  const Trial trial = begin_trial(tuner, {label, "Kernel", "device", "build", 1024}, candidates);
  std::this_thread::yield();
  if (trial.kernel == 2) {
    EXPECT_TRUE(reject_trial(tuner, trial).has_value());
  } else if (trial.kind == Trial::Kind::timed) {
    finish_trial(tuner, trial, trial.kernel == 1 ? 1e-6 : 2e-6);
  }
}

TEST(Threads, LaunchAndAskAtOnceOnTunersThatShareACacheFile) {
  const test::TempDir folder;
  const test::ScopedVariable cache("PERCH_CACHE", (folder / "tuning.txt").string());
  const test::ScopedVariable unforced("PERCH_PLACEMENT", "");
  const std::array<Tuner, 2> tuners;
  const std::vector<std::string> labels{"a", "b", "c", "d", "e", "f"};

  std::vector<std::thread> threads(6);
  for (std::size_t i = 0; i < threads.size(); ++i) {
    threads[i] = std::thread([&labels, tuner = tuners[i % 2]] {
      for (const std::string& label : labels) {
        for (int launch = 0; launch < 1000 && !tuner.settled(label); ++launch) {
          launch_where_texture_is_refused(tuner, label);
          std::ostringstream report;
          tuner.report(report);
        }
      }
    });
  }
  for (std::thread& thread : threads) thread.join();

  for (const Tuner& tuner : tuners) {
    for (const std::string& label : labels)
      EXPECT_EQ(tuner.chosen(label).value_or(TunedChoice{}).placement, "scratch") << label;
  }
}

}  // namespace
}  // namespace perch::detail
