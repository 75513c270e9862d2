#pragma once

#include <mutex>
#include <stdexcept>
#include <string>
#include <utility>

#include "cli/destinations.hpp"

namespace perch::app {

/// Collects a run's results and writes its reports. Only write_partial() may be called from another thread.
class RunRecord {
 public:
  explicit RunRecord(ReportPaths reports) : reports_(std::move(reports)) {}

  const Results& results() const { return results_; }
  void add(const Machine& machine, const CaseResult& finished) {
    const std::lock_guard lock(mutex_);
    results_.machine = machine;
    results_.cases.push_back(finished);
  }

  /// Writes the reports of a complete run.
  void write() {
    write_reports(results_, reports_);
    const std::lock_guard lock(mutex_);
    written_ = true;
  }

  /// Writes the reports of a run that ends early, and returns the error message if that fails. If no case has finished,
  /// it writes nothing, so that older reports survive.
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
  mutable std::mutex mutex_;  ///< Not held while writing a file, which an interrupt can block forever.
  Results results_;
  bool written_ = false;
};

}  // namespace perch::app
