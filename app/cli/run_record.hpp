#pragma once

#include <mutex>
#include <string>
#include <utility>

#include "cli/arguments.hpp"
#include "model/result.hpp"

namespace perch::app {

/// The results of a run so far, and the reports that they go to. All but write_partial() is for the main thread.
class RunRecord {
 public:
  explicit RunRecord(ReportPaths reports) : reports_(std::move(reports)) {}

  const Results& results() const { return results_; }
  void add(const Machine& machine, const CaseResult& finished);

  /// Writes the reports of a run that has come to its end.
  void write();

  /// Writes those of one that ends early, and returns what went wrong, if anything. If no case is finished it writes
  /// nothing, since older reports are worth more.
  std::string write_partial() const;

 private:
  ReportPaths reports_;
  mutable std::mutex mutex_;  ///< Never held while a file is written, which an interrupt may hold up for good.
  Results results_;
  bool written_ = false;
};

}  // namespace perch::app
