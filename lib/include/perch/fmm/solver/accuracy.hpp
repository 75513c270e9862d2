#pragma once

// From a tolerance to an order.

#include <cstdint>
#include <string>

namespace perch::detail {

inline constexpr std::int64_t most_solver_points = 2'000'000'000;

/// Why no solver can be asked for this tolerance; empty if one can.
std::string tolerance_obstacle(double tolerance, bool in_double);

/// The order that points spread evenly in a cube need.
int likely_order(double tolerance);

/// Raises the order from the likely one until the measured error leaves a margin below the tolerance. Where more orders
/// do not help, or there are no more, it narrows the rates instead: boxes must then be further apart to be translated.
class OrderSearch {
 public:
  /// `least_share` is the probe's.
  OrderSearch(double tolerance, double least_share, bool in_double);

  /// What to measure next, or what was accepted.
  int order() const { return order_; }
  double narrowing() const { return narrowing_; }

  /// Takes the error of the last measurement. Throws Error if nothing is left to try.
  bool accepts(double error);

 private:
  double tolerance_;
  double share_;  ///< Of the probe's potentials, that the user's are taken to have.
  int order_;
  double narrowing_;  ///< The factor on band_rates.
  bool in_double_;
  double least_tolerance_;
  double error_before_raise_ = 0;
};

}  // namespace perch::detail
