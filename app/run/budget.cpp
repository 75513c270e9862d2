#include "run/budget.hpp"

#include <algorithm>
#include <limits>

#include <perch/core/error.hpp>

namespace perch::app {
namespace {

/// A shorter part would not stand for the whole.
constexpr double least_part_seconds = 0.01;

/// A part of the data may fit in a cache that the whole does not. So units are cut only where a launch takes this many
/// times as long as copying its data, and the cache can hide no more than a few percent.
constexpr double least_copy_multiple = 20;

/// How much longer than its first half a part must take for its time to be scaled up. Less means that a fixed cost
/// weighs in, or that the device is not yet full; more, that something disturbed it.
constexpr double least_growth = 1.8;
constexpr double most_growth = 3;

/// Finds how far to cut a variant, by timing parts that double in size. A part is named by how often the whole is
/// halved to give it: in launches until one is left, and then in units.
class PassCutter {
 public:
  PassCutter(const PlannedCase& planned, const engine::Experiment& experiment, LoadedChunk& chunk,
             const RunContext& context)
      : planned_(planned),
        chunk_(chunk),
        ranks_(context.ranks),
        launches_(planned.problem.layout().launches),
        units_(static_cast<std::int64_t>(ranks_.max(static_cast<double>(chunk.host().units.count)))) {
    const auto runs = [](const engine::Variant& variant) { return variant.description.status == Status::ok; };
    const double each =
        (experiment.measure.budget + experiment.grace) /
        static_cast<double>(std::count_if(experiment.variants.begin(), experiment.variants.end(), runs));
    // A whole pass is kept if there is time for the check and one sample. A part leaves time for min_samples.
    longest_whole_ = std::max(each / 2, 4 * least_part_seconds);
    shortest_part_ = std::max(each / (experiment.measure.min_samples + 1) / 2, least_part_seconds);

    if (launches_ > 1 && !planned.problem.with_launches(1)) return;
    while (halved(launches_, launch_halvings_) > 1) ++launch_halvings_;
    if (context.machine.copy_gbs == 0) return;
    const std::int64_t bytes =
        footprint(planned.problem, chunk.host().units).total() + planned.problem.layout().table_bytes;
    copy_seconds_ = ranks_.max(static_cast<double>(bytes) / (context.machine.copy_gbs * 1e9));
    while (halved(units_, unit_halvings_) > planned.problem.layout().reference_units) ++unit_halvings_;
  }

  Pass part(int halvings) const { return {planned_, chunk_, of_launches(halvings), halvings - of_launches(halvings)}; }

  double share(int halvings) const {
    return unit_share(halvings) * static_cast<double>(halved(launches_, of_launches(halvings))) /
           static_cast<double>(launches_);
  }

  /// 0 keeps the whole pass. A variant that `has_plan` shares work among its units, so it keeps them all.
  int halvings_for(const Candidate& variant, bool has_plan) const {
    const int most = launch_halvings_ + (has_plan ? 0 : unit_halvings_);
    if (most == 0 || units_ == 0) return 0;
    chunk_.reset_output();
    if (time(variant, most) == no_time) return 0;  // This also warms it up.
    double half = no_time;
    for (int halvings = most; halvings > 0; --halvings) {
      double seconds = time(variant, halvings);
      if (seconds >= shortest_part_) seconds = std::min(seconds, time(variant, halvings));
      if (seconds == no_time || seconds / share(halvings) <= longest_whole_) return 0;
      if (halvings > launch_halvings_ && seconds / unit_share(halvings) < least_copy_multiple * copy_seconds_) {
        halvings = launch_halvings_ + 1;  // The next part has all the units.
        half = no_time;
        continue;
      }
      // As if the step were a doubling, which rounding up can make it fall short of.
      const double growth = seconds / half * 2 * share(halvings + 1) / share(halvings);
      if (seconds >= shortest_part_ && growth >= least_growth && growth <= most_growth) return halvings;
      half = seconds;
    }
    return 0;
  }

 private:
  static constexpr double no_time = std::numeric_limits<double>::infinity();

  int of_launches(int halvings) const { return std::min(halvings, launch_halvings_); }

  double unit_share(int halvings) const {
    return static_cast<double>(halved(units_, halvings - of_launches(halvings))) / static_cast<double>(units_);
  }

  /// On the slowest rank. The experiment's check reports a refusal.
  double time(const Candidate& variant, int halvings) const {
    double seconds = 0;
    try {
      const Pass pass = part(halvings);
      seconds = chunk_.queue().time(pass.bind(variant, Purpose::compute), 1);
    } catch (const UnsupportedLaunch&) {
      seconds = no_time;
    }
    return ranks_.max(seconds);
  }

  const PlannedCase& planned_;
  LoadedChunk& chunk_;
  const Ranks& ranks_;
  std::int64_t launches_;
  std::int64_t units_;       ///< Of the rank that has most.
  int launch_halvings_ = 0;  ///< Down to one launch.
  int unit_halvings_ = 0;    ///< Down to what the host reference does in a moment.
  double longest_whole_ = 0;
  double shortest_part_ = 0;
  double copy_seconds_ = 0;
};

}  // namespace

std::vector<Pass> fit_to_budget(const PlannedCase& planned, engine::Experiment& experiment, LoadedChunk& chunk,
                                const RunContext& context) {
  const PassCutter cutter(planned, experiment, chunk, context);
  std::vector<Pass> passes;
  for (std::size_t i = 0; i < experiment.variants.size(); ++i) {
    VariantResult& variant = experiment.variants[i].description;
    experiment.progress("sizing " + variant.name, 0);
    const int halvings =
        variant.status == Status::ok ? cutter.halvings_for(variant.options, variant.setup_seconds > 0) : 0;
    passes.push_back(cutter.part(halvings));
    if (halvings == 0) continue;
    experiment.variants[i].launch = passes.back().bind(variant.options, Purpose::compute);
    variant.pass_share = cutter.share(halvings);
  }
  return passes;
}

}  // namespace perch::app
