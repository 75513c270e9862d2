#pragma once

#include <chrono>
#include <filesystem>
#include <map>

namespace perch::engine {

/// Notices when other programs take the cores: times are then the scheduler's, however tight their intervals.
class ContentionWatch {
 public:
  /// `threads` has a folder for each thread, with Linux's `schedstat`. Without those, nothing is noticed.
  explicit ContentionWatch(std::filesystem::path threads = "/proc/self/task");

  /// The share of the time since construction for which one thread was ready but had no core; 0 if it is negligible.
  double lost_share() const;

 private:
  std::map<std::filesystem::path, double> seconds_waited() const;

  std::filesystem::path threads_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::map<std::filesystem::path, double> before_;
};

}  // namespace perch::engine
