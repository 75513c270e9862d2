#include "run/verdict.hpp"

#include <fmt/core.h>

#include <algorithm>

#include <perch/tune/statistics.hpp>

namespace perch::app {
namespace {

/// How near the best variant comes to each limit: 1 is at the limit, and 0 is unknown.
struct Shares {
  double launch = 0;
  double memory = 0;
  double fma = 0;
};

std::string verdict_time(double seconds) {
  // Three digits round up to the next unit a little early.
  if (seconds >= 0.9995) return fmt::format("{:.2f} s", seconds);
  if (seconds >= 0.9995e-3) return fmt::format("{:.3g} ms", seconds * 1e3);
  if (seconds >= 0.9995e-6) return fmt::format("{:.3g} µs", seconds * 1e6);
  return fmt::format("{:.3g} ns", seconds * 1e9);
}

std::string verdict_percent(double share) { return fmt::format("{:.{}f}%", 100 * share, share < 0.01 ? 1 : 0); }
std::string verdict_factor(double factor) { return fmt::format("{:.{}f}×", factor, factor < 2 ? 2 : 1); }
double ratio_or_zero(double a, double b) { return b > 0 ? a / b : 0; }

Timing timing_of(const VariantResult& variant) { return variant.seconds.value_or(Timing{}); }

const VariantResult& variant_named(const CaseResult& result, const std::string& name) {
  return *std::find_if(result.variants.begin(), result.variants.end(),
                       [&](const VariantResult& variant) { return variant.name == name; });
}

bool lookups_dominate(const TwinTimes& times) {
  const double gain = ratio_or_zero(times.best.median, times.twin.median);
  if (gain >= 1.15 && times.twin.high < times.best.low) return true;
  // Noise only adds time: it can make the intervals overlap, but a real gap still shows at their low ends.
  return gain >= 1.5 && times.best.low >= 1.25 * times.twin.low;
}

std::string find_bottleneck(const Shares& shares, const Evidence& evidence, const VariantResult& best, bool resident) {
  if (shares.launch >= 0.5) return "launch";
  if (evidence.twin && lookups_dominate(*evidence.twin)) return "table";
  // A smaller share will do if it is the largest. The copy ceiling says nothing of data that many launches keep in the
  // cache.
  const double traffic = resident && evidence.launches > 1 ? 0 : shares.memory;
  if (shares.launch >= std::max({0.25, shares.fma, traffic})) return "launch";
  // With under an operation for every two bytes, there is nothing but moving them to wait for.
  const double flops = evidence.arithmetic.flops;
  const bool only_moves = flops > 0 && 2 * flops < static_cast<double>(best.bytes);
  const double near_ceiling = only_moves ? 0 : flops > 0 ? 0.6 : 0.4;
  return shares.memory >= near_ceiling && shares.memory > shares.fma ? "memory" : "compute";
}

/// The fastest timed variant that `global` is or amounts to.
const VariantResult* global_baseline(const CaseResult& result) {
  const VariantResult* baseline = nullptr;
  for (const VariantResult& variant : result.variants) {
    if (option(variant.options, "placement") != "global") continue;
    const VariantResult& timed = variant.status == Status::same_as ? variant_named(result, variant.same_as) : variant;
    if (!timed.seconds) continue;
    if (timed.name == result.best) return &timed;
    if (baseline == nullptr || timing_of(timed).median < timing_of(*baseline).median) baseline = &timed;
  }
  return baseline;
}

std::string recommendation(const CaseResult& result, const VariantResult& best) {
  const double seconds = timing_of(best).median;
  std::string text = fmt::format("Use {}: {} a pass", best.name, verdict_time(seconds));
  const VariantResult* global = global_baseline(result);
  const bool ahead = global != nullptr && global != &best &&
                     std::find(result.ties.begin(), result.ties.end(), global->name) == result.ties.end();
  if (ahead) {
    text += fmt::format(", {} as fast as {}", verdict_factor(ratio_or_zero(timing_of(*global).median, seconds)),
                        global->name);
  }
  if (result.ties.size() == 1) text += ", tied with " + result.ties.front();
  if (result.ties.size() > 1) text += fmt::format(", the simplest of {} that are tied", result.ties.size() + 1);
  return text + ".";
}

std::string bandwidth_clause(double share, const std::string& cache) {
  const std::string text = verdict_percent(share) + " of the copy ceiling";
  if (share <= 1.02) return cache == "resident" ? text + ", with data that fits in the cache" : text;
  return text +
         (cache == "resident"
              ? ", which it can pass because its data fits in the cache"
              : ", which it can pass because reads, and writes to what was just read, cost less than a copy's writes");
}

std::string limit_sentence(const std::string& bottleneck, const Shares& shares, const CaseResult& result,
                           const Evidence& evidence, double per_launch, const Machine& machine) {
  const std::string launch = fmt::format("{} per launch, beside {} for an empty launch", verdict_time(per_launch),
                                         verdict_time(machine.launch_seconds));
  if (bottleneck == "launch") return "The cost of launching is the limit: " + launch + ".";

  std::string text = bottleneck == "memory"    ? "Memory is the limit: it runs at "
                     : bottleneck == "compute" ? "The kernel's own instructions are the limit: it runs at "
                                               : "It runs at ";
  if (bottleneck != "memory" && shares.fma > 0) text += verdict_percent(shares.fma) + " of the FMA ceiling and ";
  text += bandwidth_clause(shares.memory, result.cache);
  return text + (evidence.launches > 1 ? "; it takes " + launch + "." : ".");
}

std::string table_sentence(const std::string& bottleneck, const TwinTimes& times) {
  const double gain = ratio_or_zero(times.best.median, times.twin.median);
  if (bottleneck == "table") {
    return "The table is the bottleneck: without lookups the kernel is " + verdict_factor(gain) + " as fast.";
  }
  if (lookups_dominate(times)) return "The table is not the main bottleneck, though its lookups take some of the time.";
  const bool gains = gain > 1 + detail::tie_share && times.twin.high < times.best.low;
  return "The table is not the bottleneck: without lookups the kernel is " +
         (gains ? "only " + verdict_percent(gain - 1) + " faster." : "not measurably faster.");
}

}  // namespace

Verdict judge(const CaseResult& result, const Evidence& evidence, const Machine& machine) {
  const VariantResult& best = variant_named(result, result.best);
  const double seconds = timing_of(best).median;
  const double launches = static_cast<double>(evidence.launches);
  const double gflops = evidence.arithmetic.in_double ? machine.double_gflops : machine.float_gflops;
  // Every launch of a pass moves the data again, and every rank has ceilings of its own.
  const Shares shares{ratio_or_zero(machine.launch_seconds * launches, seconds),
                      best.copy_fraction * launches / machine.ranks,
                      ratio_or_zero(evidence.arithmetic.flops, seconds * gflops * 1e9 * machine.ranks)};

  Verdict verdict{find_bottleneck(shares, evidence, best, result.cache == "resident"), {}};
  if (evidence.twin) verdict.text = table_sentence(verdict.bottleneck, *evidence.twin) + " ";
  verdict.text += recommendation(result, best) + " " +
                  limit_sentence(verdict.bottleneck, shares, result, evidence, seconds / launches, machine);
  return verdict;
}

}  // namespace perch::app
