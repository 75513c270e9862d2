#pragma once

#include <array>
#include <random>

#include <perch/fmm/fmm.hpp>
#include <perch/fmm/instances.hpp>

#include "library/support.hpp"

namespace perch::fmm::test {

using namespace perch::test;
using Point = std::array<double, 3>;

template <class T>
Vectors<T> vectors(const std::vector<Point>& points) {
  Vectors<T> view("points", points.size());
  const auto host = Kokkos::create_mirror_view(view);
  for (std::size_t i = 0; i < 3 * points.size(); ++i) host.data()[i] = static_cast<T>(points[i / 3][i % 3]);
  Kokkos::deep_copy(view, host);
  return view;
}

inline auto list(const std::vector<std::int64_t>& values) { return to_device(values); }

inline std::vector<Point> cloud(int count, const Point& centre, double radius, unsigned seed) {
  std::mt19937 random(seed);
  std::uniform_real_distribution<double> offset(-radius / std::sqrt(3), radius / std::sqrt(3));
  std::vector<Point> points(count, centre);
  for (Point& point : points) {
    for (double& x : point) x += offset(random);
  }
  return points;
}

inline Point scaled(const Point& a, double factor) { return {a[0] * factor, a[1] * factor, a[2] * factor}; }
inline Point minus(const Point& a, const Point& b) { return {a[0] - b[0], a[1] - b[1], a[2] - b[2]}; }

/// For each point, the potential and its gradient.
using Fields = std::vector<std::array<double, 4>>;

inline Fields direct_fields(const std::vector<Point>& sources, const std::vector<double>& charges,
                            const std::vector<Point>& targets) {
  Fields fields(targets.size());
  for (std::size_t i = 0; i < targets.size(); ++i) {
    // Through pointers, as tests are built without optimisation.
    const double* to = targets[i].data();
    const double* charge = charges.data();
    const auto* from = reinterpret_cast<const double*>(sources.data());
    double* field = fields[i].data();
    for (const double* end = charge + charges.size(); charge < end; ++charge, from += 3) {
      const double x = from[0] - to[0], y = from[1] - to[1], z = from[2] - to[2];
      const double square = x * x + y * y + z * z;
      if (square == 0) continue;
      const double potential = *charge / std::sqrt(square);
      field[0] += potential;
      field[1] += potential * x / square;
      field[2] += potential * y / square;
      field[3] += potential * z / square;
    }
  }
  return fields;
}

struct FieldErrors {
  double potentials;
  double gradients;
};

/// Relative, in the L2 norm. `exact` is for every `step`-th point.
template <class T>
FieldErrors errors_of(const Kokkos::View<T*>& potentials, const Vectors<T>& gradients, const Fields& exact,
                      std::size_t step = 1) {
  const std::vector<T> found[2] = {to_host(potentials), to_host(gradients)};
  double errors[2] = {};
  double sizes[2] = {};
  for (std::size_t i = 0; i < exact.size(); ++i) {
    for (int column = 0; column < 4; ++column) {
      const double value = column == 0 ? found[0].at(i * step) : found[1].at(3 * i * step + column - 1);
      errors[column > 0] += std::pow(value - exact[i][column], 2);
      sizes[column > 0] += std::pow(exact[i][column], 2);
    }
  }
  return {std::sqrt(errors[0] / sizes[0]), std::sqrt(errors[1] / sizes[1])};
}

/// From -1 to 1, and exact in a float.
inline std::vector<double> random_charges(std::size_t count, unsigned seed) {
  std::mt19937 random(seed);
  return tabulate<double>(static_cast<std::int64_t>(count),
                          [&](std::int64_t /*i*/) { return static_cast<double>(random() >> 8) * 0x1p-23 - 1; });
}

}  // namespace perch::fmm::test
