#include "workloads/placements.hpp"

#include <perch/core/shape.hpp>
#include <perch/placement/list.hpp>

namespace perch::app {

VariantAxis placement_axis() {
  VariantAxis axis{"placement", "where the table lives", {}};
  for (const PlacementInfo& placement : AllPlacements::info) {
    axis.values.emplace_back(placement);
    if (!placement.alias.empty()) axis.aliases.emplace_back(placement.alias, placement.name);
  }
  return axis;
}

VariantAxis team_axis() {
  VariantAxis axis{"team", "On a GPU, the threads of a team, and the work items of each", {TeamShape()}, {}, true};
  for (const TeamShape& shape : other_team_shapes) axis.values.emplace_back(shape);
  return axis;
}

}  // namespace perch::app
