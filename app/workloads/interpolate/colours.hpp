#pragma once

#include <vector>

#include <perch/kernels/interpolate/options.hpp>

#include "workloads/operand.hpp"

namespace perch::app {

/// The layout in which a cube is evaluated for every 8-bit colour beforehand.
inline constexpr const char* baked_layout = "baked";

/// A colour table, and the pixels that it grades.
struct ColourInputs {
  GradeOptions options;
  std::vector<float> nodes;  ///< Red, green, blue and a gap.
  float steepest = 0;        ///< The greatest difference between neighbouring nodes.
  Operand pixels;            ///< In the output's type, with a last axis of 3 or 4 channels.
};

/// Whether `values` is a .cube or .spi1d file, or an image in a case without a grid.
bool is_colour_table(const Case& deck_case, const Operand& values);

/// Throws InputError if the keys, the table or the shape of the pixels do not fit.
ColourInputs colour_inputs(const Case& deck_case, const Operand& values);

}  // namespace perch::app
