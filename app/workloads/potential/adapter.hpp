#pragma once

#include <memory>

#include "model/workload.hpp"

namespace perch::app {

/// The sources in host memory, in the case's precision.
struct PointCharges {
  std::int64_t count = 0;
  Buffer positions;
  Buffer charges;
};

/// The one input is the targets, and a unit is one of them.
struct PotentialConfig {
  bool in_double = true;
  bool gradient = false;
  bool rebuild = false;
  bool targets_are_sources = true;
  double tolerance = 1e-4;
};

std::unique_ptr<Adapter> potential_adapter(const PotentialConfig& config, const PointCharges& sources);

}  // namespace perch::app
