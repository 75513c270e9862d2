#pragma once

// A launch under a Tuner: describes the problem, offers the candidates and times the trials.

#include <array>
#include <optional>
#include <string>
#include <typeinfo>
#include <vector>

#include <perch/launch/watch.hpp>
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

/// Only a CUDA GPU has placements that an access pattern rules out.
template <class Dispatch, class Allowed = typename PlacementsOf<typename Dispatch::Kernel>::Type>
inline constexpr bool can_watch = is_cuda<typename Dispatch::Space>&&
    std::disjunction_v<std::bool_constant<Allowed::template contains<placement::Constant>>,
                       std::bool_constant<Allowed::template contains<placement::ByValue>>,
                       std::bool_constant<Allowed::template contains<placement::Private>>>;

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
  key.settings = dispatch.settings();
  key.combines = Dispatch::Pattern::combines;
  key.can_watch = can_watch<Dispatch>;
  key.captured = DeviceTraits<typename Dispatch::Space>::is_captured(dispatch.policy.space());
  if constexpr (has_tuning_facts<typename Dispatch::Kernel>) {
    const TuningFacts facts = dispatch.kernel.tuning_facts(key.items);
    key.items = facts.items;
    key.settings = facts.settings;
  }
  action(key);
}

template <>
struct Launcher<const Tuner> : std::true_type {
  template <class Dispatch, class... Arguments>
  static void run(const Dispatch& dispatch, const Tuner& tuner, const Arguments&... arguments) {
    const auto list = [&](std::string_view forced) {
      const std::vector<Candidate> all = list_candidates(dispatch, arguments...);
      return forced.empty() ? all : runnable(all, Choice(forced).name(), dispatch.label);
    };
    Trial trial;
    with_tuning_key([&](const TuningKey& key) { trial = begin_trial(tuner, key, std::cref(list)); }, dispatch,
                    arguments...);
    for (;;) {
      try {
        return attempt(dispatch, tuner, trial, arguments...);
      } catch (const UnsupportedLaunch&) {
        const std::optional<Trial> other = reject_trial(tuner, trial);
        if (!other) throw;
        trial = *other;
      }
    }
  }

 private:
  template <class Dispatch, class... Arguments>
  static void attempt(const Dispatch& dispatch, const Tuner& tuner, const Trial& trial, const Arguments&... arguments) {
    if (trial.kind == Trial::Kind::plain) return run_placement(dispatch, trial.position, trial.shape, arguments...);
    if constexpr (can_watch<Dispatch>) {
      if (trial.kind == Trial::Kind::watched)
        return finish_watch(tuner, trial, watch_launch(dispatch, {true}, arguments...).patterns);
    }
    const Region any_trial("perch::Tuner::trial");
    const Region this_trial("perch::Tuner::trial::" + std::string(AllPlacements::info[trial.position].name) +
                            (trial.shape.team_size > 0 ? "/" + to_string(trial.shape) : ""));
    Stopwatch<typename Dispatch::Space> stopwatch(dispatch.policy.space());
    stopwatch.start();
    run_placement(dispatch, trial.position, trial.shape, arguments...);
    finish_trial(tuner, trial, stopwatch.stop());
  }
};

template <>
struct Launcher<Tuner> : Launcher<const Tuner> {};

}  // namespace perch::detail
