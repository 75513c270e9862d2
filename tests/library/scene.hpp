#pragma once

#include "library/points.hpp"

namespace perch::fmm::test {

/// Options under which few points get a tree too.
inline SolverOptions with_tree(double tolerance, double softening = 0) { return {tolerance, {}, softening, 0}; }

inline SolverOptions all_pairs(double tolerance, double softening = 0) {
  return {tolerance, {}, softening, max_solver_points};
}

/// Charges at points that T holds exactly, and their field at every `step`-th target.
template <class T>
struct Scene {
  Scene(const std::vector<Point>& from, const std::vector<Point>& to, const std::vector<double>& values,
        std::size_t every = 1)
      : sources(vectors<T>(from)),
        targets(vectors<T>(to)),
        charges(to_device(std::vector<T>(values.begin(), values.end()))),
        potentials("potentials", to.size()),
        gradients("gradients", to.size()),
        step(every) {
    exact = direct_fields(points_of(sources, 1), values, points_of(targets, step));
  }

  explicit Scene(const std::vector<Point>& points)
      : Scene(points, points, random_charges(points.size(), 7), points.size() / 1000 * 6 + 1) {}

  static std::vector<Point> points_of(const Vectors<T>& view, std::size_t every) {
    const std::vector<T> numbers = to_host(view);
    std::vector<Point> points;
    for (std::size_t i = 0; i < numbers.size(); i += 3 * every)
      points.push_back({numbers[i], numbers[i + 1], numbers[i + 2]});
    return points;
  }

  void expect_within(Solver<T>& solver, double tolerance) const {
    solver.evaluate(Space(), charges, potentials, gradients);
    const FieldErrors errors = errors_of(potentials, gradients, exact, step);
    EXPECT_FALSE(solver.limited_by_rounding());
    EXPECT_LT(solver.measured_error(), tolerance);
    EXPECT_LT(errors.potentials, tolerance) << "at order " << solver.order();
    EXPECT_LT(errors.gradients, 30 * tolerance) << "at order " << solver.order();
  }

  Vectors<T> sources, targets;
  Kokkos::View<T*> charges, potentials;
  Vectors<T> gradients;
  std::size_t step;
  Fields exact;
};

}  // namespace perch::fmm::test
