#include <fmt/format.h>

#include <perch/engine/report/summary.hpp>

#include "report/html/charts.hpp"

namespace perch::engine {
namespace {

/// Cases that would leave the grid mostly empty get no map, since it could be huge. A sweep always fills its grid.
constexpr std::size_t most_cells_per_case = 16;

std::string map_cell(const NumberedCase& entry, const Legend& legend) {
  const CaseResult& result = *entry.result;
  for (const auto& [variant, seconds] : ranked(result)) {
    if (variant->name != result.best) continue;
    std::string detail =
        variant->copy_fraction > 0 ? percent_text(variant->copy_fraction) + " of copy" : duration_text(seconds.median);
    if (!result.ties.empty()) detail += fmt::format(", {} tied", result.ties.size());
    return fmt::format(R"(<td class="won {}"><a href="#case-{}" title="{}">{}<b>{}</b><small>{}</small></a></td>)",
                       legend.style(result.best), entry.number, escaped(result.verdict), legend.badge(result.best),
                       escaped(result.best), detail);
  }
  return fmt::format(R"(<td><a href="#case-{}"><small>no winner</small></a></td>)", entry.number);
}

}  // namespace

std::string map_html(const CaseGroup& group, const SweepAxis& rows, const SweepAxis& columns, const Legend& legend) {
  std::string html;
  for (const auto& facet : facets(group, {rows.name, columns.name})) {
    if (rows.values.size() * columns.values.size() > most_cells_per_case * facet.cases.size()) continue;
    std::map<std::pair<std::optional<double>, std::optional<double>>, NumberedCase> grid;
    for (const auto& entry : facet.cases) {
      grid[{swept_number(*entry.result, rows.name), swept_number(*entry.result, columns.name)}] = entry;
    }
    html += fmt::format(
        R"(<figure class="card"><figcaption>The winner by {0} and {1}{2}</figcaption>)"
        R"(<div class="scroll"><table class="map"><tr><td></td><th colspan="{3}">{1}</th></tr><tr><th>{0}</th>)",
        escaped(rows.name), escaped(columns.name), facet.name.empty() ? "" : ", at " + escaped(facet.name),
        columns.values.size());
    for (const double column : columns.values) html += fmt::format("<th>{}</th>", axis_label(column));
    html += "</tr>\n";
    for (const double row : rows.values) {
      html += fmt::format("<tr><th>{}</th>", axis_label(row));
      for (const double column : columns.values) {
        const auto cell = grid.find({row, column});
        html += cell == grid.end() ? "<td></td>" : map_cell(cell->second, legend);
      }
      html += "</tr>\n";
    }
    html += "</table></div></figure>\n";
  }
  return html;
}

}  // namespace perch::engine
