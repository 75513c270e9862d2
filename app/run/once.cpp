#include "run/run_case.hpp"

#include "run/choose.hpp"
#include "run/experiment.hpp"
#include "run/once_pipeline.hpp"
#include "run/verify.hpp"

namespace perch::app {
namespace {

Mismatch stream_case(const Case& deck_case, const Problem& problem, Adapter& adapter, const Candidate& variant,
                     RunContext& context) {
  const Ranks& ranks = context.ranks;
  const ChunkPlan plan = plan_chunks(problem, context);
  OutputWriter output(deck_case.output, problem.layout(), ranks);
  Pipeline pipeline(problem, plan, adapter, variant, context.device, output);

  // The ranks synchronise after each step, so that an error on one stops the others at once.
  const double steps = ranks.max(static_cast<double>(pipeline.steps()));
  for (std::int64_t step = 0; step < static_cast<std::int64_t>(steps); ++step) {
    context.progress(deck_case.name, static_cast<double>(step) / steps);
    pipeline.step(step);
    if (ranks.max(pipeline.checked().passed ? 0 : 1) > 0) break;
  }
  Mismatch checked = worst_over_ranks(pipeline.checked(), ranks);
  if (checked.passed) output.commit();
  return checked;
}

}  // namespace

CaseResult run_once(const PlannedCase& planned, RunContext& context) {
  const Case& deck_case = planned.deck_case;
  CaseResult result = describe_case(planned);
  VariantResult& ran = result.variants.emplace_back(choose_variant(planned, context));
  const Mismatch checked = stream_case(deck_case, planned.problem, *planned.adapter, ran.options, context);
  add_findings(planned, context.ranks, checked.passed, result);
  ran.error = checked.error;
  ran.bytes = bytes_needed(planned.problem, planned.problem.layout().table_bytes);
  if (checked.passed) {
    result.best = ran.name;
    result.output = deck_case.output.string();
    result.verdict = "Ran " + ran.name + " once, without timing it. " +
                     (checked.limited_by_rounding ? "The result is limited by rounding." : "The sampled check passed.");
    result.limited_by_rounding = checked.limited_by_rounding;
    if (!checked.detail.empty()) result.notes.push_back(checked.detail);
  } else {
    ran.status = Status::failed;
    ran.reason = "wrong result: " + checked.detail;
    result.verdict = ran.name + " gave a wrong result. Nothing was written.";
  }
  return result;
}

}  // namespace perch::app
