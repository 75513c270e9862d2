#include <perch/tune/statistics.hpp>

#include <algorithm>
#include <cmath>

namespace perch::detail {
namespace {

/// How many samples the interval leaves out at each end. The number below the true median is Binomial(n, 1/2), so this
/// is the largest k with P(at most k below) <= 2.5%.
std::size_t outside_interval(std::size_t n) {
  double log_term = -static_cast<double>(n) * std::log(2.0);  // 2^-n itself would underflow.
  double tail = std::exp(log_term);
  for (std::size_t k = 0;; ++k) {
    log_term += std::log(static_cast<double>(n - k) / static_cast<double>(k + 1));
    tail += std::exp(log_term);
    if (tail > 0.025) return k;
  }
}

}  // namespace

Estimate estimate(std::vector<double> samples) {
  if (samples.empty()) return {};
  std::sort(samples.begin(), samples.end());
  const std::size_t n = samples.size();
  const std::size_t outside = outside_interval(n);
  return {(samples[(n - 1) / 2] + samples[n / 2]) / 2, samples[outside], samples[n - 1 - outside], static_cast<int>(n)};
}

bool is_tight(const Estimate& time, double precision) {
  return std::max(time.median - time.low, time.high - time.median) <= precision * time.median;
}

bool tied(const Estimate& a, const Estimate& b) {
  const bool overlap = a.low <= b.high && b.low <= a.high;
  return overlap || std::max(a.median, b.median) <= (1 + tie_share) * std::min(a.median, b.median);
}

}  // namespace perch::detail
