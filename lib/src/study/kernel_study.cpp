#include <perch/study/kernel_study.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include <perch/core/error.hpp>
#include <perch/engine/environment.hpp>
#include <perch/tune/tuner.hpp>

namespace perch::detail {
namespace {

constexpr const char* scatter_advice =
    "a ScatterView that has copies reaches its View only through contribute, so study a function that launches and "
    "then "
    "contributes";

engine::VariantResult describe_candidate(const CheckedCandidate& candidate) {
  engine::VariantResult variant{candidate["placement"].name(), candidate};
  if (!candidate["team"].empty()) variant.name += "/" + candidate["team"].name();
  if (!candidate["tables"].empty()) variant.name += "/tables=" + candidate["tables"].name();
  for (const char* storage : {"layout", "search"}) {
    if (!candidate[storage].empty()) variant.name += "/" + candidate[storage].name();
  }
  const Support& support = candidate.support;
  variant.status = !support                  ? engine::Status::skipped
                   : support.same_as.empty() ? engine::Status::ok
                                             : engine::Status::same_as;
  if (!support) variant.reason = support.reason;
  variant.same_as = support.same_as;
  return variant;
}

void check_options(const StudyOptions& options) {
  const MeasureSettings& measure = options.measure;
  for (const auto& [name, value] : {std::pair{"bytes", options.bytes},
                                    {"flops", options.flops},
                                    {"tolerance", options.tolerance.value_or(0)},
                                    {"measure.precision", measure.precision},
                                    {"measure.budget", measure.budget}}) {
    if (!(value >= 0 && value < 1e18))
      throw Error(fmt::format("perch::study: {} is {}, but must be from 0 to 1e18", name, value));
  }
  if (const double scale = options.scale.value_or(0); !(scale >= 0 && std::isfinite(scale)))
    throw Error(fmt::format("perch::study: scale is {}, but must be finite and not negative", scale));
  if (measure.min_samples < 1 || measure.max_samples < 1)
    throw Error("perch::study: measure.min_samples and max_samples must be 1 or more");
}

class StudyRun {
 public:
  StudyRun(KernelStudy& study, const StudyOptions& options) : study_(study), options_(options) {
    engine::CaseResult& description = experiment_.description;
    description.name = description.group = study.label;
    description.workload = "study";
    description.items = study.items;
    description.item_name = study.item_name;
    description.parameters = {{study.item_name + "s", study.items}};
    for (const CheckedCandidate& candidate : study.candidates) {
      experiment_.variants.push_back(
          {describe_candidate(candidate), [&study, &candidate] { study.launch(candidate); }, arithmetic()});
    }
    if (options.baseline) experiment_.variants.push_back({{engine::baseline_name, {}}, options.baseline, arithmetic()});
    const auto bytes = static_cast<std::int64_t>(options.bytes);
    experiment_.work = {bytes, bytes, 1, study.items == 0};
    experiment_.measure = options.measure;
    // A deck can be run again with a larger budget at no cost, whereas a study may need its program rebuilt.
    experiment_.grace = std::max(1.0, 10 * options.measure.budget);
    experiment_.prune = !options.time_hopeless;
    experiment_.reset = [this] { reset(); };
    experiment_.check = [this](std::size_t /*variant*/) { return engine::Finding{compare()}; };
    if (study.items == 0) experiment_.check = nullptr;
  }

  void reset() {
    for (const auto& output : study_.outputs) output->reset();
  }

  void restore() {
    for (const auto& output : study_.outputs) output->start = Output::Start::saved;
    reset();
  }

  StudyResult run(engine::Queue& queue, const engine::Machine& machine) {
    const CheckedCandidate simplest = runnable(study_.candidates, {}, study_.label).front();
    const std::optional<Watched> watched = watch();
    if (watched && !watched->overrun.empty())
      return failure(machine, "an index is outside its table", "Mend the kernel: " + watched->overrun + ".");
    const std::string unchecked =
        make_reference(options_.baseline ? options_.baseline : [&] { study_.launch(simplest); });
    if (!unchecked.empty() && study_.items > 0) return failure(machine, "its result cannot be checked", unchecked);
    if (watched) offer_twin(*watched);
    if (!options_.baseline && runnable(study_.candidates, {}, study_.label).size() == 1)
      note("There is one candidate and no baseline, so the result was compared only with a second run.");

    StudyResult found{{machine, {engine::run_experiment(experiment_, queue, machine)}}, {}, {}};
    engine::CaseResult& result = found.results.cases.front();
    found.kernels.resize(result.variants.size());
    for (std::size_t i = 0; i < study_.candidates.size(); ++i) {
      engine::VariantResult& variant = result.variants[i];
      if (variant.name == result.best) {
        found.best = study_.candidates[i];
        if (!study_.candidates[i].tables.empty())
          result.notes.push_back(variant.name + " has " + study_.candidates[i].tables + ".");
      }
      if (!variant.seconds || !study_.launch_without_fence) continue;
      if (experiment_.reset_each_sample) reset();
      found.kernels[i] = queue.kernels_of([&] { study_.launch_without_fence(study_.candidates[i]); });
      if (found.kernels[i].empty()) continue;
      variant.registers = found.kernels[i].front().registers;
      variant.local_bytes = found.kernels[i].front().local_bytes;
      variant.occupancy = found.kernels[i].front().occupancy;
    }
    found.passed = study_.items > 0 && found.best && result.first_failed() == nullptr;
    if (found.passed && result.named(result.best)->seconds.value_or(engine::Timing{}).samples > 1) {
      engine::TuningCache cache(engine::cache_path(options_.use_cache, options_.cache_file));
      for (const engine::CacheKey& key : study_.cache_keys) cache.store(key, to_string(*found.best));
    }
    return found;
  }

 private:
  void note(std::string text) { experiment_.description.notes.push_back(std::move(text)); }

  engine::Arithmetic arithmetic() const {
    const auto& outputs = study_.outputs;
    return {options_.flops,
            std::any_of(outputs.begin(), outputs.end(), [](const auto& output) { return output->holds_double(); })};
  }

  engine::Mismatch compare() {
    engine::Mismatch worst;
    for (const auto& output : study_.outputs) {
      engine::Mismatch mismatch = output->compare();
      if (!mismatch.passed) {
        if (!output->changed()) mismatch.detail += fmt::format(". The launch wrote none of it; {}", scatter_advice);
        return mismatch;
      }
      worst.error = std::max(worst.error, mismatch.error);
    }
    return worst;
  }

  std::optional<Watched> watch() {
    if (!study_.watch) return {};
    try {
      Watched watched = study_.watch(nullptr);
      experiment_.description.access = watched.patterns;
      for (const AccessPattern& pattern : watched.patterns) {
        experiment_.description.parameters.emplace_back("entries of " + pattern.table, pattern.entries);
      }
      return watched;
    } catch (const UnsupportedLaunch&) {
      note("Indices were not checked: the watching accessor takes too many registers for this team size.");
      return {};
    }
  }

  /// The result of a study that ends before any candidate has run.
  StudyResult failure(const engine::Machine& machine, const char* reason, const std::string& verdict) const {
    engine::CaseResult result = experiment_.description;
    for (const engine::Variant& variant : experiment_.variants) {
      if (variant.description.status != engine::Status::ok || variant.description.name == engine::baseline_name)
        continue;
      result.variants.push_back(
          {variant.description.name, variant.description.options, engine::Status::failed, reason});
    }
    result.verdict = verdict + " Nothing was timed.";
    return {{machine, {result}}, {}, {}};
  }

  /// Computes the reference, and returns why it is unusable, or an empty string. An output that already holds the
  /// result would let a candidate that writes nothing pass, so it is reset to zeros, or then to ones.
  std::string make_reference(const engine::Launch& reference) {
    const auto& outputs = study_.outputs;
    if (std::all_of(outputs.begin(), outputs.end(), [](const auto& output) { return output->empty(); }))
      return "There is nothing to compare: name the Views that the kernel writes in perch::outputs.";
    for (bool settled = false; !settled;) {
      reset();
      reference();
      settled = true;
      for (const auto& output : outputs) {
        if (output->empty() || output->changed()) continue;
        if (output->start == Output::Start::ones) {
          return fmt::format(
              "There is nothing to compare in {}: {} does not write it. Name only the Views that it writes in "
              "perch::outputs; {}.",
              output->label(), options_.baseline ? "the baseline" : "the kernel", scatter_advice);
        }
        output->start = output->start == Output::Start::saved ? Output::Start::zeros : Output::Start::ones;
        settled = false;
      }
    }
    for (const auto& output : outputs) output->keep_as_reference();
    reference();
    experiment_.reset_each_sample = !compare().passed;
    return {};
  }

  /// Why the no-lookup twin cannot be timed; empty if it can.
  std::string why_no_twin(const Watched& real) {
    if (!study_.twin) return "the entries are too large";
    for (std::size_t i = 0; i < real.totals.size() && !options_.twin; ++i) {
      if (!real.totals[i].steady)
        return "work items make different numbers of lookups, so the table's values may steer the kernel";
      if (study_.may_hold_offsets[i] && !real.totals[i].all_read_first_entry) {
        return "the entries may be offsets into memory. Set options.twin if the first can stand in for any other";
      }
    }
    reset();
    const Watched checked_run = study_.watch(&real);
    const auto same_count = [](const AccessPattern& a, const AccessPattern& b) {
      return 50 * std::abs(a.lookups - b.lookups) <= a.lookups;
    };
    const bool same_work =
        std::equal(real.patterns.begin(), real.patterns.end(), checked_run.patterns.begin(), same_count);
    return checked_run.overrun.empty() && same_work ? "" : "the table's values steer the kernel";
  }

  void offer_twin(const Watched& real) {
    if (!options_.twin.value_or(true) || study_.items == 0) return;
    if (const std::string reason = why_no_twin(real); !reason.empty()) return note("No twin: " + reason + ".");
    experiment_.twin = [this](std::size_t /*variant*/) { return study_.twin; };
  }

  KernelStudy& study_;
  const StudyOptions& options_;
  engine::Experiment experiment_;
};

}  // namespace

StudyResult run_study(KernelStudy& study, const StudyOptions& options, engine::Queue& queue,
                      const engine::Machine& machine) {
  check_options(options);
  StudyRun run(study, options);
  StudyResult result;
  try {
    result = run.run(queue, machine);
  } catch (...) {
    run.restore();
    throw;
  }
  run.restore();
  return result;
}

}  // namespace perch::detail
