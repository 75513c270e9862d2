#include <perch/engine/report/text.hpp>

#include <perch/engine/report/columns.hpp>
#include <perch/engine/report/format.hpp>
#include <perch/engine/report/summary.hpp>

namespace perch::engine {
namespace {

TextRow time_cells(const std::string& label, const Timing& seconds) {
  return {label, duration_text(seconds.median), interval_text(seconds)};
}

std::string ranking_text(const CaseResult& result) {
  const std::vector<Ranked> order = ranked(result);
  if (order.empty()) return {};
  const bool has_bytes = order.front().variant->bytes > 0;
  const bool has_registers = result.find([](const VariantResult& variant) { return variant.registers > 0; }) != nullptr;
  std::vector<TextRow> rows{{"  variant", "time", "95% interval"}};
  const auto add_cells = [&](const std::string& per, const std::string& rate, const std::string& share,
                             const std::string& error, const TextRow& resources) {
    TextRow& row = rows.back();
    if (!has_registers) row.push_back(per);  // All the columns together would not fit the page.
    if (has_bytes && !has_registers) row.push_back(rate);
    if (has_bytes) row.push_back(share);
    row.push_back(error);
    if (has_registers) row.insert(row.end(), resources.begin(), resources.end());
  };
  add_cells("per " + item_label(result), "GB/s", "of copy", "error", {"registers", "local", "occupancy"});
  for (const auto& [variant, seconds] : order) {
    const Standing place = standing(result, *variant);
    const char* mark = place == Standing::best ? "* " : place == Standing::tied ? "= " : "  ";
    rows.push_back(time_cells(mark + variant->name, seconds));
    add_cells(duration_text(per_item(result, seconds.median)), figure_text(gigabytes_per_second(*variant, seconds)),
              variant->copy_fraction > 0 ? percent_text(variant->copy_fraction) : "-", error_text(variant->error),
              variant->registers > 0 ? TextRow{std::to_string(variant->registers), size_text(variant->local_bytes),
                                               percent_text(variant->occupancy)}
                                     : TextRow{});
  }
  if (result.twin_seconds && result.twin_seconds->median > 0) {
    rows.push_back(time_cells("  (no-lookup twin)", *result.twin_seconds));
    add_cells(duration_text(per_item(result, result.twin_seconds->median)), "", "", "", {});
  }
  const VariantResult* best = result.named(result.best);
  if (best == nullptr) return table_text(rows);
  if (standing(result, *best) != Standing::best) return table_text(rows) + wrapped("= tied", 2);
  return table_text(rows) + wrapped(result.ties.empty() ? "* recommended" : "* recommended, = tied with it", 2);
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

}  // namespace perch::engine
