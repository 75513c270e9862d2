#pragma once

// From a tolerance and measured errors to an order.

#include <array>
#include <limits>

#include <perch/fmm/detail/base.hpp>
#include <perch/fmm/tolerance.hpp>

namespace perch::fmm::detail {

/// The order that random charges in a cube need.
int likely_order(double tolerance);

/// L2 norms over all targets.
struct ErrorNorms {
  double error = 0;
  double field = 0;
  double rounding = 0;  ///< The most that rounding can explain: term_rounding times the sum of the terms' magnitudes.
};

/// Of the potentials, and of the gradients. The latter are zero if none were asked for.
using FieldErrors = std::array<ErrorNorms, 2>;

/// Raises the order until the measured errors meet the tolerance, or only rounding is left. Where more orders do not
/// help, it narrows the rates instead: boxes must then be further apart to be translated.
class OrderSearch {
 public:
  /// Throws Error for a tolerance that no solver can be asked for.
  OrderSearch(double tolerance, bool in_double);

  /// What to evaluate with next, or what was accepted.
  int order() const { return order_; }
  double narrowing() const { return narrowing_; }

  /// Starts a search from the accepted order; or from the likely one, if the last field had much room to spare.
  void begin();

  /// Takes the errors at order(). Throws Error if nothing is left to try.
  bool accepts(const FieldErrors& errors);

  /// Whether the errors are finite and within the tolerance. It does not read ErrorNorms::rounding.
  bool meets_tolerance(const FieldErrors& errors) const;

  /// Of the accepted field: the potentials' relative error, or the gradients' over their allowance if that is more.
  double error() const { return error_; }
  bool limited_by_rounding() const { return limited_by_rounding_; }

 private:
  struct Miss;
  Miss miss_of(const FieldErrors& errors) const;
  bool accept(const Miss& miss);

  double tolerance_;
  bool in_double_;
  int order_;
  double narrowing_;  ///< The factor on band_rates.
  double error_ = std::numeric_limits<double>::quiet_NaN();
  bool limited_by_rounding_ = false;

  double error_when_raised_ = 0;  ///< error() at the end of the last search that took several tries.
  double rounding_level_ = 0;     ///< The error over ErrorNorms::rounding, where more orders stopped helping.
  bool has_room_ = false;

  struct Progress {
    int tries = 0;
    double least_error = std::numeric_limits<double>::infinity();
    double level = std::numeric_limits<double>::infinity();  ///< The error over the rounding, when it last halved.
    int orders_since = 0;
    int stalls = 0;
  } progress_;
};

}  // namespace perch::fmm::detail
