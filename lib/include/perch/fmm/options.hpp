#pragma once

// What a Solver accepts and what it promises. This header needs no Kokkos.

#include <array>
#include <cstdint>
#include <string>

namespace perch::fmm {

/// The sides of an orthorhombic box that repeats along all three axes. The default is open space.
class PeriodicBox {
 public:
  using Sides = std::array<double, 3>;

  PeriodicBox() = default;
  PeriodicBox(double side) : PeriodicBox(side, side, side) {}
  PeriodicBox(double x, double y, double z) : sides_{x, y, z}, is_periodic_(true) {}

  bool is_periodic() const { return is_periodic_; }
  const Sides& sides() const { return sides_; }

 private:
  Sides sides_ = {};
  bool is_periodic_ = false;
};

struct SolverOptions {
  double tolerance = 1e-4;  ///< Bounds the relative L2 error of the potentials, and 30 times it that of the gradients.
  PeriodicBox box = {};
  double softening = 0;  ///< The potential at the centre of a charge q is q / softening. 0 is a point charge.

  /// In open space, up to this many sources and targets are summed pair by pair. -1 is the device's break-even point.
  std::int64_t max_direct_points = -1;

  bool refit = true;  ///< Whether `move` may keep the tree for points that have moved little.
};

/// The limit on the sources, and on the targets.
inline constexpr std::int64_t max_solver_points = 2'000'000'000;

/// The limit on a box's longest side over its shortest.
inline constexpr double max_box_ratio = 10;

/// The radius of a softened charge, as a multiple of the softening.
inline constexpr double softening_radius_factor = 2.8;

/// The bound on the gradients' relative error, as a multiple of the tolerance.
inline constexpr double gradient_tolerance_factor = 30;

/// The relative rounding error of one term q / r.
constexpr double term_rounding(bool in_double) { return in_double ? 1e-13 : 3e-7; }

/// The sums of 1 / r and of 1 / r^2 over the images of a box that the solver adds up one by one, roughly. Those of the
/// net charge and of the largest charge count among the terms that bound the rounding error.
std::array<double, 2> near_image_sizes(const PeriodicBox& box);

/// The box that a Solver<float> uses: its sides are rounded as the positions are, so that wrapping is exact.
PeriodicBox rounded_to_float(const PeriodicBox& box);

/// Each says why a Solver would reject the value, and is empty if it would not.
std::string tolerance_unsupported_reason(double tolerance, bool in_double);
std::string box_unsupported_reason(const PeriodicBox& box, bool in_double);
std::string softening_unsupported_reason(double softening, const PeriodicBox& box);

}  // namespace perch::fmm
