#pragma once

#include <cstdint>
#include <vector>

namespace perch::detail {

/// Times this close count as equal even where their intervals part: identical code differs by about as much.
inline constexpr double tie_share = 0.02;

/// A median with its 95% confidence interval.
struct Estimate {
  double median = 0;
  double low = 0;
  double high = 0;
  int samples = 0;
};

/// The interval comes from order statistics, so it assumes no distribution. Under six samples, which cannot give 95%,
/// it is their range.
Estimate estimate(std::vector<double> samples);

/// Whether both ends of the interval are within the share `precision` of the median.
bool is_tight(const Estimate& time, double precision);

/// Whether the intervals overlap or the medians are within tie_share.
bool tied(const Estimate& a, const Estimate& b);

/// The largest power of two that is at most `items`; 0 for none.
inline std::int64_t size_class(std::int64_t items) {
  if (items <= 0) return 0;
  for (int shift = 1; shift < 64; shift *= 2) items |= items >> shift;
  return items - (items >> 1);
}

}  // namespace perch::detail
