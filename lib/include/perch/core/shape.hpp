#pragma once

namespace perch {

/// How a launch is cut into teams, for the placements that set a table up per team or per thread. Zero leaves a field
/// to Perch.
struct TeamShape {
  int team_size = 0;         ///< Threads in a team; on a GPU, a multiple of 32.
  int items_per_thread = 0;  ///< Work items over which a thread spreads the cost of setting the table up.
};

}  // namespace perch
