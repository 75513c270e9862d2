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
      : shape_(shape), scratch_tables_(scratch_tables) {
    for (const PlacementInfo& known : AllPlacements::info) {
      if (engine::same_name(name, known.name) || (!name.empty() && engine::same_name(name, known.alias))) return;
      ++index_;
    }
    std::vector<std::string> names;
    names.reserve(AllPlacements::info.size());
    for (const PlacementInfo& known : AllPlacements::info) names.emplace_back(known.name);
    throw Error(engine::unknown_name("placement", name, names));
  }

  explicit Choice(const Candidate& candidate)
      : Choice(candidate.placement().name, candidate.shape(), candidate.scratch_tables()) {}

  std::string_view name() const { return AllPlacements::info[index_].name; }
  TeamShape shape() const { return shape_; }
  int scratch_tables() const { return scratch_tables_; }

 private:
  friend detail::Internals;

  /// The position in AllPlacements.
  int internals() const { return index_; }

  int index_ = 0;
  TeamShape shape_;
  int scratch_tables_;
};

}  // namespace perch
