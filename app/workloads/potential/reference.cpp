#include "workloads/potential/reference.hpp"

#include <algorithm>
#include <cmath>

namespace perch::app {

template <class Real>
DirectSum direct_sum(const PointCharges& sources, const Real* target) {
  using Wide = long double;
  const auto* position = reinterpret_cast<const Real*>(sources.positions.get());
  const auto* charges = reinterpret_cast<const Real*>(sources.charges.get());
  DirectSum sum;
  Wide least_square = INFINITY;
  Wide most_square = 0;
  for (std::int64_t i = 0; i < sources.count; ++i, position += 3) {
    const Wide x = Wide{position[0]} - target[0];
    const Wide y = Wide{position[1]} - target[1];
    const Wide z = Wide{position[2]} - target[2];
    const Wide square = x * x + y * y + z * z;
    if (square == 0) continue;
    least_square = std::min(least_square, square);
    most_square = std::max(most_square, square);
    const Wide inverse = 1 / std::sqrt(square);
    const Wide potential = charges[i] * inverse;
    const Wide slope = potential * inverse * inverse;
    sum.field[0] += potential;
    sum.field[1] += slope * x;
    sum.field[2] += slope * y;
    sum.field[3] += slope * z;
    sum.magnitudes[0] += std::abs(potential);
    sum.magnitudes[1] += std::abs(potential) * inverse;
  }
  sum.spread = std::sqrt(most_square / least_square);
  return sum;
}

template DirectSum direct_sum(const PointCharges&, const float*);
template DirectSum direct_sum(const PointCharges&, const double*);

}  // namespace perch::app
