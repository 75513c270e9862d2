#pragma once

#include <cstddef>
#include <vector>

#include <perch/engine/result.hpp>

// Decides whether a time has changed. An interval describes only one run, and two runs also differ in clock speed,
// other load and page placement. A change must therefore also exceed the noise estimated from the two files.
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
  bool busy_before = false;  ///< Other programs competed for the cores, which can explain any slowness of that run.
  bool busy_after = false;
};

/// The largest relative difference between two runs' ceilings, among those that matter for this bottleneck.
double ceiling_drift(const Machine& before, const Machine& after, Bottleneck bottleneck);

/// Classifies each pair. The intervals widen with the number of pairs, since a false alarm becomes likelier.
std::vector<Change> judge_changes(const std::vector<TimePair>& pairs, double threshold);

}  // namespace perch::engine
