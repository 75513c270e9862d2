#include "run/run_case.hpp"

#include <algorithm>

#include <perch/engine/report/format.hpp>

#include "run/audit.hpp"
#include "run/budget.hpp"
#include "run/choose.hpp"
#include "run/experiment.hpp"
#include "run/output_writer.hpp"

namespace perch::app {
namespace {

/// Timing has overwritten the output, so the best variant runs one more whole pass, which is checked and written.
void write_output(const PlannedCase& planned, const engine::Experiment& experiment, LoadedChunk& chunk,
                  RunContext& context, CaseResult& result) {
  const std::filesystem::path& path = planned.deck_case.output;
  experiment.progress("writing " + path.string(), 0);
  const auto best = result.named(result.best) - result.variants.data();
  VariantResult& variant = result.variants[best];
  const Pass whole(planned, chunk);
  const Launch launch =
      variant.pass_share < 1 ? whole.bind(variant.options, Purpose::compute) : experiment.variants[best].launch;
  chunk.reset_output();
  launch();
  Audit audit(planned.problem, chunk, whole.units(), context.ranks);
  if (const Mismatch found = audit.check(launch).own; !found.passed) {
    variant = {variant.name, variant.options, Status::failed, "wrong result: " + found.detail,
               {},           found.error,     variant.bytes};
    result.verdict = result.best + " gave a wrong result when it was run again. Nothing was written.";
    result.best.clear();
    result.bottleneck = {};
    result.ties.clear();
    result.twin_seconds.reset();
    return;
  }
  chunk.fetch_output({chunk.host().units});
  OutputWriter writer(path, planned.problem.layout(), context.ranks);
  writer.write(planned.problem.slice(chunk.host().units).output, chunk.host().output);
  writer.commit();
  result.output = path.string();
}

/// A note on how much was checked; empty if the reference checks everything.
std::string sample_note(const WorkLayout& layout, const engine::Experiment& experiment, const Ranks& ranks) {
  const double share = static_cast<double>(layout.reference_units) * ranks.size() /
                       static_cast<double>(std::max<std::int64_t>(layout.units, 1));
  if (share >= 1) return {};
  const bool any_cut = std::any_of(experiment.variants.begin(), experiment.variants.end(),
                                   [](const engine::Variant& variant) { return variant.description.pass_share < 1; });
  if (any_cut) return "Checked: a sample against the reference, and all that was computed for gaps and NaN.";
  return "Checked: a sample of " + engine::figure_text(100 * share) +
         "% against the reference, and all of the output for gaps and NaN.";
}

}  // namespace

CaseResult run_case(const PlannedCase& planned, RunContext& context) {
  const WorkLayout& layout = planned.problem.layout();
  context.progress(planned.deck_case.name + ": loading", 0);
  LoadedChunk chunk(planned.problem, context.ranks.share(layout.units), context);
  engine::Experiment experiment = bind_case(planned, chunk, context);
  const std::vector<Pass> passes = fit_to_budget(planned, experiment, chunk, context);
  Audit audit(planned.problem, chunk, chunk.host().units, context.ranks);
  experiment.check = [&](std::size_t i) {
    const engine::Variant& variant = experiment.variants[i];
    if (variant.description.pass_share == 1) return audit.check(variant.launch);
    return Audit(passes[i].problem(), chunk, passes[i].units(), context.ranks).check(variant.launch);
  };
  experiment.twin = [&](std::size_t i) {
    return passes[i].bind(experiment.variants[i].description.options, Purpose::twin);
  };
  if (const std::string note = sample_note(layout, experiment, context.ranks); !note.empty())
    experiment.description.notes.push_back(note);

  CaseResult result = run_experiment(experiment, chunk.queue(), context.machine);
  if (result.best.empty() && result.first_failed() == nullptr)
    throw SystemError(result.name + ": " + result.variants.front().reason);
  add_findings(planned, context.ranks, result.first_failed() == nullptr, result);
  if (!planned.deck_case.output.empty() && result.first_failed() == nullptr) {
    write_output(planned, experiment, chunk, context, result);
  }
  if (planned.automatic) {
    remember_choice(planned, result, context);
    keep_only_choices(planned, result);
  }
  return result;
}

}  // namespace perch::app
