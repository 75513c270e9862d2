// The commands that read result files.

#include <perch/engine/report/compare.hpp>
#include <perch/engine/report/files.hpp>
#include <perch/engine/report/text.hpp>

#include "cli/commands.hpp"
#include "cli/destinations.hpp"

namespace perch::app {

void compare_command(const Invocation& call) {
  const Results before = engine::read_results(call.arguments.old_result);
  const Results after = engine::read_results(call.arguments.result);
  const engine::Comparison comparison = compare(before, after, call.arguments.threshold);
  for (const auto& warning : comparison.warnings) call.console.message("warning: " + warning);
  call.console.print(comparison.text);
  if (comparison.regression) {
    throw Failure(ExitCode::wrong_result, call.arguments.result + ": a regression from " + call.arguments.old_result);
  }
  if (comparison.inconclusive) {
    throw Failure(ExitCode::wrong_result, call.arguments.result + ": cannot tell whether it is a regression from " +
                                              call.arguments.old_result + "; time both on a quiet machine");
  }
}

void report_command(const Invocation& call) {
  if (call.ranks.rank() != 0) return;
  const Results results = engine::read_results(call.arguments.result);
  const ReportPaths& reports = call.arguments.reports;
  if (reports.csv.empty() && reports.html.empty()) call.console.print(results_text(results));
  check_destinations(call.arguments.result, reports);
  write_reports(results, reports);
}

}  // namespace perch::app
