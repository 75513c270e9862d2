#pragma once

#include <chrono>
#include <filesystem>
#include <map>

namespace perch::engine {

/// Detects other programs competing for the cores, which distorts timings even if their intervals are tight.
class ContentionWatch {
 public:
  /// `threads` has a folder with Linux's `schedstat` for each thread. Without those files, nothing is detected.
  explicit ContentionWatch(std::filesystem::path threads = "/proc/self/task");

  /// The largest fraction of the time since construction that any thread waited for a core; 0 if it is negligible.
  double lost_share() const;

 private:
  std::map<std::filesystem::path, double> seconds_waited() const;

  std::filesystem::path threads_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::map<std::filesystem::path, double> before_;
};

}  // namespace perch::engine
