#include <perch/fmm/detail/solver/accuracy.hpp>

#include <algorithm>
#include <cmath>

#include <perch/core/error.hpp>
#include <perch/fmm/operator.hpp>

#include "with_digits.hpp"

namespace perch::fmm {
namespace {

/// A measured error is accepted up to this fraction of its bound; the rest covers the sampling error. Rounding errors
/// are more uniform over the targets than truncation errors, so they need less margin.
constexpr double truncation_margin = 0.5;
constexpr double rounding_margin = 0.8;

/// An error up to this multiple of ErrorNorms::rounding may be rounding, in the field or in the reference.
constexpr double rounding_multiple = 8;

/// The error at order p over that at p + 1.
constexpr double gain_per_order = 2.2;

/// The search has stalled if this many orders do not halve the error. Fewer could be degrees that symmetry makes zero.
constexpr int stalled_orders = 4;

constexpr int lowest_solver_order = 2;
constexpr double min_separation = 0.3;

/// At high orders the closest translations make most of the error, and replacing them by direct sums is cheaper than
/// raising the order. With this factor, each order gains about 0.4 digits over the whole range.
double likely_separation(int order) { return 1 - 0.007 * (order - lowest_solver_order); }

double ratio(double error, double size) { return error == 0 ? 0 : error / size; }

bool are_finite(const detail::FieldErrors& errors) {
  return std::isfinite(errors[0].error + errors[0].field + errors[1].error + errors[1].field);
}

}  // namespace

namespace detail {

int likely_order(double tolerance) {
  const auto order = static_cast<int>(std::ceil(-2.5 * std::log10(tolerance) - 2.3));
  return std::clamp(order, lowest_solver_order, max_order);
}

/// Each is the maximum over the potentials and the gradients. The last two count only those that miss the tolerance.
struct OrderSearch::ErrorRatios {
  double relative = 0;       ///< As error().
  double over_rounding = 0;  ///< error / ErrorNorms::rounding.
  double over_bound = 0;     ///< error / max(the tolerance's bound, ErrorNorms::rounding).
  bool misses = false;
};

OrderSearch::OrderSearch(double tolerance, bool in_double) : tolerance_(tolerance), in_double_(in_double) {
  if (const std::string reason = tolerance_unsupported_reason(tolerance, in_double); !reason.empty())
    throw Error("perch::fmm::Solver: " + reason);
  order_ = likely_order(tolerance);
  separation_factor_ = likely_separation(order_);
}

OrderSearch::ErrorRatios OrderSearch::ratios_of(const FieldErrors& errors) const {
  ErrorRatios ratios;
  for (const int kind : {0, 1}) {
    const ErrorNorms& norms = errors[kind];
    const double size = norms.field * (kind == 0 ? 1 : gradient_tolerance_factor);
    ratios.relative = std::max(ratios.relative, ratio(norms.error, size));
    if (norms.error <= truncation_margin * tolerance_ * size) continue;
    ratios.misses = true;
    ratios.over_rounding = std::max(ratios.over_rounding, ratio(norms.error, norms.rounding));
    ratios.over_bound = std::max(ratios.over_bound, ratio(norms.error, std::max(tolerance_ * size, norms.rounding)));
  }
  return ratios;
}

bool OrderSearch::meets_tolerance(const FieldErrors& errors) const {
  return are_finite(errors) && !ratios_of(errors).misses;
}

void OrderSearch::begin() {
  if (may_lower_order_) *this = OrderSearch(tolerance_, in_double_);
  progress_ = {};
  error_ = std::numeric_limits<double>::quiet_NaN();
  limited_by_rounding_ = false;
}

bool OrderSearch::accept(const ErrorRatios& ratios) {
  error_ = ratios.relative;
  limited_by_rounding_ = error_ > rounding_margin * tolerance_;
  // The order is lowered only after the error falls, so repeating the same charges gives the same order and bits.
  if (progress_.tries > 1) error_when_raised_ = std::min(error_, tolerance_);
  may_lower_order_ = error_ < 0.1 * error_when_raised_;
  return true;
}

void OrderSearch::settle(const FieldErrors& errors) {
  if (are_finite(errors)) accept(ratios_of(errors));
}

bool OrderSearch::accepts(const FieldErrors& errors) {
  // No order helps with a charge that is not finite, or a field that overflows.
  if (!are_finite(errors)) return true;
  const ErrorRatios ratios = ratios_of(errors);
  ++progress_.tries;
  if (!ratios.misses) return accept(ratios);

  const double least_error = progress_.least_error = std::min(progress_.least_error, ratios.relative);
  if (ratios.over_rounding < progress_.over_rounding / 2)
    progress_ = {progress_.tries, least_error, ratios.over_rounding, 0, 0};
  const bool stalled = progress_.orders_since >= stalled_orders;
  const bool may_be_rounding = ratios.over_rounding <= rounding_multiple;
  const int highest = in_double_ ? max_order : 20;
  const bool can_separate = 0.8 * separation_factor_ >= min_separation;
  const bool exhausted = (order_ == highest && !can_separate) || (may_be_rounding && progress_.stalls > 1);
  if (may_be_rounding && ratios.over_bound <= rounding_margin) {
    if (stalled || exhausted) rounding_level_ = ratios.over_rounding;
    if (ratios.over_rounding <= 2 * rounding_level_) return accept(ratios);
  }
  if (exhausted) {
    *this = OrderSearch(tolerance_, in_double_);
    throw Error("perch::fmm::Solver: a tolerance of " + with_digits(2, tolerance_) +
                " cannot be met for this field in " + (in_double_ ? "double" : "float") +
                ", where the least is about " + with_digits(2, least_error / rounding_margin) +
                (in_double_ ? "" : "; use double"));
  }

  if (can_separate && (stalled || order_ == highest)) {
    separation_factor_ *= 0.8;
    progress_.orders_since += stalled_orders;
  }
  progress_.stalls += stalled ? 1 : 0;
  // Near the rounding error, add few orders at a time, since they may gain nothing.
  const double excess = (may_be_rounding ? ratios.relative / tolerance_ : ratios.over_bound) / truncation_margin;
  const double needed = std::max(1.0, std::ceil(std::log(excess) / std::log(gain_per_order)));
  const int most = std::min(highest - order_, may_be_rounding ? stalled_orders : highest);
  const auto added = static_cast<int>(std::min<double>(needed, most));
  order_ += added;
  progress_.orders_since += added;
  return false;
}

}  // namespace detail
}  // namespace perch::fmm
