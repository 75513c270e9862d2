#include "workloads/placements.hpp"

#include <perch/core/shape.hpp>
#include <perch/placement/list.hpp>

namespace perch::app {

Axis placement_axis() {
  Axis axis{"placement", "where the table lives", {}};
  for (const PlacementInfo& placement : AllPlacements::info) {
    axis.values.emplace_back(placement.name);
    axis.summaries.emplace_back(placement.summary);
    if (!placement.alias.empty()) axis.aliases.emplace_back(placement.alias, placement.name);
  }
  return axis;
}

Axis team_axis() {
  Axis axis{"team",
            "On a GPU, the threads of a team that sets the table up, and the work items of each",
            {to_string(TeamShape())}};
  for (const TeamShape& shape : other_team_shapes) axis.values.push_back(to_string(shape));
  return axis;
}

}  // namespace perch::app
