#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "model/workload.hpp"

namespace perch::app {

/// The kernel updates float32 values in place. A unit is one element.
struct ArgsConfig {
  std::vector<std::vector<float>> constants;  ///< Two or more lists of 1 to 3 numbers; c0 has 3 and c1 at least 2.
  std::int64_t launches = 1;
  int steps = 1;
};

std::vector<VariantAxis> args_axes();
std::unique_ptr<Adapter> args_adapter(const ArgsConfig& config);

}  // namespace perch::app
