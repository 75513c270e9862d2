#pragma once

#include <array>

namespace perch {

struct InterpolateOptions {
  /// Bit a is set if axis a is interpolated in the logarithm. Its knots, which must be positive, are not logarithms.
  unsigned log_axes = 0;
  bool log_values = false;  ///< The function holds the logarithms of the results.
};

enum class ColourMethod {
  tetrahedral,  ///< A cube, from the four corners that enclose a colour. A grey reads only greys.
  linear,       ///< A cube, from the eight corners of a cell.
  curves        ///< A curve for each channel.
};

struct GradeOptions {
  ColourMethod method = ColourMethod::tetrahedral;
  int size = 2;  ///< The knots along each axis, at least two.

  /// For each channel, the input samples at the first and at the last knot. Others are clamped to that range.
  std::array<double, 3> first = {0, 0, 0};
  std::array<double, 3> last = {1, 1, 1};

  float alpha_scale = 1;  ///< From an input's alpha to an output's.
};

}  // namespace perch
