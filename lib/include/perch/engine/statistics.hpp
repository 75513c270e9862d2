#pragma once

#include <cstdint>
#include <vector>

namespace perch::engine {

/// Medians within this fraction tie even if their intervals do not overlap, since identical code varies that much.
inline constexpr double tie_share = 0.02;

/// A simpler candidate wins a tie only if low <= (1 + most_regret) m and median <= (1 + most_median_regret) m, where m
/// is the fastest median.
inline constexpr double most_regret = 0.03;
inline constexpr double most_median_regret = 0.1;

/// A median time with its 95% confidence interval.
struct Timing {
  double median = 0;
  double low = 0;
  double high = 0;
  int samples = 0;
};

/// The median is the lower of two middle samples, since noise only adds time. The interval comes from order statistics,
/// so it assumes no distribution. Fewer than six samples cannot give 95%, and the interval is then their range.
Timing estimate(std::vector<double> samples);

/// Whether there is an interval, and both its ends are within the share `precision` of the median.
bool is_tight(const Timing& time, double precision);

/// Whether the intervals overlap or the medians are within tie_share. A single sample ties within a factor of two.
bool tied(const Timing& a, const Timing& b);

/// The indices of the times that tie with the fastest, including it. Times without samples are ignored. The first is
/// the one to recommend: the lowest index, and so the simplest, within the regret limits.
std::vector<int> tied_for_fastest(const std::vector<Timing>& times);

/// The largest power of two that is at most `items`; 0 for none.
inline std::int64_t size_class(std::int64_t items) {
  if (items <= 0) return 0;
  for (int shift = 1; shift < 64; shift *= 2) items |= items >> shift;
  return items - (items >> 1);
}

}  // namespace perch::engine
