#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include <perch/core/shape.hpp>
#include <perch/placement/obstacle.hpp>

namespace perch {

/// Whether a launch can use a placement.
struct Support {
  enum class Status {
    ok,
    same_as,  ///< It runs, as the placement named in `same_as`.
    skipped   ///< A launch would throw Error, with `reason`.
  };
  Status status = Status::ok;
  std::string_view same_as = {};
  std::string reason = {};

  explicit operator bool() const { return status != Status::skipped; }
};

/// One way to launch a kernel. Lists of them come simplest first, and a placement's default shape before its others.
struct Candidate {
  int position = 0;  ///< Of the placement, in AllPlacements.
  std::string_view placement;
  TeamShape shape;
  Support support = {};
  bool replayable = true;  ///< A captured launch reads the table as it is at each replay.
};

namespace detail {

/// What the types of a launch say of one placement.
struct PlacementFacts {
  std::string_view name;
  std::string_view first_equal;  ///< The first placement in the list that gives the same machine code.
  bool compiled = false;
  bool has_shape = false;
  bool replayable = true;
};

Support support_from(const PlacementFacts& facts, const Obstacle& obstacle);

/// Every placement, with whether it can run, and after each that is distinct, the other team shapes that can.
std::vector<Candidate> candidates_from(const std::vector<PlacementFacts>& placements, int largest_team,
                                       const std::function<Obstacle(int position, const TeamShape&)>& check);

}  // namespace detail
}  // namespace perch
