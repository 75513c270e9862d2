#pragma once

// A launch under a Tuner: describes the problem, offers the candidates and times the trials.

#include <array>
#include <optional>
#include <string>
#include <typeinfo>
#include <vector>

#include <perch/launch/parallel.hpp>
#include <perch/tune/tuner.hpp>

namespace perch::detail {

/// A per-item table's rows follow the number of items, so they are left out.
template <class Table>
TableShape shape_of(const Table& table) {
  return {Table::per_item ? 1 : table.rows(), table.columns(), sizeof(typename Table::value_type)};
}

template <class Space>
const std::string& tuning_device(const Space& space) {
  static const std::string description = std::string(Space::name()) + ", " + DeviceTraits<Space>::name(space) + ", " +
                                         std::to_string(Space().concurrency()) + " threads, Kokkos " + kokkos_version();
  return description;
}

/// Calls `action` with the launch's TuningKey.
template <class Action, class Dispatch, class... Arguments>
void with_tuning_key(const Action& action, const Dispatch& dispatch, const Arguments&... arguments) {
  const std::array<TableShape, sizeof...(Arguments)> shapes{shape_of(arguments.table)...};
  TuningKey key{dispatch.label,
                typeid(void (*)(Dispatch, Arguments...)).name(),
                tuning_device(dispatch.policy.space()),
                build_description,
                shapes.data(),
                shapes.size(),
                dispatch.items()};
  if constexpr (has_tuning_facts<typename Dispatch::Kernel>) {
    const TuningFacts facts = dispatch.kernel.tuning_facts(key.items);
    key.items = facts.items;
    key.settings = facts.settings;
  }
  action(key);
}

template <>
struct Launcher<Tuner> : std::true_type {
  template <class Dispatch, class... Arguments>
  static void run(const Dispatch& dispatch, Tuner& tuner, const Arguments&... arguments) {
    const auto list = [&](std::string_view forced) {
      return runnable(list_candidates(dispatch, arguments...), forced.empty() ? forced : Choice(forced).name(),
                      dispatch.label);
    };
    const auto launch_once = [&](const TuningKey& key) {
      while (!attempt(dispatch, tuner, begin_trial(tuner, key, std::cref(list)), arguments...)) continue;
    };
    with_tuning_key(launch_once, dispatch, arguments...);
  }

 private:
  /// False if the launch was refused, and another candidate is left to try.
  template <class Dispatch, class... Arguments>
  static bool attempt(const Dispatch& dispatch, Tuner& tuner, const Trial& trial, const Arguments&... arguments) {
    std::optional<Region> region;
    std::optional<Stopwatch<typename Dispatch::Space>> stopwatch;
    if (trial.timed) {
      region.emplace("perch::Tuner::trial");
      stopwatch.emplace(dispatch.policy.space()).start();
    }
    try {
      run_placement(dispatch, trial.position, trial.shape, arguments...);
    } catch (const Refusal&) {
      if (reject_trial(tuner, trial)) return false;
      throw;
    }
    if (stopwatch) finish_trial(tuner, trial, stopwatch->stop());
    return true;
  }
};

}  // namespace perch::detail
