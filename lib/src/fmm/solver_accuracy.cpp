#include <perch/fmm/detail/solver/accuracy.hpp>

#include <algorithm>
#include <cmath>
#include <sstream>

#include <perch/core/error.hpp>
#include <perch/fmm/operator.hpp>

namespace perch::fmm {
namespace {

/// The share of its bound that a measured error may take. The rest covers the uncertainty of the sample. Rounding is
/// spread more evenly over the targets than truncation is, so a sample measures it better.
constexpr double truncation_share = 0.5;
constexpr double rounding_share = 0.8;

/// Errors up to this multiple of ErrorNorms::rounding may be rounding, the field's or the reference's.
constexpr double rounding_reach = 8;

/// The error at order p over that at p + 1.
constexpr double gain_per_order = 2.2;

/// The error has stalled if this many orders do not halve it. Symmetric charges lack the terms of some degrees.
constexpr int stalled_orders = 4;

constexpr int lowest_solver_order = 2;
constexpr double least_narrowing = 0.3;

/// At high orders the few closest translations make most of the error, and are cheaper to give up than to outdo.
/// With this each order gains about 0.4 digits, all the way.
double likely_narrowing(int order) { return 1 - 0.007 * (order - lowest_solver_order); }

double ratio(double error, double size) { return error == 0 ? 0 : error / size; }

std::string two_digits(double value) {
  std::ostringstream text;
  text.imbue(std::locale::classic());
  text.precision(2);
  text << value;
  return text.str();
}

}  // namespace

std::string tolerance_unsupported_reason(double tolerance, bool in_double) {
  const double least = in_double ? 1e-12 : 1e-6;
  if (tolerance >= least && tolerance < 1) return {};
  if (!(tolerance > 0 && tolerance < 1)) return "a tolerance must be above 0 and below 1, not " + two_digits(tolerance);
  return "a tolerance of " + two_digits(tolerance) + " cannot be met in " + (in_double ? "double" : "float") +
         ", where the least is " + two_digits(least) + (in_double ? "" : "; use double");
}

namespace detail {

int likely_order(double tolerance) {
  const auto order = static_cast<int>(std::ceil(-2.5 * std::log10(tolerance) - 2.3));
  return std::clamp(order, lowest_solver_order, max_order);
}

/// Each figure is the worse of the potentials' and the gradients'. All but the first leave out the one of these that
/// meets the tolerance.
struct OrderSearch::Miss {
  double relative = 0;     ///< As error().
  double level = 0;        ///< The error over the rounding.
  double beyond_both = 0;  ///< The error over its bound or the rounding, whichever is more.
  bool any = false;
};

OrderSearch::OrderSearch(double tolerance, bool in_double) : tolerance_(tolerance), in_double_(in_double) {
  if (const std::string obstacle = tolerance_unsupported_reason(tolerance, in_double); !obstacle.empty())
    throw Error("perch::fmm::Solver: " + obstacle);
  order_ = likely_order(tolerance);
  narrowing_ = likely_narrowing(order_);
}

OrderSearch::Miss OrderSearch::miss_of(const FieldErrors& errors) const {
  Miss miss;
  for (const int kind : {0, 1}) {
    const ErrorNorms& norms = errors[kind];
    const double size = norms.field * (kind == 0 ? 1 : gradient_tolerance_factor);
    miss.relative = std::max(miss.relative, ratio(norms.error, size));
    if (norms.error <= truncation_share * tolerance_ * size) continue;
    miss.any = true;
    miss.level = std::max(miss.level, ratio(norms.error, norms.rounding));
    miss.beyond_both = std::max(miss.beyond_both, ratio(norms.error, std::max(tolerance_ * size, norms.rounding)));
  }
  return miss;
}

bool OrderSearch::meets_tolerance(const FieldErrors& errors) const {
  return std::isfinite(errors[0].error + errors[1].error) && !miss_of(errors).any;
}

void OrderSearch::begin() {
  if (has_room_) *this = OrderSearch(tolerance_, in_double_);
  progress_ = {};
  error_ = std::numeric_limits<double>::quiet_NaN();
  limited_by_rounding_ = false;
}

bool OrderSearch::accept(const Miss& miss) {
  error_ = miss.relative;
  limited_by_rounding_ = error_ > rounding_share * tolerance_;
  // Only another field can have room, so that the same charges keep their order, and their bits.
  if (progress_.tries > 1) error_when_raised_ = std::min(error_, tolerance_);
  has_room_ = error_ < 0.1 * error_when_raised_;
  return true;
}

bool OrderSearch::accepts(const FieldErrors& errors) {
  // No order mends a charge that is not finite, or a field that overflows.
  if (!std::isfinite(errors[0].error + errors[0].field + errors[1].error + errors[1].field)) return true;
  const Miss miss = miss_of(errors);
  ++progress_.tries;
  if (!miss.any) return accept(miss);

  const double least_error = progress_.least_error = std::min(progress_.least_error, miss.relative);
  if (miss.level < progress_.level / 2) progress_ = {progress_.tries, least_error, miss.level, 0, 0};
  const bool stalled = progress_.orders_since >= stalled_orders;
  const bool may_be_rounding = miss.level <= rounding_reach;
  const int highest = in_double_ ? max_order : 20;
  const bool can_narrow = 0.8 * narrowing_ >= least_narrowing;
  const bool exhausted = (order_ == highest && !can_narrow) || (may_be_rounding && progress_.stalls > 1);
  if (may_be_rounding && miss.beyond_both <= rounding_share) {
    if (stalled || exhausted) rounding_level_ = miss.level;
    if (miss.level <= 2 * rounding_level_) return accept(miss);
  }
  if (exhausted) {
    *this = OrderSearch(tolerance_, in_double_);
    throw Error("perch::fmm::Solver: a tolerance of " + two_digits(tolerance_) + " cannot be met for this field in " +
                (in_double_ ? "double" : "float") + ", where the least is about " +
                two_digits(least_error / rounding_share) + (in_double_ ? "" : "; use double"));
  }

  if (can_narrow && (stalled || order_ == highest)) {
    narrowing_ *= 0.8;
    progress_.orders_since += stalled_orders;
  }
  progress_.stalls += stalled ? 1 : 0;
  // Near rounding the steps are short, since more orders may gain nothing.
  const double excess = (may_be_rounding ? miss.relative / tolerance_ : miss.beyond_both) / truncation_share;
  const double needed = std::max(1.0, std::ceil(std::log(excess) / std::log(gain_per_order)));
  const int most = std::min(highest - order_, may_be_rounding ? stalled_orders : highest);
  const auto added = static_cast<int>(std::min<double>(needed, most));
  order_ += added;
  progress_.orders_since += added;
  return false;
}

}  // namespace detail
}  // namespace perch::fmm
