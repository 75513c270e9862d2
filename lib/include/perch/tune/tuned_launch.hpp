#pragma once

// A launch under a Tuner: describes the problem, offers the candidates and times the trials.

#include <optional>
#include <string>
#include <typeinfo>
#include <vector>

#include <perch/launch/watch.hpp>
#include <perch/tune/tuner.hpp>

namespace perch::detail {

template <class Space>
const std::string& tuning_device(const Space& space) {
  static const std::string description = std::string(Space::name()) + ", " + DeviceTraits<Space>::name(space) + ", " +
                                         std::to_string(Space().concurrency()) + " threads, Kokkos " + kokkos_version();
  return description;
}

/// Whether a watch could prune one of the launch's placements, as it can only on a CUDA GPU.
template <class Launch>
constexpr bool can_watch() {
  bool prunable = false;
  for (const PlacementInfo& placement : Launch::Listed::info) prunable = prunable || placement.prunable();
  return prunable && is_cuda<typename Launch::Space>;
}

template <class Launch>
TuningKey tuning_key(const Launch& launch) {
  const auto& dispatch = launch.dispatch;
  TuningKey key{launch.label, typeid(Launch).name(), tuning_device(dispatch.policy.space()), build_description,
                dispatch.items()};
  for (int i = 0; i < launch.table_count; ++i) {
    const TableRecord& table = *launch.tables[i];
    // A per-item table's rows follow the number of items, so they are left out.
    key.tables[i] = {table.per_item ? 1 : table.rows, table.columns, table.value_bytes};
  }
  key.settings = dispatch.settings();
  key.combines = launch.traits.combines;
  key.can_watch = can_watch<Launch>();
  key.captured = DeviceTraits<typename Launch::Space>::is_captured(dispatch.policy.space());
  if constexpr (has_tuning_facts<typename Launch::Dispatch::Kernel>) {
    const TuningFacts facts = dispatch.kernel.tuning_facts(key.items);
    key.items = facts.items;
    key.settings = facts.settings;
  }
  return key;
}

/// Runs a launch as the tuner says. If the device refuses that candidate, another runs in its place.
template <class Space>
PERCH_ONCE void run_tuned(const Space& space, const Tuner& tuner, const TuningKey& key, const AnyLaunch& launch,
                          const PlacedKernels& kernels, Watched (*sampled_watch)(const AnyLaunch&)) {
  const auto list = [&](std::string_view forced) {
    const std::vector<CheckedCandidate> all = list_candidates(launch, kernels);
    return forced.empty() ? all : runnable(all, Choice(forced).name(), launch.label);
  };
  for (Trial trial = begin_trial(tuner, key, std::cref(list));;) {
    try {
      const PlacedKernel& kernel = kernels[trial.kernel];
      if (trial.kind == Trial::Kind::plain) return plan_and_run(launch, kernel, trial.shape);
      if (trial.kind == Trial::Kind::watched) return finish_watch(tuner, trial, sampled_watch(launch).patterns);
      const Region any_trial("perch::Tuner::trial");
      const Region this_trial("perch::Tuner::trial::" + std::string(kernel.placement->name) +
                              (trial.shape.team_size > 0 ? "/" + to_string(trial.shape) : ""));
      Stopwatch<Space> stopwatch(space);
      stopwatch.start();
      plan_and_run(launch, kernel, trial.shape);
      return finish_trial(tuner, trial, stopwatch.stop());
    } catch (const UnsupportedLaunch&) {
      const std::optional<Trial> other = reject_trial(tuner, trial);
      if (!other) throw;
      trial = *other;
    }
  }
}

template <>
struct Launcher<const Tuner> : std::true_type {
  template <class Launch>
  static void run(const Launch& launch, const Tuner& tuner) {
    run_tuned(launch.dispatch.policy.space(), tuner, tuning_key(launch), launch, Launch::kernels(),
              sampled_watch<Launch>);
  }

 private:
  template <class Launch>
  static Watched sampled_watch([[maybe_unused]] const AnyLaunch& launch) {
    Watched watched;
    if constexpr (can_watch<Launch>()) watched = watch_launch(static_cast<const Launch&>(launch), {true});
    return watched;
  }
};

template <>
struct Launcher<Tuner> : Launcher<const Tuner> {};

}  // namespace perch::detail
