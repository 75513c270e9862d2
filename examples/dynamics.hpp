#pragma once

// What the two simulations share.

#include <Kokkos_Core.hpp>

namespace example {

using Vectors = Kokkos::View<float* [3]>;
using Numbers = Kokkos::View<float*>;

inline void advance(const Vectors& values, const Vectors& rates, float time) {
  Kokkos::parallel_for(
      "advance", values.extent(0), KOKKOS_LAMBDA(int i) {
        for (int axis = 0; axis < 3; ++axis) values(i, axis) += time * rates(i, axis);
      });
}

/// Of unit masses.
inline double kinetic_energy(const Vectors& velocities) {
  double total = 0;
  Kokkos::parallel_reduce(
      "kinetic energy", velocities.extent(0),
      KOKKOS_LAMBDA(int i, double& sum) {
        for (int axis = 0; axis < 3; ++axis) sum += velocities(i, axis) * velocities(i, axis) / 2;
      },
      total);
  return total;
}

inline double field_energy(const Numbers& charges, const Numbers& potentials) {
  double total = 0;
  Kokkos::parallel_reduce(
      "field energy", charges.size(), KOKKOS_LAMBDA(int i, double& sum) { sum += charges(i) * potentials(i) / 2; },
      total);
  return total;
}

}  // namespace example
