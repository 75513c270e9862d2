#include "run/measure.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <numeric>

#include <perch/tune/search.hpp>

#include "run/interrupt.hpp"

namespace perch::app {
namespace {

constexpr double batch_seconds = 2e-3;  // Long beside the clock's resolution and a launch's latency.
constexpr int most_repeats = 4096;
constexpr double long_pass_seconds = 20e-3;  // Such a pass warms itself up.
constexpr double grace_seconds = 1;          // How far past the budget sampling may go to reach its fewest rounds.

bool out_of_time(double spent, double budget, bool enough_rounds) {
  return spent >= budget + (enough_rounds ? 0 : grace_seconds);
}

bool clearly_behind(const detail::Estimate& time, const detail::Estimate& leader) {
  return time.low > 2 * leader.median || (time.samples >= 3 && time.low > 1.1 * leader.high);
}

std::size_t fastest_of(const std::vector<Measurement>& measurements, const std::vector<std::size_t>& among) {
  return *std::min_element(among.begin(), among.end(), [&](std::size_t a, std::size_t b) {
    return measurements[a].time.median < measurements[b].time.median;
  });
}

}  // namespace

Stopwatch::Stopwatch(Queue& queue, const Ranks& ranks, const std::vector<Launch>& launches, bool cold)
    : queue_(queue),
      ranks_(ranks),
      launches_(launches),
      cold_(cold),
      repeats_(launches.size(), 1),
      spent_(launches.size()) {}

double Stopwatch::spent() const { return std::accumulate(spent_.begin(), spent_.end(), 0.0); }

double Stopwatch::sample(std::size_t launch) {
  throw_if_interrupted();
  if (cold_) {
    const auto start = std::chrono::steady_clock::now();
    queue_.flush_cache();
    queue_.fence();
    spent_[launch] += ranks_.max(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  for (int& repeats = repeats_[launch];;) {
    const double seconds = ranks_.max(queue_.time(launches_[launch], repeats));
    spent_[launch] += seconds;
    if (cold_ || seconds >= batch_seconds / 2 || repeats == most_repeats) return seconds / repeats;
    const double wanted = seconds > 0 ? std::ceil(repeats * batch_seconds / seconds) : most_repeats;
    repeats = static_cast<int>(std::min<double>(wanted, most_repeats));
  }
}

std::vector<Measurement> measure(Queue& queue, const Ranks& ranks, const std::vector<Launch>& launches,
                                 const MeasureSettings& settings, const std::function<void(double)>& progress) {
  Stopwatch watch(queue, ranks, launches, settings.cold);
  std::vector<std::vector<double>> samples(launches.size());
  std::vector<Measurement> results(launches.size());
  std::vector<std::size_t> running(launches.size());
  std::iota(running.begin(), running.end(), 0);

  for (const std::size_t i : running) {
    if (const double warm_up = watch.sample(i); warm_up >= long_pass_seconds) samples[i].push_back(warm_up);
  }
  for (int round = 1; !running.empty(); ++round) {
    for (std::size_t turn = 0; turn < running.size(); ++turn) {
      const std::size_t i = running[(turn + round) % running.size()];
      if (static_cast<int>(samples[i].size()) < round) samples[i].push_back(watch.sample(i));
      results[i].time = detail::estimate(samples[i]);
    }
    progress(std::min(1.0, watch.spent() / settings.budget));

    // A loser still gets its fewest samples, for a figure worth reporting, unless they cost more than its share.
    const bool enough = round >= settings.min_samples;
    const double share = (settings.budget + grace_seconds) / static_cast<double>(launches.size());
    const detail::Estimate leader = results[fastest_of(results, running)].time;
    const auto loses = [&](std::size_t i) {
      return clearly_behind(results[i].time, leader) && (enough || watch.spent(i) >= share);
    };
    const auto losers = std::stable_partition(running.begin(), running.end(), [&](std::size_t i) { return !loses(i); });
    const auto tight = [&](std::size_t i) { return enough && detail::is_tight(results[i].time, settings.precision); };
    const bool at_most = round >= settings.max_samples;
    const bool done =
        at_most || std::all_of(running.begin(), losers, tight) || out_of_time(watch.spent(), settings.budget, enough);

    const auto first_to_stop = done ? running.begin() : losers;
    for (auto i = first_to_stop; i != running.end(); ++i) {
      const char* cut_short = i >= losers ? "dropped" : at_most ? "max_samples" : "budget";
      results[*i].stopped = done && tight(*i) ? "precision" : cut_short;
    }
    running.erase(first_to_stop, running.end());
  }
  return results;
}

std::vector<std::size_t> tied_for_fastest(const std::vector<Measurement>& measurements) {
  std::vector<std::size_t> field;
  for (std::size_t i = 0; i < measurements.size(); ++i) {
    if (measurements[i].stopped != "dropped") field.push_back(i);
  }
  if (field.empty()) return field;
  const detail::Estimate fastest = measurements[fastest_of(measurements, field)].time;
  const auto apart = [&](std::size_t i) { return !detail::tied(measurements[i].time, fastest); };
  field.erase(std::remove_if(field.begin(), field.end(), apart), field.end());
  // One outlier among few samples makes an interval wide, which must not get a far slower variant recommended.
  const auto close = [&](std::size_t i) { return measurements[i].time.median <= 1.1 * fastest.median; };
  std::stable_partition(field.begin(), field.end(), close);
  return field;
}

std::size_t race(Queue& queue, const Ranks& ranks, const std::vector<Launch>& launches,
                 const MeasureSettings& settings) {
  // Every variant of a deck is a kernel of its own, with its own warm-up, and there may be many.
  constexpr int launches_per_candidate = 5;
  std::vector<int> kernels(launches.size());
  std::iota(kernels.begin(), kernels.end(), 0);
  const int count = static_cast<int>(launches.size());
  detail::Search search(kernels, std::max(detail::Search::default_launches, launches_per_candidate * count));

  Stopwatch watch(queue, ranks, launches, settings.cold);
  while (!search.settled()) {
    const int rounds = search.finished_rounds();
    if (rounds > 0 && out_of_time(watch.spent(), settings.budget, rounds >= 3)) break;
    const int candidate = search.next();
    search.record(candidate, watch.sample(candidate));
  }
  return search.best();
}

}  // namespace perch::app
