#pragma once

// The points' bounding box, and the solver's working coordinates.

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <cstdint>

#include <perch/fmm/boxes.hpp>
#include <perch/fmm/detail/solver/user_arrays.hpp>

namespace perch::fmm::detail {

struct PointExtent {
  double low[3];
  double high[3];
  std::int64_t first_not_finite;  ///< The number of points, if all are finite.
};

struct FindPointExtent {
  using value_type = PointExtent;
  Positions positions;

  KOKKOS_FUNCTION void init(PointExtent& extent) const {
    extent = {{DBL_MAX, DBL_MAX, DBL_MAX}, {-DBL_MAX, -DBL_MAX, -DBL_MAX}, positions.count};
  }

  KOKKOS_FUNCTION void join(PERCH_JOINED PointExtent& extent, const PERCH_JOINED PointExtent& other) const {
    for (int axis = 0; axis < 3; ++axis) {
      extent.low[axis] = min<double>(extent.low[axis], other.low[axis]);
      extent.high[axis] = max<double>(extent.high[axis], other.high[axis]);
    }
    extent.first_not_finite = min<std::int64_t>(extent.first_not_finite, other.first_not_finite);
  }

  KOKKOS_FUNCTION void operator()(std::int64_t i, PointExtent& extent) const {
    for (int axis = 0; axis < 3; ++axis) {
      const double value = positions.at(i, axis);
      extent.low[axis] = min(extent.low[axis], value);
      extent.high[axis] = max(extent.high[axis], value);
      if (!(abs(value) <= DBL_MAX)) extent.first_not_finite = min(extent.first_not_finite, i);
    }
  }
};

/// Throws Error for a coordinate that is not finite. `what` is "source" or "target".
template <class Space>
PointExtent find_extent(const Space& space, const Positions& positions, const std::string& what) {
  PointExtent extent{};
  Kokkos::parallel_reduce("perch::fmm::Solver::extent", Range<Space>(space, 0, positions.count),
                          FindPointExtent{positions}, extent);
  if (extent.first_not_finite < positions.count)
    reject("perch::fmm::Solver",
           what + " " + std::to_string(extent.first_not_finite) + " has a position that is not finite");
  return extent;
}

/// A periodic box about the origin.
inline PointExtent extent_of_box(const PeriodicBox& box) {
  PointExtent extent{};
  for (int axis = 0; axis < 3; ++axis) {
    extent.high[axis] = box.sides()[axis] / 2;
    extent.low[axis] = -extent.high[axis];
  }
  return extent;
}

/// In working coordinates the longest side is 2^24 to 2^25. The squares and cubes of distances then stay within a
/// float's range, whatever the user's units.
inline constexpr int working_side_bits = 24;

/// To working coordinates, without rounding: a power of two, and a shift only along an axis on which all points agree.
/// A periodic box is centred on the origin, since a coordinate's remainder in that range is exact.
struct Scaling {
  double origin[3] = {};
  double period[3] = {};  ///< In the user's units; 0 in open space.
  double factor = 1;

  Scaling() = default;

  /// `reach` is a further length that must fit.
  Scaling(const PointExtent& sources, const PointExtent& targets, double reach) {
    double half_side = reach;
    for (int axis = 0; axis < 3; ++axis) {
      const double low = std::min(sources.low[axis], targets.low[axis]);
      const double high = std::max(sources.high[axis], targets.high[axis]);
      origin[axis] = low == high ? low : 0;
      half_side = std::max(half_side, high / 2 - low / 2);
    }
    if (half_side > 0) factor = std::ldexp(1.0, std::min(working_side_bits - 1 - std::ilogb(half_side), 1000));
  }

  bool operator==(const Scaling& other) const {
    return factor == other.factor && std::equal(origin, origin + 3, other.origin) &&
           std::equal(period, period + 3, other.period);
  }

  PERCH_INLINE bool is_periodic() const { return period[0] > 0; }
  PERCH_INLINE double operator()(double coordinate, int axis) const { return (coordinate - origin[axis]) * factor; }

  /// A point's working coordinate. In a box it is at least minus half of the side, and below half of it.
  PERCH_INLINE double wrapped(double coordinate, int axis) const {
    if (is_periodic() && !(abs(coordinate) < period[axis] / 2)) {
      coordinate = ::remainder(coordinate, period[axis]);
      if (coordinate == period[axis] / 2) coordinate = -coordinate;
    }
    return (*this)(coordinate, axis);
  }

  /// The box's sides in working coordinates.
  PeriodicBox::Sides sides() const { return {period[0] * factor, period[1] * factor, period[2] * factor}; }
};

}  // namespace perch::fmm::detail
