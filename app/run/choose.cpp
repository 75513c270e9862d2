#include "run/choose.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include <perch/engine/environment.hpp>
#include <perch/engine/report/format.hpp>

#include "run/budget.hpp"

namespace perch::app {
namespace {

constexpr MeasureSettings once_tuning{0.01, 0.25, 3, 25};

/// A parameter's text in the cache key. Small integers such as orders are exact; large ones round down to a power of
/// two.
std::string parameter_class(const Scalar& value) {
  constexpr std::int64_t largest_exact = 1024;
  const auto* number = std::get_if<std::int64_t>(&value);
  return engine::scalar_text(number != nullptr && *number > largest_exact ? engine::size_class(*number) : value);
}

/// A choice is valid only among the same candidates, so the key includes the values of their axes.
engine::CacheKey choice_key(const PlannedCase& planned, std::int64_t measured_units, const Machine& machine) {
  std::string kernel = planned.deck_case.measure.cold ? "cold" : "warm";
  for (const auto& [name, value] : planned.problem.parameters())
    kernel += fmt::format(" {}={}", name, parameter_class(value));
  std::set<std::string> values;
  for (const PlannedVariant& variant : planned.variants) {
    if (variant.description.status != Status::ok) continue;
    for (const auto& [axis, value] : variant.description.options.parameters) values.insert(axis + "=" + value.name());
  }
  return engine::cache_key(
      planned.deck_case.workload->name(), "", measured_units,
      kernel + " among " + engine::joined({values.begin(), values.end()}, " "),
      fmt::format("{}, {}, {} threads, Kokkos {}", machine.backend, machine.device, machine.threads, machine.kokkos),
      machine.build);
}

/// The index of the variant with the least set-up plus pass time; -1 if none was timed.
int cheapest(const CaseResult& result) {
  // Sampling prunes by pass time alone, so a pruned variant may be the cheapest once set-up is included.
  const bool passes_alone = result.find([](const VariantResult& each) { return each.setup_seconds > 0; }) == nullptr;
  std::vector<Timing> costs(result.variants.size());
  for (std::size_t i = 0; i < costs.size(); ++i) {
    const Timing time = result.variants[i].seconds.value_or(Timing{});
    if (passes_alone && result.variants[i].name == result.best) return static_cast<int>(i);
    const double extra = result.variants[i].setup_seconds;
    costs[i] = {time.median + extra, time.low + extra, time.high + extra, time.samples};
  }
  const std::vector<int> ties = engine::tied_for_fastest(costs);
  return ties.empty() ? -1 : ties.front();
}

/// The units to tune on: enough to exceed the caches and fill the device, but quick to run. Equal on all ranks.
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

int cheapest_on_slice(const PlannedCase& planned, std::int64_t units, RunContext& context) {
  LoadedChunk chunk(planned.problem, {0, units}, context);
  engine::Experiment experiment = bind_case(planned, chunk, context);
  // Binding again measures the set-up that every chunk pays. The remainder is paid once, so it is scaled by `share`.
  const double share =
      static_cast<double>(units * context.ranks.size()) / static_cast<double>(planned.problem.layout().units);
  for (std::size_t i = 0; i < planned.variants.size(); ++i) {
    engine::Variant& variant = experiment.variants[i];
    double& setup = variant.description.setup_seconds;
    const double again =
        setup > 0 ? timed_bind(planned, variant.description.options, chunk, context.ranks, variant.launch) : 0;
    setup = again + std::max(0.0, setup - again) * share;
  }
  MeasureSettings& settings = experiment.measure = once_tuning;
  settings.budget = std::min(settings.budget, planned.deck_case.measure.budget);
  settings.cold = planned.deck_case.measure.cold;
  const std::vector<Pass> passes = fit_to_budget(planned, experiment, chunk, context);
  return cheapest(run_experiment(experiment, chunk.queue(), context.machine));
}

}  // namespace

const VariantResult& choose_variant(const PlannedCase& planned, RunContext& context) {
  std::vector<const VariantResult*> candidates;
  std::vector<std::string> names;
  for (const PlannedVariant& variant : planned.variants) {
    if (variant.description.status == Status::ok)
      names.push_back(to_string(candidates.emplace_back(&variant.description)->options));
  }
  if (candidates.size() == 1) return *candidates.front();

  // Prefer a cached choice for the whole problem to one for a slice.
  const std::int64_t units = tuning_units(planned.problem, context);
  engine::TuningCache cache(context.ranks.rank() == 0 ? engine::cache_path() : "");
  std::optional<int> stored = cache.find(choice_key(planned, planned.problem.layout().units, context.machine), names);
  if (!stored) stored = cache.find(choice_key(planned, units, context.machine), names);
  if (const std::int64_t found = context.ranks.broadcast(std::int64_t{stored.value_or(-1)}); found >= 0)
    return *candidates[found];

  const int winner = units > 0 ? cheapest_on_slice(planned, units, context) : -1;
  if (winner < 0) return *candidates.front();
  cache.store(choice_key(planned, units, context.machine), to_string(planned.variants[winner].description.options));
  return planned.variants[winner].description;
}

void remember_choice(const PlannedCase& planned, const CaseResult& result, const RunContext& context) {
  const auto timed = std::count_if(result.variants.begin(), result.variants.end(),
                                   [](const VariantResult& variant) { return variant.seconds; });
  if (timed < 2 || result.first_failed() != nullptr || context.ranks.rank() != 0) return;
  engine::TuningCache(engine::cache_path())
      .store(choice_key(planned, planned.problem.layout().units, context.machine),
             to_string(result.variants[cheapest(result)].options));
}

void keep_only_choices(const PlannedCase& planned, CaseResult& result) {
  std::map<Candidate, std::vector<const VariantResult*>> candidates;
  for (std::size_t i = 0; i < planned.variants.size(); ++i)
    candidates[planned.variants[i].fixed].push_back(&result.variants[i]);
  std::set<std::string> kept;
  for (const auto& [fixed, members] : candidates) {
    std::vector<Timing> times;
    const VariantResult* choice = nullptr;
    for (const VariantResult* member : members) {
      const VariantResult* run = member->status == Status::same_as ? result.named(member->same_as) : member;
      times.push_back(run->seconds.value_or(Timing{}));
      if (choice == nullptr && run->name == result.best) choice = member;
      if (member->status == Status::failed) kept.insert(member->name);
    }
    const std::vector<int> ties = engine::tied_for_fastest(times);
    if (choice == nullptr) choice = members[ties.empty() ? 0 : ties.front()];
    kept.insert({choice->name, choice->same_as});
  }
  const auto erase_others = [&](auto& list, const auto& name_of) {
    list.erase(
        std::remove_if(list.begin(), list.end(), [&](const auto& entry) { return kept.count(name_of(entry)) == 0; }),
        list.end());
  };
  erase_others(result.ties, [](const std::string& name) { return name; });
  erase_others(result.variants, [](const VariantResult& variant) { return variant.name; });
}

}  // namespace perch::app
