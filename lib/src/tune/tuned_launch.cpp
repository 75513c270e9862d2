#include <perch/core/error.hpp>
#include <perch/engine/names.hpp>
#include <perch/tune/tuner.hpp>

namespace perch::detail {
namespace {

/// The name, as the launch spells it, of a placement that was forced on the tuner.
std::string_view forced_name(const AnyLaunch& launch, const PlacedKernels& kernels, std::string_view forced) {
  std::vector<std::string> names;
  for (int position = 0; position < kernels.count; ++position) {
    const PlacementInfo& known = *kernels[position].placement;
    if (engine::same_name(forced, known.name) || engine::same_name(forced, known.alias)) return known.name;
    names.emplace_back(known.name);
  }
  throw Error("\"" + launch.label + "\": " + engine::unknown_name("placement", forced, names));
}

}  // namespace

void run_tuned(const Tuner& tuner, TuningKey& key, const AnyLaunch& launch, const PlacedKernels& kernels,
               const Instruments& instruments) {
  const auto list = [&](std::string_view forced) {
    std::vector<CheckedCandidate> all = list_candidates(launch, kernels);
    return forced.empty() ? all : runnable(all, forced_name(launch, kernels, forced), launch.label);
  };
  const std::optional<Trial> settled = settled_trial(tuner, key);
  key.captured = !settled && instruments.is_captured(launch);
  for (Trial trial = settled ? *settled : begin_trial(tuner, key, std::cref(list));;) {
    const PlacedKernel& kernel = kernels[trial.kernel];
    const auto run = [&] { plan_and_run(launch, kernel, trial.settings); };
    try {
      if (trial.kind == Trial::Kind::plain) return run();
      if (trial.kind == Trial::Kind::watched) return finish_watch(tuner, trial, instruments.watch(launch).patterns);
      launch.store_as(trial.settings.storage);  // Building a layout is no part of its time.
      const TeamShape& shape = trial.settings.shape;
      const std::string region = "perch::Tuner::trial::" + std::string(kernel.placement->name) +
                                 (shape.team_size > 0 ? "/" + to_string(shape) : "");
      return finish_trial(tuner, trial, instruments.time(launch, region, std::cref(run)));
    } catch (const UnsupportedLaunch&) {
      trial.captured = instruments.is_captured(launch);
      const std::optional<Trial> other = reject_trial(tuner, trial);
      if (!other) throw;
      trial = *other;
    }
  }
}

}  // namespace perch::detail
