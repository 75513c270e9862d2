#include <perch/fmm/solver/accuracy.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <sstream>

#include <perch/core/error.hpp>
#include <perch/fmm/operator.hpp>

namespace perch::detail {
namespace {

/// The share of the tolerance that the probe's error may take. The rest is for its sampling: the higher the order, the
/// more of the error lies at a few targets in the corners of boxes.
double probe_margin(double tolerance) { return std::clamp(0.8 + 0.07 * std::log10(tolerance), 0.25, 0.55); }

constexpr int lowest_solver_order = 2;

std::string two_digits(double value) {
  std::ostringstream text;
  text.imbue(std::locale::classic());
  text.precision(2);
  text << value;
  return text.str();
}

}  // namespace

std::string tolerance_obstacle(double tolerance, bool in_double) {
  const double least = in_double ? 1e-12 : 1e-6;
  if (tolerance >= least && tolerance < 1) return {};
  if (!(tolerance > 0 && tolerance < 1)) return "a tolerance must be above 0 and below 1, not " + two_digits(tolerance);
  return "a tolerance of " + two_digits(tolerance) + " cannot be met in " + (in_double ? "double" : "float") +
         ", where the least is " + two_digits(least) + (in_double ? "" : "; use double");
}

int likely_order(double tolerance) {
  const double digits = -std::log10(0.6 * tolerance * probe_margin(tolerance));
  const auto order = static_cast<int>(std::ceil(0.075 * digits * digits + 1.75 * digits - 2.3));
  return std::clamp(order, lowest_solver_order, fmm::max_order);
}

OrderSearch::OrderSearch(double tolerance, double narrowing, bool in_double)
    : tolerance_(tolerance),
      order_(likely_order(tolerance)),
      narrowing_(narrowing),
      in_double_(in_double),
      least_error_(std::numeric_limits<double>::infinity()) {}

bool OrderSearch::accepts(double error) {
  const double excess = error / (tolerance_ * probe_margin(tolerance_));
  least_error_ = std::min(least_error_, error);
  if (excess <= 1) return true;

  const int highest = in_double_ ? fmm::max_order : 20;
  const bool stalled = error_before_raise_ > 0 && error > 0.8 * error_before_raise_;
  if (order_ < highest && !stalled && std::isfinite(error)) {
    order_ = std::min(highest, order_ + static_cast<int>(std::ceil(std::log(excess) / std::log(2.2))));
    error_before_raise_ = error;
    return false;
  }
  narrowing_ *= 0.8;
  error_before_raise_ = 0;
  if (narrowing_ > 0.4) return false;
  throw Error("perch::fmm::Solver: a tolerance of " + two_digits(tolerance_) + " cannot be met for these points in " +
              (in_double_ ? "double" : "float") +
              (std::isfinite(least_error_)
                   ? ", where the least is about " + two_digits(least_error_ / probe_margin(tolerance_))
                   : "") +
              (in_double_ ? "" : "; use double"));
}

}  // namespace perch::detail
