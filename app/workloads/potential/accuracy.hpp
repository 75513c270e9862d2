#pragma once

#include <vector>

#include "workloads/potential/reference.hpp"

namespace perch::app {

/// Judges the relative L2 errors of a chunk's potentials and gradients, by the reference at `sample` and at the targets
/// with the largest values. The chunk must hold all its output.
template <class Real>
Mismatch verify_field(const PotentialConfig& config, const FieldReference<Real>& reference, const Chunk& host,
                      const std::vector<Span>& sample);

}  // namespace perch::app
