#include "report/text.hpp"

#include "report/columns.hpp"
#include "report/format.hpp"
#include "report/summary.hpp"

namespace perch::app {
namespace {

TextRow time_cells(const CaseResult& result, const std::string& label, const Timing& seconds) {
  return {label, duration_text(seconds.median), interval_text(seconds),
          duration_text(per_item(result, seconds.median))};
}

std::string ranking_text(const CaseResult& result) {
  const std::vector<Ranked> order = ranked(result);
  if (order.empty()) return {};
  std::vector<TextRow> rows{
      {"  variant", "time", "95% interval", "per " + item_label(result), "GB/s", "of copy", "error"}};
  for (const auto& [variant, seconds] : order) {
    const Standing place = standing(result, *variant);
    const char* mark = place == Standing::best ? "* " : place == Standing::tied ? "= " : "  ";
    TextRow& row = rows.emplace_back(time_cells(result, mark + variant->name, seconds));
    row.push_back(figure_text(gigabytes_per_second(*variant, seconds)));
    row.push_back(variant->copy_fraction > 0 ? percent_text(variant->copy_fraction) : "-");
    row.push_back(error_text(variant->error));
  }
  if (result.twin_seconds && result.twin_seconds->median > 0) {
    rows.push_back(time_cells(result, "  (no-lookup twin)", *result.twin_seconds));
  }
  const char* key = result.ties.empty() ? "* recommended" : "* recommended, = tied with it";
  return table_text(rows) + (result.best.empty() ? "" : wrapped(key, 2));
}

}  // namespace

std::string machine_text(const Machine& machine) {
  std::vector<std::string> measured;
  for (const auto& [name, value] : ceilings(machine)) measured.push_back(joined({name, value}, " "));
  return wrapped(machine_name(machine)) + wrapped(versions_text(machine)) +
         (measured.empty() ? "" : wrapped("Ceilings: " + joined(measured), 0, 2));
}

std::string case_text(const CaseResult& result) {
  const std::string parameters = parameters_text(result.parameters);
  std::string text = wrapped("== " + result.name, 0, 3);
  text += wrapped(result.workload + (parameters.empty() ? "" : ": " + parameters), 3);
  text += ranking_text(result);
  for (const auto& note : case_notes(result)) text += wrapped(note, 2, 2);
  return text + (result.verdict.empty() ? "" : "\n" + wrapped(result.verdict, 2));
}

std::string results_text(const Results& results) {
  std::string text = machine_text(results.machine);
  for (const auto& result : results.cases) text += "\n" + case_text(result);
  if (results.interrupted) text += "\nThe run was interrupted: only the cases above were finished.\n";
  return text;
}

}  // namespace perch::app
