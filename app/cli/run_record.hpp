#pragma once

#include <mutex>
#include <string>
#include <utility>

#include <stdexcept>
#include "cli/destinations.hpp"

namespace perch::app {

/// The results of a run so far, and the reports that they go to. All but write_partial() is for the main thread.
class RunRecord {
 public:
  explicit RunRecord(ReportPaths reports) : reports_(std::move(reports)) {}

  const Results& results() const { return results_; }
  void add(const Machine& machine, const CaseResult& finished) {
    const std::lock_guard lock(mutex_);
    results_.machine = machine;
    results_.cases.push_back(finished);
  }

  /// Writes the reports of a run that has come to its end.
  void write() {
    write_reports(results_, reports_);
    const std::lock_guard lock(mutex_);
    written_ = true;
  }

  /// Writes those of one that ends early, and returns what went wrong, if anything. If no case is finished it writes
  /// nothing, since older reports are worth more.
  std::string write_partial() const {
    std::unique_lock lock(mutex_);
    if (written_ || results_.cases.empty()) return {};
    const Results partial{results_.machine, results_.cases, true};
    lock.unlock();
    try {
      write_reports(partial, reports_);
    } catch (const std::runtime_error& failure) {
      return failure.what();
    }
    return {};
  }

 private:
  ReportPaths reports_;
  mutable std::mutex mutex_;  ///< Never held while a file is written, which an interrupt may hold up for good.
  Results results_;
  bool written_ = false;
};

}  // namespace perch::app
