#pragma once

// The user's arrays. Their type is a run-time property, since a Solver<float> may go on in double.

#include <cstdint>
#include <type_traits>

#include <perch/core/compat.hpp>

namespace perch::fmm::detail {

/// A strided array of floats or doubles, of rank 1 or 2. Void is `void` or `const void`.
template <class Void>
struct UserArray {
  Void* data = nullptr;
  bool is_float = false;
  std::int64_t row_stride = 1;
  std::int64_t column_stride = 1;

  PERCH_INLINE double operator()(std::int64_t row, int column = 0) const {
    const std::int64_t i = row * row_stride + column * column_stride;
    return is_float ? static_cast<const float*>(data)[i] : static_cast<const double*>(data)[i];
  }

  PERCH_INLINE void set(std::int64_t row, int column, double value) const {
    const std::int64_t i = row * row_stride + column * column_stride;
    if (is_float) {
      static_cast<float*>(data)[i] = static_cast<float>(value);
    } else {
      static_cast<double*>(data)[i] = value;
    }
  }
};

struct Positions {
  UserArray<const void> at = {};
  std::int64_t count = 0;

  Positions rows(std::int64_t first, std::int64_t row_count) const {
    Positions part{at, row_count};
    part.at.data = static_cast<const char*>(at.data) + first * at.row_stride * (at.is_float ? 4 : 8);
    return part;
  }
};

/// The targets: other points, or `points.count` of the sources from `first_source` on.
struct TargetPoints {
  Positions points;
  std::int64_t first_source = -1;
};

/// Either may be null.
struct Strengths {
  UserArray<const void> charges = {};
  UserArray<const void> dipoles = {};
};

/// The output, and what converts the solver's order of points and units to the user's.
struct FieldOutput {
  UserArray<void> potentials = {};
  UserArray<void> gradients = {};
  const int* user_rows = nullptr;
  const double* charge_unit = nullptr;
  double length_factor = 1;

  /// `field` is a potential and its gradient, in the solver's units.
  template <bool Gradient = true>
  PERCH_INLINE void store(std::int64_t row, const double* field) const {
    const double unit = *charge_unit;
    potentials.set(row, 0, field[0] * length_factor * unit);
    if (Gradient && gradients.data != nullptr) {
      PERCH_UNROLL
      for (int axis = 0; axis < 3; ++axis)
        gradients.set(row, axis, field[1 + axis] * length_factor * unit * length_factor);
    }
  }
};

}  // namespace perch::fmm::detail
