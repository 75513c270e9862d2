#pragma once

#include <vector>

#include "workloads/potential/adapter.hpp"

namespace perch::app {

/// Judges the relative L2 errors of a chunk's potentials and gradients, by direct sums at `sample` and at the targets
/// with the largest values. The chunk must hold all its output.
template <class Real>
Mismatch verify_field(const PotentialConfig& config, const PointCharges& sources, const Chunk& host,
                      const std::vector<Span>& sample);

}  // namespace perch::app
