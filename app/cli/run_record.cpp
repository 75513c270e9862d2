#include "cli/run_record.hpp"

#include <stdexcept>

#include "cli/destinations.hpp"

namespace perch::app {

void RunRecord::add(const Machine& machine, const CaseResult& finished) {
  const std::lock_guard lock(mutex_);
  results_.machine = machine;
  results_.cases.push_back(finished);
}

void RunRecord::write() {
  write_reports(results_, reports_);
  const std::lock_guard lock(mutex_);
  written_ = true;
}

std::string RunRecord::write_partial() const {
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

}  // namespace perch::app
