#include "run/experiment.hpp"

#include <algorithm>
#include <numeric>

namespace perch::app {
namespace {

/// The whole problem's access pattern, extrapolated from the first `reference_units` of each rank's chunk.
std::vector<AccessPattern> watch_table(const PlannedCase& planned, LoadedChunk& chunk, const Ranks& ranks) {
  const WorkLayout& layout = planned.problem.layout();
  const auto reader = std::find_if(planned.variants.begin(), planned.variants.end(), [](const PlannedVariant& variant) {
    return variant.description.status == Status::ok && variant.reads_table;
  });
  if (reader == planned.variants.end() || layout.units == 0) return {};
  constexpr std::int64_t two_warps = 64;
  const Span units = chunk.host().units;
  const Span part{units.first, std::min(units.count, std::max(layout.reference_units, two_warps))};
  chunk.reset_output();
  AccessPattern pattern = planned.adapter->watch(reader->description.options, chunk.queue(),
                                                 part_of(planned.problem, chunk.device(), part));

  // All ranks use the figures of rank 0, which always has units, so that they prune the same variants.
  const double scale = static_cast<double>(layout.units) / static_cast<double>(std::max<std::int64_t>(part.count, 1));
  const auto share = [&](auto&... figures) { ((figures = ranks.gather_values(figures).front()), ...); };
  pattern.lookups = static_cast<std::int64_t>(static_cast<double>(pattern.lookups) * scale);
  pattern.lookups_per_item = static_cast<double>(pattern.lookups) / static_cast<double>(layout.items);
  // Scale `entries_read` too if most lookups hit a new entry, or if each item has its own table.
  if (pattern.per_item ||
      2 * scale * static_cast<double>(pattern.entries_read) > static_cast<double>(pattern.lookups)) {
    pattern.entries_read =
        std::min(pattern.entries, static_cast<std::int64_t>(static_cast<double>(pattern.entries_read) * scale));
  }
  share(pattern.entries, pattern.entry_bytes, pattern.entries_read, pattern.lookups, pattern.lookups_per_item,
        pattern.entries_per_warp);
  pattern.per_item = ranks.max(pattern.per_item ? 1 : 0) > 0;
  return {pattern};
}

}  // namespace

CaseResult describe_case(const PlannedCase& planned) {
  const Case& deck_case = planned.deck_case;
  CaseResult result;
  result.name = deck_case.name;
  result.group = deck_case.group;
  result.workload = deck_case.workload->name();
  result.parameters = planned.problem.parameters();
  for (const auto& swept : deck_case.swept) {
    result.swept.push_back(swept.first);
    const auto known = std::find_if(result.parameters.begin(), result.parameters.end(),
                                    [&](const auto& parameter) { return parameter.first == swept.first; });
    if (known == result.parameters.end()) result.parameters.push_back(swept);
  }
  for (const auto& [key, setting] : deck_case.settings) {
    if (!setting.reading.empty()) result.notes.push_back("Read " + key + " from " + setting.reading + ".");
  }
  result.items = planned.problem.layout().items;
  result.item_name = planned.problem.layout().item_name;
  return result;
}

void add_findings(const PlannedCase& planned, const Ranks& ranks, bool passed, CaseResult& result) {
  if (const std::string note = planned.adapter->note(); !note.empty()) result.notes.push_back(note);
  if (const std::optional<double> own = planned.problem.energy(); own && passed) {
    const std::vector<double> shares = ranks.gather_values(*own);
    result.energy = std::accumulate(shares.begin(), shares.end(), 0.0);
  }
}

std::int64_t bytes_needed(const Problem& problem, std::int64_t table_bytes) {
  return footprint(problem, {0, problem.layout().units}).total() - problem.layout().unneeded_bytes + table_bytes;
}

double timed_bind(const PlannedCase& planned, const Candidate& variant, LoadedChunk& chunk, const Ranks& ranks,
                  Launch& launch) {
  constexpr double least_seconds = 2e-4;
  const auto bind = [&] { launch = planned.adapter->bind(variant, Purpose::compute, chunk.queue(), chunk.device()); };
  const double seconds = ranks.max(chunk.queue().time(bind, 1));
  return seconds < least_seconds ? 0 : seconds;
}

engine::Experiment bind_case(const PlannedCase& planned, LoadedChunk& chunk, RunContext& context) {
  const Problem& problem = planned.problem;
  const WorkLayout& layout = problem.layout();
  engine::Experiment experiment;
  experiment.description = describe_case(planned);
  experiment.description.access = watch_table(planned, chunk, context.ranks);
  for (const PlannedVariant& each : planned.variants) {
    const Candidate& options = each.description.options;
    engine::Variant& variant = experiment.variants.emplace_back(
        engine::Variant{each.description, {}, problem.arithmetic(options), each.reads_table});
    if (each.description.status == Status::ok)
      variant.description.setup_seconds = timed_bind(planned, options, chunk, context.ranks, variant.launch);
  }

  std::int64_t table_bytes = layout.table_bytes;
  for (const AccessPattern& pattern : experiment.description.access)
    table_bytes = pattern.entries_read * pattern.entry_bytes;
  const Footprint share = footprint(problem, chunk.host().units);
  experiment.work = {bytes_needed(problem, table_bytes), (layout.in_place ? share.inputs : share.total()) + table_bytes,
                     layout.launches, layout.units == 0};
  experiment.measure = planned.deck_case.measure;
  experiment.prune = planned.automatic_placement;
  experiment.reset = [&chunk] { chunk.reset_output(); };
  experiment.slowest = [&context](double mine) { return context.ranks.max(mine); };
  experiment.progress = [&context, name = planned.deck_case.name](const std::string& what, double fraction) {
    context.progress(name + ": " + what, fraction);
  };
  return experiment;
}

}  // namespace perch::app
