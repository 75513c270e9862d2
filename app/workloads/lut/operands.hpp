#pragma once

#include "workloads/lut/layout.hpp"
#include "workloads/operand.hpp"

namespace perch::app {

struct LutOperands {
  Operand table;
  Operand indices;
  TableLayout layout;
  bool deep_png = false;  ///< The output is a PNG, and some entry needs 16 bits.
};

/// A case's arrays, given or generated, and how their shapes fit together. Throws InputError if they do not.
LutOperands lut_operands(const Case& deck_case);

}  // namespace perch::app
