#include "run/run_case.hpp"

#include <algorithm>

#include "run/audit.hpp"
#include "run/choose.hpp"
#include "run/experiment.hpp"
#include "run/output_writer.hpp"
#include "study/report/format.hpp"

namespace perch::app {
namespace {

/// Timing has run over the output, so the file comes from a fresh pass of the best variant, with a check of its own.
void write_output(const PlannedCase& planned, const detail::Experiment& experiment, LoadedChunk& chunk,
                  RunContext& context, CaseResult& result) {
  const std::filesystem::path& path = planned.deck_case.output;
  experiment.progress("writing " + path.string(), 0);
  const auto best = result.named(result.best) - result.variants.data();
  const Launch& launch = experiment.variants[best].launch;
  chunk.reset_output();
  launch();
  if (const Mismatch found = Audit(planned.problem, chunk, context.ranks).check(launch).own; !found.passed) {
    VariantResult& variant = result.variants[best];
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

}  // namespace

CaseResult run_case(const PlannedCase& planned, RunContext& context) {
  const WorkLayout& layout = planned.problem.layout();
  context.progress(planned.deck_case.name + ": loading", 0);
  LoadedChunk chunk(planned.problem, context.ranks.share(layout.units), context);
  BoundCase bound = bind_case(planned, chunk, context);
  detail::Experiment& experiment = bound.experiment;
  Audit audit(planned.problem, chunk, context.ranks);
  experiment.check = [&](const Launch& launch) { return audit.check(launch); };
  experiment.twin = [&](const detail::Variant& best) {
    return planned.adapter->bind(best.description.options, Purpose::twin, chunk.queue(), chunk.device());
  };
  if (const double share = static_cast<double>(layout.reference_units) * context.ranks.size() /
                           static_cast<double>(std::max<std::int64_t>(layout.units, 1));
      share < 1) {
    experiment.description.notes.push_back("Checked: a sample of " + detail::figure_text(100 * share) +
                                           "% against the reference, and all of the output for gaps and NaN.");
  }

  CaseResult result = run_experiment(experiment, chunk.queue(), context.machine);
  if (result.best.empty() && result.first_failed() == nullptr)
    throw SystemError(result.name + ": " + result.variants.front().reason);
  if (!planned.deck_case.output.empty() && result.first_failed() == nullptr) {
    write_output(planned, experiment, chunk, context, result);
  }
  if (planned.automatic) {
    remember_choice(planned, result, bound.setup_seconds, context);
    keep_only_choices(planned, result);
  }
  return result;
}

}  // namespace perch::app
