#pragma once

// A launch under a Tuner: describes the problem, offers the candidates and times the trials.

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <typeinfo>
#include <vector>

#include <perch/launch/parallel.hpp>
#include <perch/tune/tuner.hpp>

namespace perch::detail {

template <class Dispatch, class... Arguments>
std::vector<Candidate> list_candidates(const Dispatch& dispatch, std::string_view forced,
                                       const Arguments&... arguments) {
  const int only = forced.empty() ? -1 : Internals::of(Choice(forced));
  std::vector<Candidate> candidates;
  std::vector<std::string_view> seen;
  std::string reasons;
  const auto offer = [&](int index, const TeamShape& shape) {
    candidates.push_back(Candidate{index, std::string(AllPlacements::info[index].name), shape});
  };
  int next = 0;
  AllPlacements::for_each([&](auto tag) {
    using Planned = Plan<Dispatch, decltype(tag), Arguments...>;
    const int index = next++;
    if (only >= 0 && index != only) return;
    const Support support = support_of(dispatch, index, TeamShape(), arguments...);
    if (!support) {
      if (Planned::compiled || only >= 0) reasons += "\n  " + std::string(tag.name) + ": " + support.reason;
      return;
    }
    if (std::find(seen.begin(), seen.end(), Planned::first_equal()) != seen.end()) return;
    seen.push_back(Planned::first_equal());
    offer(index, TeamShape());
    for (const TeamShape& shape : Fitted<typename Dispatch::Space>::other_shapes) {
      if (Planned::has_shape() && support_of(dispatch, index, shape, arguments...)) offer(index, shape);
    }
  });
  if (candidates.empty()) throw Error("\"" + dispatch.label + "\" has no placement that it can use:" + reasons);
  return candidates;
}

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

template <class Dispatch, class... Arguments>
void run_tuned(const Dispatch& dispatch, Tuner& tuner, const Arguments&... arguments) {
  const auto& space = dispatch.policy.space();
  const std::array<TableShape, sizeof...(Arguments)> shapes{shape_of(arguments.table)...};
  TuningKey key{dispatch.label,       typeid(void (*)(Dispatch, Arguments...)).name(),
                tuning_device(space), build_description,
                shapes.data(),        shapes.size(),
                dispatch.items()};
  if constexpr (has_tuning_facts<typename Dispatch::Kernel>) {
    const TuningFacts facts = dispatch.kernel.tuning_facts(key.items);
    key.items = facts.items;
    key.settings = facts.settings;
  }
  const auto list = [&](std::string_view forced) { return list_candidates(dispatch, forced, arguments...); };
  for (;;) {
    const Trial trial = begin_trial(tuner, key, std::cref(list));
    std::optional<Region> region;
    std::optional<Stopwatch<typename Dispatch::Space>> stopwatch;
    if (trial.timed) {
      region.emplace("perch::Tuner::trial");
      stopwatch.emplace(space).start();
    }
    try {
      run_placement(dispatch, trial.id, trial.shape, arguments...);
    } catch (const Refusal&) {
      if (reject_trial(tuner, trial)) continue;
      throw;
    } catch (const std::runtime_error&) {
      // A GPU kernel cannot throw, so Kokkos refused the launch: most likely too many registers for this team size.
      if (!is_host<typename Dispatch::Space> && reject_trial(tuner, trial)) continue;
      throw;
    }
    if (stopwatch) finish_trial(tuner, trial, stopwatch->stop());
    return;
  }
}

}  // namespace perch::detail
