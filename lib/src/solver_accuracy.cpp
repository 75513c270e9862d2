#include <perch/fmm/solver/accuracy.hpp>

#include <algorithm>
#include <cfloat>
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

/// Molecules and crystals are neutral in every neighbourhood. That takes more from their potentials than from the
/// error.
constexpr double molecular_share = 0.4;

/// Distant or few targets see only a few sums over the charges, and one such sum in twelve is a tenth of its usual
/// size. They need few translations, so a wide margin costs little.
bool sees_few_sums(double least_share) { return least_share < 0.3; }

constexpr int lowest_solver_order = 2;

/// At high orders the few closest translations make most of the error, and are cheaper to give up than to outdo.
/// With this each order gains about 0.4 digits, all the way.
double likely_narrowing(int order) { return 1 - 0.007 * (order - lowest_solver_order); }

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
  const double digits = -std::log10(tolerance * probe_margin(tolerance) * molecular_share);
  const auto order = static_cast<int>(std::ceil(2.5 * digits - 3));
  return std::clamp(order, lowest_solver_order, fmm::max_order);
}

OrderSearch::OrderSearch(double tolerance, double least_share, bool in_double)
    : tolerance_(tolerance),
      share_(least_share * (sees_few_sums(least_share) ? 0.1 : molecular_share)),
      order_(likely_order(tolerance)),
      narrowing_(sees_few_sums(least_share) ? 0.7 : likely_narrowing(order_)),
      in_double_(in_double),
      least_tolerance_(std::numeric_limits<double>::infinity()) {}

bool OrderSearch::accepts(double error) {
  const double allowed = tolerance_ * probe_margin(tolerance_);
  // No order lessens rounding, which is a few epsilons, or some hundred where sums are long.
  const double epsilon = in_double_ ? DBL_EPSILON : FLT_EPSILON;
  const bool may_be_rounding = error <= 256 * epsilon;
  const double excess = std::max(error, (error - 4 * epsilon) / share_) / allowed;
  least_tolerance_ = std::min(least_tolerance_, tolerance_ * (may_be_rounding ? error / allowed : excess));
  if (excess <= 1) return true;

  const int highest = in_double_ ? fmm::max_order : 20;
  const bool stalled = error_before_raise_ > 0 && error > 0.8 * error_before_raise_;
  if (order_ < highest && !stalled && std::isfinite(error)) {
    order_ = std::min(highest, order_ + static_cast<int>(std::ceil(std::log(excess) / std::log(2.2))));
    error_before_raise_ = error;
    return false;
  }
  if (may_be_rounding && error <= allowed) return true;
  narrowing_ *= 0.8;
  error_before_raise_ = 0;
  if (narrowing_ > 0.4) return false;
  throw Error("perch::fmm::Solver: a tolerance of " + two_digits(tolerance_) + " cannot be met for these points in " +
              (in_double_ ? "double" : "float") +
              (std::isfinite(least_tolerance_) ? ", where the least is about " + two_digits(least_tolerance_) : "") +
              (in_double_ ? "" : "; use double"));
}

}  // namespace perch::detail
