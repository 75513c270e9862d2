#include "workloads/contraction/accuracy.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>

namespace perch::app {
namespace {

using greengard::Expansion;
using greengard::PerDegree;
using greengard::Wide;

struct PrecisionLimits {
  Wide tolerance;
  Wide floor;      ///< Below it, sums may lose digits to underflow whatever the kernel.
  Wide least;      ///< The least subnormal number.
  Wide safe_high;  ///< sqrt(max): the kernels' intermediate values are scaled by factorials.
};

template <class Real>
PrecisionLimits limits_for(Wide tolerance) {
  using Limits = std::numeric_limits<Real>;
  return {tolerance, Limits::min() / Limits::epsilon(), Limits::denorm_min(), std::sqrt(Limits::max())};
}

PrecisionLimits precision_limits(bool in_double) {
  return in_double ? limits_for<double>(1e-12) : limits_for<float>(2e-5);
}

Wide largest_of(const PerDegree& values) { return *std::max_element(values.begin(), values.end()); }

/// The slot of a degree's largest or NaN entry.
int largest_slot(const Expansion& expansion, int degree) {
  int largest = greengard::slot(degree, 0);
  for (int i = greengard::slot(degree, -degree); i <= greengard::slot(degree, degree); ++i) {
    if (std::isnan(std::norm(expansion[i]))) return i;
    if (std::norm(expansion[i]) > std::norm(expansion[largest])) largest = i;
  }
  return largest;
}

std::string complex_text(greengard::Complex value) {
  return fmt::format("{:.9g}{:+.9g}i", static_cast<double>(value.real()), static_cast<double>(value.imag()));
}

}  // namespace

Mismatch compare_sum(const std::vector<Translation>& terms, const Expansion& found) {
  const PrecisionLimits limits = precision_limits(terms.front().in_double);
  const auto add = [](auto& sum, const auto& term) {
    sum.resize(term.size());
    std::transform(term.begin(), term.end(), sum.begin(), sum.begin(), std::plus<>());
  };
  Expansion expected;
  PerDegree magnitudes;
  for (const auto& [op, in_double, in, shift] : terms) {
    const PerDegree sizes = greengard::norms(in);
    const Wide distance = greengard::length(shift);
    add(expected, greengard::translate(op, in, shift));
    add(magnitudes, greengard::magnitudes(op, sizes, distance));
  }
  Expansion difference(found.size());
  std::transform(found.begin(), found.end(), expected.begin(), difference.begin(), std::minus<>());
  const PerDegree errors = greengard::norms(difference);

  Mismatch worst;
  for (int j = 0; j < static_cast<int>(errors.size()); ++j) {
    const Wide scale = std::max(magnitudes[j], std::numeric_limits<Wide>::min());
    const auto error = static_cast<double>(errors[j] / scale);
    worst.error = std::max(worst.error, error);
    if (errors[j] <= limits.tolerance * scale) continue;
    const int i = largest_slot(difference, j);
    const bool near_underflow = magnitudes[j] > 0 && magnitudes[j] < 1 / limits.safe_high && std::isfinite(error);
    return {error, false,
            fmt::format("degree {}, m = {} is {}, not {}{}", j, i - greengard::slot(j, 0), complex_text(found[i]),
                        complex_text(expected[i]), near_underflow ? "; so near underflow, set `length_unit`" : "")};
  }
  return worst;
}

double underflow_threshold(bool in_double) { return static_cast<double>(2 * precision_limits(in_double).floor); }

bool has_tiny_power(fmm::Operator op, int order, const greengard::Vector& shift, bool in_double) {
  const auto distance = static_cast<double>(greengard::length(shift));
  return distance > 0 &&
         std::pow(distance, op == fmm::Operator::m2l ? -(2 * order + 1) : order) < underflow_threshold(in_double);
}

bool Translation::underflows_in(const Expansion& found) const {
  const PrecisionLimits limits = precision_limits(in_double);
  const PerDegree sizes = greengard::norms(in);
  const PerDegree magnitudes = greengard::magnitudes(op, sizes, greengard::length(shift));
  // An underflowed power of the shift is off by up to the least subnormal number, which `gains` amplify.
  const PerDegree gains = greengard::magnitudes(op, sizes, 1);
  for (std::size_t j = 0; j < magnitudes.size(); ++j) {
    const bool is_at_risk =
        magnitudes[j] < limits.floor || gains[j] * limits.least > limits.tolerance / 4 * magnitudes[j];
    if (magnitudes[j] > 0 && is_at_risk) return !compare_sum({*this}, found).passed;
  }
  return false;
}

bool Translation::may_overflow() const {
  const PerDegree sizes = greengard::norms(in);
  const Wide distance = greengard::length(shift);
  const Wide largest = std::max({largest_of(sizes), largest_of(greengard::magnitudes(op, sizes, distance)),
                                 largest_of(greengard::magnitudes(op, PerDegree(sizes.size(), 1), distance))});
  return !(largest <= precision_limits(in_double).safe_high);
}

// The asymmetry is judged by its effect on the result, since a degree that vanishes by symmetry is all rounding noise.
std::optional<int> Translation::asymmetric_slot() const {
  const PrecisionLimits limits = precision_limits(in_double);
  const PerDegree sizes = greengard::norms(in);
  const int order = static_cast<int>(sizes.size()) - 1;
  Expansion departure(in.size());
  for (int n = 0; n <= order; ++n) {
    for (int m = 0; m <= n; ++m) {
      departure[greengard::slot(n, -m)] = in[greengard::slot(n, -m)] - std::conj(in[greengard::slot(n, m)]);
    }
  }
  const PerDegree departures = greengard::norms(departure);
  const PerDegree effects = greengard::magnitudes(op, departures, greengard::length(shift));
  const PerDegree magnitudes = greengard::magnitudes(op, sizes, greengard::length(shift));
  bool shows = false;
  int worst = 0;
  for (int n = 0; n <= order; ++n) {
    // A quarter, to leave the rest of the tolerance to the kernel.
    shows = shows || effects[n] > limits.tolerance / 4 * (magnitudes[n] + limits.floor);
    if (departures[n] / (sizes[n] + limits.floor) > departures[worst] / (sizes[worst] + limits.floor)) worst = n;
  }
  return shows ? std::optional(largest_slot(departure, worst)) : std::nullopt;
}

}  // namespace perch::app
