#pragma once

#include <memory>

#include "model/workload.hpp"

namespace perch::app {

/// The kernel works in place. With a row addend, the input is the array and a unit is one row of C elements. With a
/// full addend, the inputs are the array and the addend, and a unit is one element. The addend has the array's type.
struct AccumulateConfig {
  bool in_double = false;
  ArrayPtr row_addend;  ///< [C], or null for a full addend.
};

std::vector<VariantAxis> accumulate_axes();
std::unique_ptr<Adapter> accumulate_adapter(const AccumulateConfig& config);

}  // namespace perch::app
