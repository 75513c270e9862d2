#include "run/run_case.hpp"

#include <algorithm>
#include <memory>

#include "arrays/output.hpp"
#include "run/audit.hpp"
#include "run/choose.hpp"
#include "run/chunk.hpp"
#include "run/interrupt.hpp"
#include "run/measure.hpp"
#include "run/once.hpp"
#include "run/variants.hpp"
#include "run/verdict.hpp"
#include "run/verify.hpp"

namespace perch::app {
namespace {

constexpr double twin_budget_share = 0.25;

Timing to_timing(const detail::Estimate& time) { return {time.median, time.low, time.high, time.samples}; }

bool any_variant_failed(const CaseResult& result) {
  return std::any_of(result.variants.begin(), result.variants.end(),
                     [](const VariantResult& variant) { return variant.status == Status::failed; });
}

void reject_variant(VariantResult& variant, const std::string& reason, double error) {
  variant.status = Status::failed;
  variant.reason = reason;
  variant.error = error;
  variant.seconds.reset();
  variant.copy_fraction = 0;
  variant.stopped.clear();
}

/// The best variant was right at first and wrong in the pass that made the output.
void retract_best(CaseResult& result, const std::string& reason, double error) {
  for (VariantResult& variant : result.variants) {
    if (variant.name == result.best) reject_variant(variant, reason, error);
  }
  result.verdict = result.best + " gave a wrong result when it was run again. Nothing was written.";
  result.best = result.bottleneck = "";
  result.ties.clear();
  result.twin_seconds.reset();
}

/// One case on this rank's share, step by step.
class CaseRun {
 public:
  CaseRun(const Case& deck_case, const Problem& problem, RunContext& context)
      : case_(deck_case),
        problem_(problem),
        context_(context),
        adapter_(problem.adapter()),
        plan_(plan_variants(deck_case, *adapter_, false)),
        chunk_(problem, context.ranks.share(problem.layout().units), context),
        result_(describe_case(deck_case, problem)) {}

  CaseResult run() {
    const ResolvedPlan resolved = resolve_auto(case_, problem_, *adapter_, chunk_, plan_, context_);
    verify(resolved.variants);
    if (right_.empty()) {
      result_.verdict = "No variant gave the right result. Nothing was timed or written.";
      return result_;
    }
    const std::size_t best = time();
    explain(best);
    if (context_.ranks.size() == 1 && !case_.output.empty() && !any_variant_failed(result_)) write(launches_[best]);
    remember_choices(resolved.choices, result_, context_.ranks);
    return result_;
  }

 private:
  Launch bind(const Options& options, Purpose purpose) {
    return adapter_->bind(options, purpose, chunk_.queue(), chunk_.host(), chunk_.device());
  }

  std::vector<Measurement> sample(const std::vector<Launch>& launches, const MeasureSettings& settings,
                                  const std::string& what) {
    return measure(chunk_.queue(), context_.ranks, launches, settings,
                   [&](double fraction) { context_.progress(case_.name + ": " + what, fraction); });
  }

  void verify(const std::vector<PlannedVariant>& variants) {
    Audit audit(problem_, chunk_);
    std::vector<std::pair<std::size_t, Launch>> examined;
    for (const PlannedVariant& planned : variants) {
      const std::size_t position = result_.variants.size();
      VariantResult& variant = result_.variants.emplace_back();
      variant.name = planned.name;
      variant.options = planned.options;
      variant.reason = planned.support.reason;
      variant.same_as = planned.same_as;
      variant.bytes = bytes_moved(problem_);
      if (planned.support.kind != Support::Kind::distinct) {
        variant.status = planned.support.kind == Support::Kind::skipped ? Status::skipped : Status::same_as;
        continue;
      }
      throw_if_interrupted();
      context_.progress(case_.name + ": verifying " + planned.name,
                        static_cast<double>(position) / static_cast<double>(variants.size()));
      audit.examine(examined.emplace_back(position, bind(planned.options, Purpose::compute)).second);
    }

    for (std::size_t i = 0; i < examined.size(); ++i) {
      auto& [position, launch] = examined[i];
      const Mismatch finding = worst_over_ranks(audit.findings()[i], context_.ranks);
      if (finding.passed) {
        result_.variants[position].error = finding.error;
        right_.push_back(position);
        launches_.push_back(std::move(launch));
      } else {
        reject_variant(result_.variants[position], "wrong result: " + finding.detail, finding.error);
      }
    }
  }

  /// Returns the best of the variants that are right.
  std::size_t time() {
    const std::vector<Measurement> times = sample(launches_, case_.measure, "timing");
    for (std::size_t i = 0; i < times.size(); ++i) {
      VariantResult& variant = result_.variants[right_[i]];
      variant.seconds = to_timing(times[i].time);
      variant.stopped = times[i].stopped;
      const double copied = times[i].time.median * context_.machine.copy_gbs * 1e9;
      if (copied > 0) variant.copy_fraction = static_cast<double>(variant.bytes) / copied;
    }
    const std::vector<std::size_t> tied = tied_for_fastest(times);
    result_.best = result_.variants[right_[tied.front()]].name;
    for (std::size_t i = 1; i < tied.size(); ++i) result_.ties.push_back(result_.variants[right_[tied[i]]].name);
    return tied.front();
  }

  void explain(std::size_t best) {
    const WorkLayout& layout = problem_.layout();
    const Footprint share = footprint(problem_, chunk_.host().units);
    const std::int64_t touched = (layout.in_place ? share.inputs : share.total()) + layout.table_bytes;
    const bool streams = context_.ranks.max(touched > context_.machine.cache_bytes ? 1 : 0) > 0;
    result_.cache = case_.measure.cold ? "cold" : streams ? "streaming" : "resident";

    const Options& options = result_.variants[right_[best]].options;
    Evidence evidence{problem_.arithmetic(options), layout.launches, {}};
    if (const Launch twin = bind(options, Purpose::twin)) {
      // The best is timed again beside its twin, so that drift since then is not taken for the table's cost.
      MeasureSettings settings = case_.measure;
      settings.budget *= twin_budget_share;
      twin();
      const std::vector<Measurement> pair = sample({launches_[best], twin}, settings, "timing without lookups");
      evidence.twin = {to_timing(pair[0].time), to_timing(pair[1].time)};
      result_.twin_seconds = to_timing(pair[1].time);
    }
    const Verdict verdict = judge(result_, evidence, context_.machine);
    result_.bottleneck = verdict.bottleneck;
    result_.verdict = verdict.text;
  }

  /// Timing has run over the output, so the file comes from a fresh pass with a check of its own.
  void write(const Launch& launch) {
    context_.progress(case_.name + ": writing " + case_.output.string(), 0);
    Audit audit(problem_, chunk_);
    audit.examine(launch);
    if (const Mismatch finding = worst_over_ranks(audit.findings().front(), context_.ranks); !finding.passed) {
      retract_best(result_, "wrong result: " + finding.detail, finding.error);
      return;
    }
    chunk_.fetch_output({chunk_.host().units});
    throw_if_interrupted();
    write_array(case_.output, problem_.layout().output_dtype, problem_.layout().output_shape, chunk_.host().output);
    result_.output = case_.output.string();
  }

  const Case& case_;
  const Problem& problem_;
  RunContext& context_;
  std::unique_ptr<Adapter> adapter_;
  std::vector<PlannedVariant> plan_;
  LoadedChunk chunk_;
  CaseResult result_;
  std::vector<std::size_t> right_;  ///< The variants that passed,
  std::vector<Launch> launches_;    ///< and their launches.
};

/// run_once knows how to put the ranks' shares together.
void write_over_ranks(Case pinned, const Problem& problem, RunContext& context, CaseResult& result) {
  for (const VariantResult& variant : result.variants) {
    if (variant.name != result.best) continue;
    for (const auto& [axis, value] : variant.options) {
      pinned.axes[axis] = {AxisRequest::Mode::listed, {value}, pinned.where};
    }
  }
  const CaseResult once = run_once(pinned, problem, context);
  result.output = once.output;
  if (any_variant_failed(once)) retract_best(result, once.variants.front().reason, once.variants.front().error);
}

}  // namespace

CaseResult describe_case(const Case& deck_case, const Problem& problem) {
  CaseResult result;
  result.name = deck_case.name;
  result.group = deck_case.group;
  result.workload = deck_case.workload->name();
  result.parameters = problem.parameters();
  for (const auto& swept : deck_case.swept) {
    result.swept.push_back(swept.first);
    const auto known = std::find_if(result.parameters.begin(), result.parameters.end(),
                                    [&](const auto& parameter) { return parameter.first == swept.first; });
    if (known == result.parameters.end()) result.parameters.push_back(swept);
  }
  result.items = problem.layout().items;
  result.item_name = problem.layout().item_name;
  return result;
}

std::int64_t bytes_moved(const Problem& problem) {
  return footprint(problem, {0, problem.layout().units}).total() + problem.layout().table_bytes;
}

CaseResult run_case(const Case& deck_case, const Problem& problem, RunContext& context) {
  context.progress(deck_case.name + ": loading", 0);
  CaseResult result = CaseRun(deck_case, problem, context).run();
  if (context.ranks.size() > 1 && !deck_case.output.empty() && !any_variant_failed(result)) {
    write_over_ranks(deck_case, problem, context, result);
  }
  return result;
}

}  // namespace perch::app
