#pragma once

#include <functional>
#include <vector>

#include <perch/engine/queue.hpp>
#include <perch/engine/search.hpp>

namespace perch {

/// How long to sample: a deck's `measure` key.
struct MeasureSettings {
  double precision = 0.01;  ///< Stop once each median's 95% interval is within this share of it.
  double budget = 2.0;      ///< Seconds of sampling.
  int min_samples = 7;
  int max_samples = 200;
  bool cold = false;  ///< Flush the last-level cache before each sample.
};

namespace engine {

struct SamplingHooks {
  /// Called before each sample with the share of the budget that is spent. It may throw.
  std::function<void(double)> progress = [](double) {};

  /// Returns the maximum over all processes that sample together, so that they make the same decisions.
  std::function<double(double)> slowest = [](double mine) { return mine; };

  /// If set, it is called before each sample, untimed, and a sample is a single pass.
  std::function<void()> reset = {};

  int baseline = -1;  ///< The position of a launch that is timed only for comparison.
  double grace = 1;   ///< See SearchLimits.

  /// The fraction of a pass that each launch runs; its times are divided by that. Empty if all run whole passes.
  std::vector<double> pass_shares = {};
};

struct Measurement {
  Timing time;  ///< The time of one pass.
  Stop stopped = Stop::none;
};

/// Times launches that have run at least once, by driving a Search. Short passes are repeated back to back.
std::vector<Measurement> sample(Queue& queue, const std::vector<Launch>& launches, const MeasureSettings& settings,
                                const SamplingHooks& hooks = {});

}  // namespace engine
}  // namespace perch
