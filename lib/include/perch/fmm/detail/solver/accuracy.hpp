#pragma once

// The choice of the expansion order from the tolerance and the measured errors.

#include <array>
#include <limits>

#include <perch/fmm/detail/base.hpp>
#include <perch/fmm/options.hpp>

namespace perch::fmm::detail {

/// The order that random charges in a cube need.
int likely_order(double tolerance);

/// L2 norms over all targets.
struct ErrorNorms {
  double error = 0;
  double field = 0;
  double rounding = 0;  ///< A bound on the rounding error: term_rounding * sum of |q| / r, or of |q| / r^2.
};

/// Of the potentials, and of the gradients. The latter are zero if none were asked for.
using FieldErrors = std::array<ErrorNorms, 2>;

/// Raises the order until the measured errors meet the tolerance or are all rounding. If more orders do not help, it
/// lowers the separation factor, so that boxes must be further apart to be translated.
class OrderSearch {
 public:
  /// Throws Error for a tolerance that no solver can be asked for.
  OrderSearch(double tolerance, bool in_double);

  double tolerance() const { return tolerance_; }

  /// The parameters of the next evaluation, or of the accepted one.
  int order() const { return order_; }
  double separation_factor() const { return separation_factor_; }

  /// Starts a search at the accepted order, or at likely_order if the error at a raised order has since fallen tenfold.
  void begin();

  /// Takes the errors at order(). If it rejects them, it sets the next parameters, or throws Error if none are left.
  bool accepts(const FieldErrors& errors);

  /// Takes errors that no order would change.
  void settle(const FieldErrors& errors);

  /// Whether the errors are finite and within the tolerance. It does not read ErrorNorms::rounding.
  bool meets_tolerance(const FieldErrors& errors) const;

  /// The accepted field's relative error: max(potentials', gradients' / gradient_tolerance_factor).
  double error() const { return error_; }
  bool limited_by_rounding() const { return limited_by_rounding_; }

 private:
  struct ErrorRatios;
  ErrorRatios ratios_of(const FieldErrors& errors) const;
  bool accept(const ErrorRatios& ratios);

  double tolerance_;
  bool in_double_;
  int order_;
  double separation_factor_;  ///< Multiplies band_rates.
  double error_ = std::numeric_limits<double>::quiet_NaN();
  bool limited_by_rounding_ = false;

  double error_when_raised_ = 0;  ///< error() at the end of the last search that took several tries.
  double rounding_level_ = 0;     ///< error / ErrorNorms::rounding at the last stall.
  bool may_lower_order_ = false;

  struct Progress {
    int tries = 0;
    double least_error = std::numeric_limits<double>::infinity();
    double over_rounding =
        std::numeric_limits<double>::infinity();  ///< error / ErrorNorms::rounding when it last halved.
    int orders_since = 0;
    int stalls = 0;
  } progress_;
};

}  // namespace perch::fmm::detail
