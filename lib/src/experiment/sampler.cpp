#include <perch/engine/sampler.hpp>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <limits>
#include <numeric>

namespace perch::engine {
namespace {

constexpr double batch_seconds = 2e-3;  // Much longer than the clock's resolution and a launch's latency.
constexpr int most_repeats = 4096;
constexpr double long_pass_seconds = 20e-3;  // A pass this long needs no warm-up.

/// Resets the output and flushes the cache as requested. Returns the seconds that this took.
double prepare_sample(Queue& queue, bool cold, const SamplingHooks& hooks) {
  const auto start = std::chrono::steady_clock::now();
  if (hooks.reset) hooks.reset();
  if (cold) queue.flush_cache();
  queue.fence();
  return hooks.slowest(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
}

}  // namespace

std::vector<Measurement> sample(Queue& queue, const std::vector<Launch>& launches, const MeasureSettings& settings,
                                const SamplingHooks& hooks) {
  std::vector<int> kernels(launches.size());
  std::iota(kernels.begin(), kernels.end(), 0);
  if (hooks.baseline >= 0) kernels[hooks.baseline] = -1;
  Search search(kernels,
                {settings.precision, settings.min_samples, settings.max_samples, std::numeric_limits<int>::max(),
                 SearchLimits().most_cost, settings.budget, hooks.grace, true});
  const bool single_pass = settings.cold || hooks.reset;
  std::vector<int> repeats(launches.size(), 1);
  while (!search.settled()) {
    hooks.progress(std::min(1.0, search.spent() / settings.budget));
    const int i = search.next();
    double cost = single_pass ? prepare_sample(queue, settings.cold, hooks) : 0;
    for (;;) {
      const double seconds = hooks.slowest(queue.time(launches[i], repeats[i]));
      cost += seconds;
      if (single_pass || seconds >= batch_seconds / 2 || repeats[i] == most_repeats) {
        const double share = hooks.pass_shares.empty() ? 1 : hooks.pass_shares[i];
        search.record(i, seconds / repeats[i] / share, cost, seconds / repeats[i] >= long_pass_seconds);
        break;
      }
      const double wanted = seconds > 0 ? std::ceil(repeats[i] * batch_seconds / seconds) : most_repeats;
      repeats[i] = static_cast<int>(std::min<double>(wanted, most_repeats));
    }
  }
  std::vector<Measurement> measurements(launches.size());
  for (int i = 0; i < static_cast<int>(launches.size()); ++i) measurements[i] = {search.time(i), search.stopped(i)};
  return measurements;
}

}  // namespace perch::engine
