#pragma once

#include <cstddef>
#include <vector>

#include <perch/engine/result.hpp>

// Whether a time has changed. An interval describes one run only; two runs also differ in clock speed, neighbours and
// page placement, so a change must clear whatever noise the two files reveal as well.
namespace perch::engine {

enum class Change {
  same,
  faster,
  slower,
  unclear,  ///< The medians differ by more than the threshold, but noise could explain it.
  unknown   ///< It is clearly slower, but so was the machine.
};

/// One variant in both runs.
struct TimePair {
  Timing before;
  Timing after;
  bool dropped = false;      ///< Either run stopped sampling it early, as a clear loser.
  double drift = 0;          ///< See ceiling_drift.
  bool busy_before = false;  ///< Other programs took the cores, which can explain any slowness of that run.
  bool busy_after = false;
};

/// How far apart two runs on one machine measured the ceilings that bear on a bottleneck, as a share.
double ceiling_drift(const Machine& before, const Machine& after, Bottleneck bottleneck);

/// A verdict for each pair. They are judged together: the more there are, the likelier it is that one strays.
std::vector<Change> judge_changes(const std::vector<TimePair>& pairs, double threshold);

}  // namespace perch::engine
