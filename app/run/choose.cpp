#include "run/choose.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include <perch/tune/environment.hpp>
#include <perch/tune/statistics.hpp>

#include "run/measure.hpp"

namespace perch::app {
namespace {

using Candidates = std::vector<PlannedVariant>;

constexpr double once_tuning_seconds = 0.25;

std::string cache_entry(const Options& options) {
  std::string text;
  for (const auto& [axis, value] : options) text += fmt::format("{}{}={}", text.empty() ? "" : " ", axis, value);
  return text;
}

/// Small numbers are orders and table sizes, where every step matters; large ones are sizes, where only the class does.
std::string parameter_class(const Scalar& value) {
  constexpr std::int64_t largest_exact = 1024;
  if (const auto* number = std::get_if<std::int64_t>(&value)) {
    return std::to_string(*number > largest_exact ? detail::size_class(*number) : *number);
  }
  return std::visit([](const auto& other) { return fmt::format("{}", other); }, value);
}

/// A choice holds for the candidates it was made among, so they are part of the key, axis by axis.
detail::CacheKey choice_key(const Case& deck_case, const Problem& problem, const Candidates& candidates,
                            std::int64_t measured_units, const Machine& machine) {
  std::string text = deck_case.workload->name() + ";";
  for (const auto& [name, value] : problem.parameters()) text += fmt::format(" {}={}", name, parameter_class(value));
  text += fmt::format("; units {}{};", detail::size_class(measured_units), deck_case.measure.cold ? " cold" : "");
  for (const auto& axis : candidates.front().options) {
    std::vector<std::string> seen;
    for (const PlannedVariant& candidate : candidates) {
      const std::string value = option(candidate.options, axis.first);
      if (std::find(seen.begin(), seen.end(), value) != seen.end()) continue;
      text += (seen.empty() ? " " + axis.first + "=" : "|") + value;
      seen.push_back(value);
    }
  }
  return {
      text,
      fmt::format("{}; {}; {} threads; Kokkos {}", machine.backend, machine.device, machine.threads, machine.kokkos),
      fmt::format("Perch {}; {}", machine.perch, machine.build)};
}

std::size_t race_on(LoadedChunk& chunk, Adapter& adapter, const Candidates& candidates, const Ranks& ranks,
                    const MeasureSettings& settings) {
  if (candidates.size() == 1) return 0;
  std::vector<Launch> launches;
  launches.reserve(candidates.size());
  for (const PlannedVariant& candidate : candidates) {
    launches.push_back(adapter.bind(candidate.options, Purpose::compute, chunk.queue(), chunk.host(), chunk.device()));
  }
  chunk.reset_output();
  return race(chunk.queue(), ranks, launches, settings);
}

/// Enough units to leave the caches and fill the device, but few enough to be quick. The same on every rank.
std::int64_t tuning_units(const Problem& problem, const RunContext& context) {
  const bool host = context.device.is_host();
  const std::int64_t wanted_bytes = std::int64_t{host ? 32 : 128} << 20;
  const std::int64_t bytes = std::min({wanted_bytes, host_allowance(context) / 2, device_allowance(context) / 2});
  const std::int64_t speed_over_reference = host ? 1 : 256;
  std::int64_t units = problem.layout().units;
  while (units > 0 && (units / speed_over_reference > problem.layout().reference_units ||
                       footprint(problem, {0, units}).total() > bytes)) {
    units /= 2;
  }
  return static_cast<std::int64_t>(-context.ranks.max(-static_cast<double>(units)));
}

}  // namespace

Options choose_variant(const Case& deck_case, const Problem& problem, Adapter& adapter, RunContext& context) {
  const Candidates candidates = distinct_variants(plan_variants(deck_case, adapter, true));
  if (candidates.size() == 1) return candidates.front().options;
  std::vector<std::string> entries(candidates.size());
  std::transform(candidates.begin(), candidates.end(), entries.begin(),
                 [](const PlannedVariant& candidate) { return cache_entry(candidate.options); });

  // A choice made on the whole problem comes first, then one made on a slice.
  const std::int64_t units = tuning_units(problem, context);
  const auto key = [&](std::int64_t size) { return choice_key(deck_case, problem, candidates, size, context.machine); };
  detail::TuningCache cache(context.ranks.rank() == 0 ? detail::cache_path() : "");
  std::optional<int> stored = cache.find(key(problem.layout().units), entries);
  if (!stored) stored = cache.find(key(units), entries);
  if (const std::int64_t found = context.ranks.broadcast(std::int64_t{stored.value_or(-1)}); found >= 0) {
    return candidates[found].options;
  }
  if (units == 0) return candidates.front().options;

  context.progress(deck_case.name + ": tuning", 0);
  LoadedChunk chunk(problem, {0, units}, context);
  MeasureSettings settings = deck_case.measure;
  settings.budget = std::min(settings.budget, once_tuning_seconds);
  const std::size_t winner = race_on(chunk, adapter, candidates, context.ranks, settings);
  cache.store(key(units), entries[winner]);
  return candidates[winner].options;
}

ResolvedPlan resolve_auto(const Case& deck_case, const Problem& problem, Adapter& adapter, LoadedChunk& chunk,
                          const std::vector<PlannedVariant>& plan, RunContext& context) {
  if (!plan.front().automatic) return {plan, {}};
  std::vector<Candidates> groups;
  for (const PlannedVariant& variant : plan) {
    const auto group = std::find_if(groups.begin(), groups.end(),
                                    [&](const Candidates& members) { return members.front().fixed == variant.fixed; });
    (group != groups.end() ? *group : groups.emplace_back()).push_back(variant);
  }

  ResolvedPlan resolved;
  std::map<std::vector<Options>, std::size_t> winners;  // Groups that amount to the same kernels race once.
  for (const Candidates& group : groups) {
    context.progress(deck_case.name + ": tuning",
                     static_cast<double>(resolved.variants.size()) / static_cast<double>(groups.size()));
    const Candidates candidates = distinct_variants(link_duplicates(group, adapter));
    if (candidates.empty()) {
      resolved.variants.push_back(group.front());  // Reported as skipped.
      continue;
    }
    std::vector<Options> forms(candidates.size());
    std::transform(candidates.begin(), candidates.end(), forms.begin(), [](const PlannedVariant& candidate) {
      return candidate.support.canonical.empty() ? candidate.options : candidate.support.canonical;
    });
    const auto [entry, is_new] = winners.emplace(std::move(forms), 0);
    if (is_new) entry->second = race_on(chunk, adapter, candidates, context.ranks, deck_case.measure);

    const PlannedVariant& winner = resolved.variants.emplace_back(candidates[entry->second]);
    if (candidates.size() == 1) continue;
    resolved.choices.push_back({winner.name,
                                choice_key(deck_case, problem, candidates, problem.layout().units, context.machine),
                                cache_entry(winner.options)});
  }
  resolved.variants = link_duplicates(std::move(resolved.variants), adapter);
  return resolved;
}

void remember_choices(const std::vector<AutoChoice>& choices, const CaseResult& result, const Ranks& ranks) {
  if (ranks.rank() != 0) return;
  detail::TuningCache cache(detail::cache_path());
  for (const AutoChoice& choice : choices) {
    for (const VariantResult& variant : result.variants) {
      if (variant.name == choice.variant && variant.status == Status::ok) cache.store(choice.key, choice.entry);
    }
  }
}

}  // namespace perch::app
