#pragma once

// A warm crystal of four elements, with a neighbour list.

#include "compare.hpp"

namespace bench {

struct Atoms {
  static constexpr int elements = 4;
  static constexpr int most_neighbours = 56;
  static constexpr double spacing = 1.1;

  int edge;
  Kokkos::View<double* [3], Kokkos::LayoutRight> position;
  Kokkos::View<int*> element;
  Kokkos::View<int*> degree;
  Kokkos::View<int**> neighbour;

  explicit Atoms(int atoms_on_edge)
      : edge(atoms_on_edge),
        position("position", size()),
        element("element", size()),
        degree("degree", size()),
        neighbour("neighbour", size(), most_neighbours) {
    Kokkos::parallel_for("crystal", size(), *this);
  }

  KOKKOS_FUNCTION int size() const { return edge * edge * edge; }

  /// Places atom i, and lists the sites within the fifth shell.
  KOKKOS_FUNCTION void operator()(int i) const {
    const int site[] = {i % edge, i / edge % edge, i / (edge * edge)};
    for (int axis = 0; axis < 3; ++axis) position(i, axis) = spacing * site[axis] + random_unit(4 * i + axis) / 10;
    element(i) = static_cast<int>(random_bits(4 * i + 3) % elements);
    for (int cell = 0; cell < 125; ++cell) {
      const int step[] = {cell % 5 - 2, cell / 5 % 5 - 2, cell / 25 - 2};
      int square = 0;
      bool inside = true;
      for (int axis = 0; axis < 3; ++axis) {
        square += step[axis] * step[axis];
        inside = inside && site[axis] + step[axis] >= 0 && site[axis] + step[axis] < edge;
      }
      if (inside && square > 0 && square <= 5)
        neighbour(i, degree(i)++) = i + step[0] + edge * (step[1] + edge * step[2]);
    }
  }

  /// Sums `strength(j, squared distance)` times the vector from each neighbour j, into row i of `force`.
  template <class Strength>
  KOKKOS_FORCEINLINE_FUNCTION void sum_forces(int i, const decltype(position)& force, const Strength& strength) const {
    const double own[] = {position(i, 0), position(i, 1), position(i, 2)};
    double sum[3] = {};
    for (int k = 0, count = degree(i); k < count; ++k) {
      const int j = neighbour(i, k);
      const double d[] = {own[0] - position(j, 0), own[1] - position(j, 1), own[2] - position(j, 2)};
      const double factor = strength(j, d[0] * d[0] + d[1] * d[1] + d[2] * d[2]);
      for (int axis = 0; axis < 3; ++axis) sum[axis] += factor * d[axis];
    }
    for (int axis = 0; axis < 3; ++axis) force(i, axis) = sum[axis];
  }
};

}  // namespace bench
