#include "workloads/placements.hpp"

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

}  // namespace perch::app
