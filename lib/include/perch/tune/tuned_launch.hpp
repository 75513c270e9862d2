#pragma once

// A launch under a Tuner: describes the problem, offers the candidates and times the trials.

#include <functional>
#include <string>
#include <typeinfo>

#include <perch/backend/device.hpp>
#include <perch/launch/traits.hpp>
#include <perch/launch/where.hpp>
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
    // A per-item table's row count varies with the number of items, so the key omits it.
    key.tables[i] = {table.per_item ? 1 : table.rows, table.columns, table.value_bytes};
  }
  key.settings = dispatch.settings();
  key.combines = launch.traits.combines;
  key.can_watch = can_watch<Launch>();
  if constexpr (has_tuning_facts<typename Launch::Dispatch::Kernel>) {
    const TuningFacts facts = dispatch.kernel.tuning_facts(key.items);
    key.items = facts.items;
    key.settings = facts.settings;
  }
  return key;
}

/// Runs a launch in a profiling region, and returns its seconds.
template <class Space>
PERCH_COLD double timed_launch(const Space& space, const std::string& region, const std::function<void()>& launch) {
  const Region any_trial("perch::Tuner::trial");
  const Region this_trial(region);
  Stopwatch<Space> stopwatch(space);
  stopwatch.start();
  launch();
  return stopwatch.stop();
}

template <>
struct Launcher<const Tuner> : std::true_type {
  template <class Launch>
  static void run(const Launch& launch, const Tuner& tuner) {
    Instruments instruments{is_captured<Launch>, time<Launch>};
    if constexpr (can_watch<Launch>()) instruments.watch = watch<Launch>;
    TuningKey key = tuning_key(launch);
    run_tuned(tuner, key, launch, Launch::kernels(), instruments);
  }

 private:
  template <class Launch>
  static bool is_captured(const AnyLaunch& launch) {
    return DeviceTraits<typename Launch::Space>::is_captured(
        static_cast<const Launch&>(launch).dispatch.policy.space());
  }

  template <class Launch>
  static double time(const AnyLaunch& launch, const std::string& region, const std::function<void()>& run) {
    return timed_launch(static_cast<const Launch&>(launch).dispatch.policy.space(), region, run);
  }

  template <class Launch>
  static Watched watch(const AnyLaunch& launch) {
    return sampled_watch(static_cast<const Launch&>(launch));
  }
};

template <>
struct Launcher<Tuner> : Launcher<const Tuner> {};

}  // namespace perch::detail
