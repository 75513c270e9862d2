#include <perch/engine/report/files.hpp>

#include <fmt/format.h>

#include <perch/engine/report/summary.hpp>

#include "report/html/charts.hpp"
#include "report/html/style.hpp"

namespace perch::engine {
namespace {

/// A longer sweep gets one summary among the verdicts, and its cases start folded.
constexpr std::size_t most_open_cases = 6;

std::string header_html(const Results& results) {
  std::string html =
      fmt::format(R"(<header><div><p class="brand">PERCH</p><h1>{}</h1><p class="note">{}</p></div><dl>)",
                  escaped(machine_name(results.machine)), escaped(versions_text(results.machine)));
  for (const auto& [name, value] : ceilings(results.machine)) {
    html += fmt::format("<div><dt>{}</dt><dd>{}</dd></div>", name, value);
  }
  html += "</dl></header>\n";
  if (results.interrupted) html += R"(<p class="alert">The run was interrupted: only these cases were finished.</p>)";
  return html;
}

std::string alerts_html(const std::vector<NumberedCase>& cases) {
  std::string html;
  for (const auto& [result, number] : cases) {
    if (result->busy > 0)
      html += fmt::format(R"(<p class="alert">In {}, {}.</p>)", escaped(result->name), busy_text(*result));
    for (const auto& variant : result->variants) {
      if (variant.status != Status::failed) continue;
      html += fmt::format(R"(<p class="alert"><a href="#case-{}">Failed: {} in {}</a></p>)", number,
                          escaped(variant.name), escaped(result->name));
    }
  }
  return html;
}

std::string bottleneck_tag(Bottleneck bottleneck, const std::string& count = {}) {
  return bottleneck == Bottleneck::none
             ? ""
             : fmt::format(R"( <span class="tag">{}-bound{}</span>)", name_of(bottleneck), count);
}

std::string verdict_card(const NumberedCase& entry) {
  const CaseResult& result = *entry.result;
  const VariantResult* best = result.named(result.best);
  const bool has_winner = best != nullptr && standing(result, *best) == Standing::best;
  return fmt::format(
      R"(<article class="card"><h3><a href="#case-{}">{}</a></h3><p class="use">{}{}</p><p>{}</p>{}</article>)",
      entry.number, escaped(result.name), has_winner ? escaped(result.best) : "No winner",
      bottleneck_tag(result.bottleneck), escaped(result.verdict), alerts_html({entry}));
}

std::string sweep_card(const CaseGroup& group, std::size_t number) {
  const Legend legend(group);
  std::string wins;
  for (const auto& [name, count] : legend.wins()) {
    if (count == 0) break;
    wins += fmt::format("<li>{}<b>{}</b> wins {}</li>", legend.badge(name), escaped(name), count);
  }
  std::map<Bottleneck, int> bottlenecks;
  for (const auto& entry : group.cases) ++bottlenecks[entry.result->bottleneck];
  std::string tags;
  for (const auto& [name, count] : bottlenecks) tags += bottleneck_tag(name, fmt::format(" in {}", count));
  return fmt::format(R"(<article class="card"><h3><a href="#group-{}">{}</a> <small>{} cases over {}</small></h3>)"
                     R"(<ul class="wins">{}</ul><p>{}</p>{}</article>)",
                     number, escaped(group.name), group.cases.size(),
                     escaped(joined(group.cases.front().result->swept)), wins, tags, alerts_html(group.cases));
}

std::string case_html(const NumberedCase& entry, const Machine& machine, bool open) {
  const CaseResult& result = *entry.result;
  // The link's target lies inside the fold, so that following the link opens it.
  std::string html = fmt::format(
      R"(<details class="card"{}><summary>{} <small>{}</small></summary><p class="note" id="case-{}">{}: {}</p>)",
      open ? " open" : "", escaped(result.name), escaped(result.best), entry.number, escaped(result.workload),
      escaped(parameters_text(result.parameters)));
  if (!open) html += "<p>" + escaped(result.verdict) + "</p>";
  html += bars_html(result, machine);
  for (const auto& note : case_notes(result)) html += fmt::format(R"(<p class="note">{}</p>)", escaped(note));
  return html + "</details>\n";
}

std::string group_html(const CaseGroup& group, std::size_t number, const Machine& machine) {
  std::string html = fmt::format(R"(<section><h2 id="group-{}">{}</h2>)", number, escaped(group.name));
  const std::vector<SweepAxis> axes = numeric_axes(group);
  const Legend legend(group);
  if (axes.size() >= 2) html += map_html(group, axes[0], axes[1], legend);
  if (!axes.empty()) html += curves_html(group, axes, legend);
  for (const auto& entry : group.cases) html += case_html(entry, machine, group.cases.size() <= most_open_cases);
  return html + "</section>\n";
}

}  // namespace

std::string results_html(const Results& results) {
  std::string verdicts;
  std::string sections;
  std::size_t number = 0;
  for (const auto& group : case_groups(results)) {
    sections += group_html(group, ++number, results.machine);
    if (group.cases.size() > most_open_cases) {
      verdicts += sweep_card(group, number);
    } else {
      for (const auto& entry : group.cases) verdicts += verdict_card(entry);
    }
  }
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Perch on {}</title>
<style>{}</style>
</head>
<body>
{}<main>
<h2>Verdicts</h2>
<div class="verdicts">{}</div>
{}</main>
</body>
</html>
)",
                     escaped(results.machine.device), page_style, header_html(results),
                     results.cases.empty() ? "<p>No case was finished.</p>" : verdicts, sections);
}

}  // namespace perch::engine
