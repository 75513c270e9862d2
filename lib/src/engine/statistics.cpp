#include <perch/engine/statistics.hpp>

#include <algorithm>
#include <cmath>

namespace perch::engine {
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

Timing estimate(std::vector<double> samples) {
  if (samples.empty()) return {};
  std::sort(samples.begin(), samples.end());
  const std::size_t n = samples.size();
  const std::size_t outside = outside_interval(n);
  return {samples[(n - 1) / 2], samples[outside], samples[n - 1 - outside], static_cast<int>(n)};
}

bool is_tight(const Timing& time, double precision) {
  return time.samples > 1 && std::max(time.median - time.low, time.high - time.median) <= precision * time.median;
}

bool tied(const Timing& a, const Timing& b) {
  const bool overlap = a.low <= b.high && b.low <= a.high;
  const double margin = std::min(a.samples, b.samples) > 1 ? 1 + tie_share : 2;
  return overlap || std::max(a.median, b.median) <= margin * std::min(a.median, b.median);
}

std::vector<int> tied_for_fastest(const std::vector<Timing>& times) {
  Timing fastest;
  for (const Timing& time : times) {
    if (time.samples > 0 && (fastest.samples == 0 || time.median < fastest.median)) fastest = time;
  }
  std::vector<int> ties;
  for (int i = 0; i < static_cast<int>(times.size()); ++i) {
    if (times[i].samples > 0 && tied(times[i], fastest)) ties.push_back(i);
  }
  std::stable_partition(ties.begin(), ties.end(), [&](int i) {
    return times[i].low <= (1 + most_regret) * fastest.median &&
           times[i].median <= (1 + most_median_regret) * fastest.median;
  });
  return ties;
}

}  // namespace perch::engine
