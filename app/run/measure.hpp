#pragma once

#include <functional>
#include <string>
#include <vector>

#include <perch/tune/statistics.hpp>

#include "model/case.hpp"
#include "model/device.hpp"
#include "run/ranks.hpp"

namespace perch::app {

/// Takes samples. Collective: all ranks see the slowest one's times, so they all decide alike.
class Stopwatch {
 public:
  Stopwatch(Queue& queue, const Ranks& ranks, const std::vector<Launch>& launches, bool cold);

  /// The seconds of one pass. Short passes are timed in batches, unless the cache is to be cold.
  double sample(std::size_t launch);

  /// The seconds used so far, by all launches and by one.
  double spent() const;
  double spent(std::size_t launch) const { return spent_[launch]; }

 private:
  Queue& queue_;
  const Ranks& ranks_;
  const std::vector<Launch>& launches_;
  bool cold_;
  std::vector<int> repeats_;
  std::vector<double> spent_;
};

struct Measurement {
  detail::Estimate time;
  std::string stopped;  ///< See VariantResult.
};

/// Times launches that have run at least once, in interleaved rounds. `progress` takes the share of the budget spent.
std::vector<Measurement> measure(Queue& queue, const Ranks& ranks, const std::vector<Launch>& launches,
                                 const MeasureSettings& settings, const std::function<void(double)>& progress);

/// The measurements that cannot be told apart from the fastest, that one included. The one to recommend comes first.
std::vector<std::size_t> tied_for_fastest(const std::vector<Measurement>& measurements);

/// The position of the launch that the tuner's search settles on, or that leads when the budget ends.
std::size_t race(Queue& queue, const Ranks& ranks, const std::vector<Launch>& launches,
                 const MeasureSettings& settings);

}  // namespace perch::app
