#include <perch/fmm/options.hpp>

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "with_digits.hpp"

namespace perch::fmm {

std::array<double, 2> near_image_sizes(const PeriodicBox& box) {
  if (!box.is_periodic()) return {};
  const auto& [x, y, z] = box.sides();
  const double radius = 1.5 * std::hypot(x, y, z);
  const double inverse_squares = 4 * M_PI * (radius / x) / y / z;
  return {2 * M_PI * (radius / x) * (radius / y) / z, inverse_squares};
}

PeriodicBox rounded_to_float(const PeriodicBox& box) {
  const auto side = [&](int axis) -> double {
    const volatile auto rounded = static_cast<float>(box.sides()[axis]);  // GCC 12 drops the rounding if it vectorises.
    return rounded;
  };
  return box.is_periodic() ? PeriodicBox(side(0), side(1), side(2)) : box;
}

std::string tolerance_unsupported_reason(double tolerance, bool in_double) {
  const double least = in_double ? 1e-12 : 1e-6;
  if (tolerance >= least && tolerance < 1) return {};
  const std::string given = with_digits(2, tolerance);
  if (!(tolerance > 0 && tolerance < 1)) return "a tolerance must be above 0 and below 1, not " + given;
  return "a tolerance of " + given + " cannot be met in " + (in_double ? "double" : "float") + ", where the least is " +
         with_digits(2, least) + (in_double ? "" : "; use double");
}

std::string box_unsupported_reason(const PeriodicBox& box, bool in_double) {
  if (!box.is_periodic()) return {};
  const double least = in_double ? 1e-290 : FLT_MIN;
  const double most = in_double ? 1e290 : FLT_MAX;
  for (const double side : box.sides()) {
    const std::string given = with_digits(6, side);
    if (!(side > 0 && std::isfinite(side))) return "a side of the box must be positive and finite, not " + given;
    if (side < least || side > most) {
      return "a side of " + given + " is out of range in " + (in_double ? "double" : "float") +
             "; change the unit of length";
    }
  }
  const auto [shortest, longest] = std::minmax_element(box.sides().begin(), box.sides().end());
  // The margin admits sides that were rounded to float.
  if (*longest / *shortest <= max_box_ratio * (1 + 1e-6)) return {};
  return "the box's longest side is " + with_digits(7, *longest / *shortest) + " times its shortest; the limit is " +
         with_digits(2, max_box_ratio);
}

std::string softening_unsupported_reason(double softening, const PeriodicBox& box) {
  const double radius = softening_radius_factor * softening;
  if (!(radius >= 0 && std::isfinite(radius)))
    return "a softening must be finite, and 0 or more, not " + with_digits(6, softening);
  const double shortest = *std::min_element(box.sides().begin(), box.sides().end());
  if (!box.is_periodic() || radius <= shortest / 2) return {};
  return "a softening of " + with_digits(6, softening) + " is too large for a box with a side of " +
         with_digits(6, shortest) + ", since a charge would overlap its own images; the limit is " +
         with_digits(6, shortest / 2 / softening_radius_factor);
}

}  // namespace perch::fmm
