#include "report/change.hpp"

#include <algorithm>
#include <cmath>

namespace perch::engine {
namespace {

constexpr double z_95 = 1.96;

/// With fewer samples, even their whole range is not a 95% interval for the median.
constexpr int enough_samples = 6;

/// The allowance for a time that has no trustworthy interval.
constexpr double rough_allowance = 0.25;

/// Caps the allowance for scatter, since real changes scatter too and could otherwise hide any regression.
constexpr double most_scatter_allowance = 0.25;

/// Ceilings that moved by more than this show that the runs cannot be compared.
constexpr double most_drift_allowance = 0.25;

/// An upper bound on the z within which all of `count` standard normal draws lie with 95% probability (Bonferroni).
double joint_z(std::size_t count) { return std::sqrt(z_95 * z_95 + 2 * std::log(static_cast<double>(count))); }

/// The standard deviation of the log ratios, from the shortest range that holds half of them. A change common to all
/// variants, or to any one group of them, does not widen it.
double log_scatter(const std::vector<TimePair>& pairs) {
  if (pairs.size() < 3) return 0;
  std::vector<double> logs;
  logs.reserve(pairs.size());
  for (const auto& pair : pairs) logs.push_back(std::log(pair.after.median) - std::log(pair.before.median));
  std::sort(logs.begin(), logs.end());
  const std::size_t span = (logs.size() - 1) / 2;
  double shortest = logs.back() - logs.front();
  for (std::size_t i = 0; i + span < logs.size(); ++i) shortest = std::min(shortest, logs[i + span] - logs[i]);
  // Half of a normal distribution spans 1.349 deviations. In a small sample the shortest half is narrower than that.
  return shortest / 1.349 * (1 + 10 / static_cast<double>(logs.size()));
}

/// Whether `slow` exceeds `fast` by more than `margin` with both intervals stretched about their medians.
bool clearly_above(const Timing& slow, const Timing& fast, double stretch, double margin) {
  const double least = slow.median * std::pow(std::min(slow.low / slow.median, 1.0), stretch);
  const double most = fast.median * std::pow(std::max(fast.high / fast.median, 1.0), stretch);
  return least > most * (1 + margin);
}

double share_apart(double a, double b) { return a > 0 && b > 0 ? std::max(a / b, b / a) - 1 : 0; }

}  // namespace

double ceiling_drift(const Machine& before, const Machine& after, Bottleneck bottleneck) {
  const double copy = share_apart(before.copy_gbs, after.copy_gbs);
  if (bottleneck == Bottleneck::launch) return std::max(copy, share_apart(before.launch_seconds, after.launch_seconds));
  return std::max({copy, share_apart(before.float_gflops, after.float_gflops),
                   share_apart(before.double_gflops, after.double_gflops)});
}

std::vector<Change> judge_changes(const std::vector<TimePair>& pairs, double threshold) {
  if (pairs.empty()) return {};
  const double z = joint_z(pairs.size());
  const double scatter = std::min(std::expm1(z * log_scatter(pairs)), most_scatter_allowance);
  std::vector<Change> changes;
  for (const auto& [before, after, dropped, drift, busy_before, busy_after] : pairs) {
    const bool rough = dropped || std::min(before.samples, after.samples) < enough_samples;
    const double margin = threshold + drift + scatter + (rough ? rough_allowance : 0);
    if (!busy_after && clearly_above(after, before, z / z_95, margin)) {
      changes.push_back(Change::slower);
    } else if (!busy_before && clearly_above(before, after, z / z_95, margin)) {
      changes.push_back(Change::faster);
    } else if (clearly_above(after, before, z / z_95, margin - drift + std::min(drift, most_drift_allowance))) {
      changes.push_back(Change::unknown);
    } else {
      changes.push_back(share_apart(before.median, after.median) > threshold ? Change::unclear : Change::same);
    }
  }
  return changes;
}

}  // namespace perch::engine
