#pragma once

#include <memory>

#include <perch/fmm/options.hpp>

#include "model/workload.hpp"

namespace perch::app {

/// The sources in host memory, in the case's precision.
struct PointCharges {
  std::int64_t count = 0;
  Buffer positions;
  Buffer charges;
  Buffer dipoles;  ///< Null if there are none.
};

/// The one input is the targets, and a unit is one of them.
struct PotentialConfig {
  bool in_double = true;
  bool gradient = false;
  bool rebuild = false;
  bool targets_are_sources = true;
  fmm::SolverOptions solver;
};

std::unique_ptr<Adapter> potential_adapter(const PotentialConfig& config, const PointCharges& sources);

}  // namespace perch::app
