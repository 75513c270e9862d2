#include "workloads/args/reference.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace perch::app {
namespace {

constexpr int float_digits = std::numeric_limits<float>::digits;

ArgsReference::Interval sum_in_any_order(const std::vector<float>& terms) {
  double sum = 0;
  double magnitude = 0;
  for (const float term : terms) {
    sum += term;
    magnitude += std::abs(term);
  }
  constexpr float infinity = std::numeric_limits<float>::infinity();
  if (magnitude > std::numeric_limits<float>::max() / 2) return {-infinity, infinity};

  // If every term is a multiple of the last place of the largest possible partial sum, nothing is ever rounded.
  int exponent = 0;
  std::frexp(magnitude, &exponent);
  const double last_place = std::ldexp(1.0, exponent - float_digits);
  const bool exact =
      std::all_of(terms.begin(), terms.end(), [&](double term) { return std::fmod(term, last_place) == 0; });
  const double slack = exact ? 0 : static_cast<double>(terms.size() - 1) * last_place / 2;
  return {static_cast<float>(sum - slack), static_cast<float>(sum + slack)};
}

float multiply_add(float x, float factor, float offset, bool fused) {
  if (fused) return std::fma(x, factor, offset);
  const volatile float product = x * factor;  // volatile prevents fusing.
  return product + offset;
}

}  // namespace

ArgsReference::ArgsReference(const std::vector<std::vector<float>>& constants, std::int64_t updates)
    : factor_(constants[0][0]), updates_(updates) {
  std::vector<float> terms{constants[1][1] / constants[0][2]};
  for (std::size_t list = 2; list < constants.size(); ++list) {
    terms.insert(terms.end(), constants[list].begin(), constants[list].end());
  }
  offset_ = sum_in_any_order(terms);
}

ArgsReference::Interval ArgsReference::result(float x, bool fused) const {
  Interval range{x, x};
  for (std::int64_t update = 0; update < updates_; ++update) {
    if (factor_ < 0) std::swap(range.low, range.high);
    range = {multiply_add(range.low, factor_, offset_.low, fused),
             multiply_add(range.high, factor_, offset_.high, fused)};
  }
  return range;
}

}  // namespace perch::app
