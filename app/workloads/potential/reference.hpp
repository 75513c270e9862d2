#pragma once

#include <array>

#include "workloads/potential/adapter.hpp"

namespace perch::app {

struct DirectSum {
  std::array<long double, 4> field{};  ///< The potential and its gradient.

  std::array<long double, 2> magnitudes{};  ///< The sums of |q| / r and of |q| / r^2, which bound the rounding.

  long double spread = 0;  ///< The distance to the farthest source, over that to the nearest.
};

/// The field at one point, source by source. Long double holds the cube of any distance between doubles.
template <class Real>
DirectSum direct_sum(const PointCharges& sources, const Real* target);

}  // namespace perch::app
