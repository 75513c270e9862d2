#pragma once

#include <cstdint>
#include <vector>

namespace perch::engine {

/// Times this close count as equal even where their intervals part: identical code differs by about as much.
inline constexpr double tie_share = 0.02;

/// How far above the fastest's median a simpler candidate's interval may start, and its median be, for it to win a tie.
inline constexpr double most_regret = 0.03;
inline constexpr double most_median_regret = 0.1;

/// A median time with its 95% confidence interval.
struct Timing {
  double median = 0;
  double low = 0;
  double high = 0;
  int samples = 0;
};

/// Of two middle samples the median is the quicker, since noise only adds time. The interval comes from order
/// statistics, so it assumes no distribution. Under six samples, which cannot give 95%, it is their range.
Timing estimate(std::vector<double> samples);

/// Whether there is an interval, and both its ends are within the share `precision` of the median.
bool is_tight(const Timing& time, double precision);

/// Whether the intervals overlap or the medians are within tie_share. A single sample ties within a factor of two.
bool tied(const Timing& a, const Timing& b);

/// The positions of the times that tie with the fastest, that one included; times without samples are passed over. The
/// one to recommend comes first: the earliest, and so the simplest, within the limits on regret.
std::vector<int> tied_for_fastest(const std::vector<Timing>& times);

/// The largest power of two that is at most `items`; 0 for none.
inline std::int64_t size_class(std::int64_t items) {
  if (items <= 0) return 0;
  for (int shift = 1; shift < 64; shift *= 2) items |= items >> shift;
  return items - (items >> 1);
}

}  // namespace perch::engine
