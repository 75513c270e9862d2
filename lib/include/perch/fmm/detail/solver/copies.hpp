#pragma once

// Copies between the user's arrays and a tree.

#include <perch/fmm/detail/solver/pair_terms.hpp>

namespace perch::fmm::detail {

/// The reduction finds the largest |q|, or |p| over the working side, rounded down to a power of two. The loop copies
/// the strengths into the tree in that unit, so that none is rounded and no sum overflows.
template <class T>
struct PlaceStrengths {
  Strengths given;
  TreeView<T> tree;
  Dipole<T>* dipoles;
  const double* unit;
  double length_factor;

  KOKKOS_FUNCTION void operator()(std::int64_t i, double& largest) const {
    largest = max(largest, DBL_MIN);  // Keeps 1 / unit finite.
    if (given.charges.data != nullptr) largest = max(largest, abs(given.charges(i)));
    for (int axis = 0; axis < 3 && dipoles != nullptr; ++axis)
      largest = max(largest, abs(given.dipoles(i, axis)) * (length_factor / (1 << working_side_bits)));
    largest = bit_cast<double>(bit_cast<std::uint64_t>(largest) >> 52 << 52);
  }

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    const int row = tree.user_rows[i];
    tree.particles[i].charge = given.charges.data != nullptr ? static_cast<T>(given.charges(row) / *unit) : 0;
    if (dipoles == nullptr) return;
    const auto along = [&](int axis) { return static_cast<T>(given.dipoles(row, axis) * length_factor / *unit); };
    const T x = along(0), y = along(1), z = along(2);
    dipoles[i] = {{x, y, z}, sqrt(x * x + y * y + z * z)};
  }
};

struct ClearField {
  FieldOutput output;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    output.potentials.set(i, 0, 0);
    for (int axis = 0; axis < 3 && output.gradients.data != nullptr; ++axis) output.gradients.set(i, axis, 0);
  }
};

/// Writes a periodic tree's points in the user's order and units.
template <class T>
struct RestorePositions {
  TreeView<T> tree;
  UserArray<void> positions;
  double length_factor;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    for (int axis = 0; axis < 3; ++axis)
      positions.set(tree.user_rows[i], axis, tree.particles[i].at[axis] / length_factor);
  }
};

}  // namespace perch::fmm::detail
