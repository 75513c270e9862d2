#pragma once

#include <vector>

#include "model/case.hpp"
#include "model/key.hpp"
#include "workloads/contraction/adapter.hpp"
#include "workloads/operand.hpp"

namespace perch::app {

/// A contraction's arrays: those that the deck gave, and generated ones for the rest.
struct ContractionInputs {
  ContractionConfig config;  ///< All but `different_shifts`, which takes a pass over the shifts.
  std::int64_t count = 0;
  Operand coefficients;
  Operand shifts;  ///< In the coefficients' precision, like the units.
  Operand units;
};

std::vector<Key> contraction_keys();

ContractionInputs contraction_inputs(const Case& deck_case);

/// How many pairs of shift and length unit occur. Stops reading at the first one past max_gemm_shifts.
int count_shifts(const ContractionInputs& inputs);

}  // namespace perch::app
