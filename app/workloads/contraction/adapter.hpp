#pragma once

#include <memory>

#include <perch/fmm/operator.hpp>

#include "model/workload.hpp"

namespace perch::app {

/// Inputs: the coefficients; the shifts, unless `shared_shift`; the length units, if `units_per_row`. Shifts and units
/// have the coefficients' precision. A unit is one expansion.
struct ContractionConfig {
  fmm::Operator op = fmm::Operator::m2m;
  fmm::Symmetry symmetry = fmm::Symmetry::none;
  int order = 0;
  bool in_double = true;
  ArrayPtr shared_shift;  ///< [3], or null.
  bool units_per_row = false;
  double length_unit = 1;    ///< Unless `units_per_row`.
  int different_shifts = 1;  ///< In the whole batch, counted up to max_gemm_shifts + 1.
};

enum class Algorithm { direct, factored, rotation, gemm, tensor };
inline const ParameterValue factored_algorithm{"factored", Algorithm::factored};
inline const ParameterValue rotation_algorithm{"rotation", Algorithm::rotation};

/// An octree has 316 for M2L.
inline constexpr int max_gemm_shifts = 512;

std::vector<VariantAxis> contraction_axes();
std::unique_ptr<Adapter> contraction_adapter(const ContractionConfig& config);

}  // namespace perch::app
