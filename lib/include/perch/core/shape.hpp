#pragma once

#include <array>
#include <string>

namespace perch {

/// How a launch is divided into teams, for the placements that set a table up per team or per thread. Perch chooses any
/// field that is zero.
struct TeamShape {
  int team_size = 0;         ///< Threads in a team; on a GPU, a multiple of 32.
  int items_per_thread = 0;  ///< Work items over which a thread spreads the cost of setting the table up.
};

/// The shapes that tuners, studies and decks try after the default.
inline constexpr std::array<TeamShape, 3> other_team_shapes{{{128, 2}, {256, 16}, {512, 64}}};

/// The shapes in which they try `global` for tabulated functions. The threads of a larger team share more of the L1
/// cache.
inline constexpr std::array<TeamShape, 3> global_team_shapes{{{128, 1}, {256, 1}, {512, 1}}};

/// "256x16", or "default" for the shape that leaves both fields to Perch.
inline std::string to_string(const TeamShape& shape) {
  if (shape.team_size == 0 && shape.items_per_thread == 0) return "default";
  return std::to_string(shape.team_size) + "x" + std::to_string(shape.items_per_thread);
}

}  // namespace perch
