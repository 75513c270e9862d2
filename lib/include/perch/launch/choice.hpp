#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <perch/core/candidate.hpp>
#include <perch/core/error.hpp>
#include <perch/core/internals.hpp>
#include <perch/engine/names.hpp>
#include <perch/placement/list.hpp>

namespace perch {

/// A placement named at run time. The name is looked up once, here.
class Choice {
 public:
  /// Ignores letter case, hyphens and underscores. Throws Error for an unknown name. With several tables, a positive
  /// `scratch_tables` lets only that many, the smallest, into scratch.
  explicit Choice(std::string_view name, TeamShape shape = {}, int scratch_tables = 0)
      : settings_{shape, scratch_tables} {
    for (const PlacementInfo& known : AllPlacements::info) {
      if (engine::same_name(name, known.name) || (!name.empty() && engine::same_name(name, known.alias))) return;
      ++index_;
    }
    std::vector<std::string> names;
    names.reserve(AllPlacements::info.size());
    for (const PlacementInfo& known : AllPlacements::info) names.emplace_back(known.name);
    throw Error(engine::unknown_name("placement", name, names));
  }

  explicit Choice(const Candidate& candidate) : Choice(candidate.placement().name) { settings_ = candidate.settings(); }

  /// The same choice with this layout for each tabulated function that has it. The others keep their own.
  Choice with(ValueLayout layout) const { return with({layout, search()}); }
  Choice with(KnotSearch search) const { return with({layout(), search}); }

  std::string_view name() const { return AllPlacements::info[index_].name; }
  TeamShape shape() const { return settings_.shape; }
  int scratch_tables() const { return settings_.scratch_tables; }
  ValueLayout layout() const { return settings_.storage.layout; }
  KnotSearch search() const { return settings_.storage.search; }
  const detail::LaunchSettings& settings() const { return settings_; }

 private:
  friend detail::Internals;

  /// The position in AllPlacements.
  int internals() const { return index_; }

  Choice with(detail::Storage storage) const {
    Choice changed = *this;
    changed.settings_.storage = storage;
    return changed;
  }

  int index_ = 0;
  detail::LaunchSettings settings_;
};

}  // namespace perch
