#pragma once

// Interpolation by bisection and in long double. It shares no code with the kernels.

#include <array>
#include <vector>

#include "workloads/interpolate/colours.hpp"
#include "workloads/interpolate/grid.hpp"

namespace perch::app {

/// An exact value, and how far rounding may move a kernel's result from it.
struct Expected {
  long double value = 0;
  long double allowed = 0;
  long double scale = 0;  ///< The size of the values that it comes from.
};

/// Each quantity at a point, for a kernel that computes in T.
template <class T>
void expect_on_grid(const GridInputs& inputs, const T* point, std::vector<Expected>& quantities);

/// The colour for these samples, where 1 is white. It is not clamped.
std::array<Expected, 3> expect_colour(const ColourInputs& inputs, const std::array<long double, 3>& samples);

}  // namespace perch::app
