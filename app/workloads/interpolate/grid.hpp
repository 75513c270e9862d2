#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "model/device.hpp"
#include "workloads/operand.hpp"

namespace perch::app {

enum class OutsideRule { error, clamp, extrapolate };

struct GridAxis {
  std::vector<double> knots;  ///< Each is exact in the case's precision.
  bool even = false;
  bool logarithmic = false;

  double least() const { return std::min(knots.front(), knots.back()); }
  double greatest() const { return std::max(knots.front(), knots.back()); }
};

/// A function on a grid, and the points at which it is wanted.
struct GridInputs {
  std::vector<GridAxis> axes;
  Buffer values;  ///< In C order and in the type of `points`, with the quantities last.
  std::int64_t nodes = 1;
  std::int64_t quantities = 1;
  bool finite_values = true;
  bool log_values = false;
  OutsideRule outside = OutsideRule::error;
  Operand points;
  Shape output_shape;

  bool in_double() const { return points.dtype() == DType::float64; }
};

inline constexpr int most_grid_axes = 4;

/// Throws InputError if the keys, the shapes, the knots or the values do not fit.
GridInputs grid_inputs(const Case& deck_case, const Operand& values);

}  // namespace perch::app
