#include "run/budget.hpp"

#include <algorithm>
#include <limits>

#include <perch/core/error.hpp>

namespace perch::app {
namespace {

/// A shorter part of a pass is too noisy to extrapolate from.
constexpr double least_part_seconds = 0.01;

/// Part of the data may fit in a cache when the whole does not. Units are therefore cut only if a launch lasts this
/// many times as long as copying its data, so that caching changes its time by a few percent at most.
constexpr double least_copy_multiple = 20;

/// Bounds on time(part) / time(half of it) for extrapolating. A lower ratio shows a fixed cost or an underfilled
/// device, and a higher one a disturbance.
constexpr double least_growth = 1.8;
constexpr double most_growth = 3;

/// Finds how far to shorten a variant's pass, by timing parts that double in size. A part is identified by its number
/// of halvings, which apply to the launches until one is left and then to the units.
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
    // A pass stays whole if there is time for the check and one sample. A part must leave time for min_samples.
    longest_whole_ = std::max(each / 2, 4 * least_part_seconds);
    shortest_part_ = std::max(each / (experiment.measure.min_samples + 1) / 2, least_part_seconds);

    if (launches_ > 1 && !planned.problem.with_launches(1)) return;
    while (halved(launches_, launch_halvings_) > 1) ++launch_halvings_;
    if (context.machine.copy_gbs == 0) return;
    const std::int64_t bytes =
        footprint(planned.problem, chunk.host().units).total() + planned.problem.layout().table_bytes;
    copy_seconds_ = ranks_.max(static_cast<double>(bytes) / (context.machine.copy_gbs * 1e9));
    const WorkLayout& whole = planned.problem.layout();
    while (!whole.one_chunk && halved(units_, unit_halvings_) > whole.reference_units) ++unit_halvings_;
  }

  Pass part(int halvings) const { return {planned_, chunk_, of_launches(halvings), halvings - of_launches(halvings)}; }

  double share(int halvings) const {
    return unit_share(halvings) * static_cast<double>(halved(launches_, of_launches(halvings))) /
           static_cast<double>(launches_);
  }

  /// The halvings to apply; 0 keeps the whole pass. With `has_plan`, units share work and so are never cut.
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
      // Normalised to an exact doubling, since halving rounds up.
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

  /// Seconds on the slowest rank, or `no_time` for an unsupported launch, which the experiment's check reports.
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
  std::int64_t units_;       ///< The largest unit count of any rank.
  int launch_halvings_ = 0;  ///< The halvings that leave one launch.
  int unit_halvings_ = 0;    ///< The halvings that leave at most `reference_units`.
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
