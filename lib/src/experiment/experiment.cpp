#include <perch/engine/experiment.hpp>

#include <algorithm>

#include <perch/core/error.hpp>

#include "experiment/verdict.hpp"

namespace perch::engine {
namespace {

constexpr double twin_budget_share = 0.25;

class ExperimentRun {
 public:
  ExperimentRun(const Experiment& experiment, Queue& queue, const Machine& machine)
      : experiment_(experiment), queue_(queue), machine_(machine), result_(experiment.description) {
    for (const Variant& variant : experiment.variants) {
      result_.variants.emplace_back(variant.description).bytes = experiment.work.bytes;
    }
  }

  CaseResult run() {
    if (experiment_.prune) prune();
    check();
    const std::vector<std::size_t> right = with_status_ok();
    const auto contender = std::find_if(right.begin(), right.end(), [&](std::size_t i) { return !is_baseline(i); });
    if (contender == right.end()) {
      result_.verdict = result_.first_failed() != nullptr ? "No variant gave the right result, so nothing was timed."
                                                          : "No variant could be launched.";
    } else if (experiment_.work.empty) {
      result_.best = result_.variants[*contender].name;
      result_.verdict = "There are no work items, so there is nothing to time.";
    } else {
      queue_.busy_share();
      const std::size_t best = time(right);
      time_twin(best);
      result_.busy = experiment_.slowest(queue_.busy_share());
      judge(result_, experiment_.variants[best], experiment_.work, machine_);
    }
    return result_;
  }

 private:
  bool is_baseline(std::size_t i) const { return result_.variants[i].name == baseline_name; }

  std::vector<std::size_t> with_status_ok() const {
    std::vector<std::size_t> positions;
    for (std::size_t i = 0; i < result_.variants.size(); ++i) {
      if (result_.variants[i].status == Status::ok) positions.push_back(i);
    }
    return positions;
  }

  void set_status(std::size_t i, Status status, const std::string& reason) {
    result_.variants[i].status = status;
    result_.variants[i].reason = reason;
  }

  void prune() {
    const std::vector<std::size_t> runnable = with_status_ok();
    const auto why = [&](std::size_t i) {
      return detail::why_pruned(result_.variants[i].options.placement(), result_.access);
    };
    if (std::none_of(runnable.begin(), runnable.end(),
                     [&](std::size_t i) { return !is_baseline(i) && why(i).empty(); }))
      return;
    for (const std::size_t i : runnable) {
      if (!why(i).empty()) set_status(i, Status::skipped, why(i));
    }
  }

  void note(std::size_t i, const Mismatch& mismatch) {
    result_.variants[i].error = mismatch.error;
    if (!mismatch.passed) return set_status(i, Status::failed, "wrong result: " + mismatch.detail);
    result_.limited_by_rounding = result_.limited_by_rounding || mismatch.limited_by_rounding;
    std::vector<std::string>& notes = result_.notes;
    if (!mismatch.detail.empty() && std::count(notes.begin(), notes.end(), mismatch.detail) == 0)
      notes.push_back(mismatch.detail);
  }

  void check() {
    for (const std::size_t i : with_status_ok()) {
      const Launch& launch = experiment_.variants[i].launch;
      experiment_.progress("checking " + result_.variants[i].name,
                           static_cast<double>(i) / static_cast<double>(result_.variants.size()));
      experiment_.reset();
      std::string refused;
      try {
        launch();
      } catch (const UnsupportedLaunch& refusal) {
        refused = refusal.what();
      }
      if (experiment_.slowest(refused.empty() ? 0 : 1) > 0) {
        set_status(i, Status::skipped, refused.empty() ? "another process cannot launch it" : refused);
      } else if (experiment_.check) {
        const Finding finding = experiment_.check(i);
        for (const std::size_t earlier : with_status_ok()) {
          if (earlier < i && !finding.earlier.passed) note(earlier, finding.earlier);
        }
        note(i, finding.own);
      }
    }
  }

  std::vector<Measurement> sampled(const std::vector<Launch>& launches, int baseline, const MeasureSettings& settings,
                                   const std::string& what, const std::vector<double>& pass_shares = {}) {
    return sample(
        queue_, launches, settings,
        {[&](double fraction) { experiment_.progress(what, fraction); }, experiment_.slowest,
         experiment_.reset_each_sample ? experiment_.reset : nullptr, baseline, experiment_.grace, pass_shares});
  }

  /// Returns the position of the variant to recommend.
  std::size_t time(const std::vector<std::size_t>& right) {
    std::vector<Launch> launches;
    std::vector<double> pass_shares;
    int baseline = -1;
    for (const std::size_t i : right) {
      if (is_baseline(i)) baseline = static_cast<int>(launches.size());
      launches.push_back(experiment_.variants[i].launch);
      pass_shares.push_back(result_.variants[i].pass_share);
    }
    const std::vector<Measurement> times = sampled(launches, baseline, experiment_.measure, "timing", pass_shares);
    std::vector<Timing> contenders(result_.variants.size());
    for (std::size_t k = 0; k < right.size(); ++k) {
      VariantResult& variant = result_.variants[right[k]];
      variant.seconds = times[k].time;
      variant.stopped = times[k].stopped;
      const double copied = times[k].time.median * machine_.copy_gbs * 1e9;
      if (copied > 0) variant.copy_fraction = static_cast<double>(variant.bytes) / copied;
      if (!is_baseline(right[k]) && variant.stopped != Stop::dropped) contenders[right[k]] = times[k].time;
    }
    const std::vector<int> ties = tied_for_fastest(contenders);
    result_.best = result_.variants[ties.front()].name;
    for (std::size_t k = 1; k < ties.size(); ++k) result_.ties.push_back(result_.variants[ties[k]].name);

    const std::int64_t touched = experiment_.work.memory_bytes;
    const bool streams = experiment_.slowest(touched > machine_.cache_bytes ? 1 : 0) > 0;
    if (experiment_.work.bytes > 0) result_.cache = streams ? CacheState::streaming : CacheState::resident;
    if (experiment_.measure.cold) result_.cache = CacheState::cold;
    return ties.front();
  }

  /// Times the twin alternately with the best variant, and keeps only their ratio. Otherwise any drift since the best
  /// was timed would be mistaken for the cost of the lookups.
  void time_twin(std::size_t i) {
    const Variant& best = experiment_.variants[i];
    const Launch twin = experiment_.twin && best.reads_table ? experiment_.twin(i) : nullptr;
    if (!twin) return;
    MeasureSettings settings = experiment_.measure;
    settings.budget *= twin_budget_share;
    experiment_.reset();
    twin();
    const std::vector<Measurement> pair = sampled({best.launch, twin}, 1, settings, "timing without lookups");
    const Timing& time = pair[1].time;
    if (time.median > (1 + tie_share) * pair[0].time.median) {
      result_.notes.emplace_back("No twin: without its lookups the kernel ran slower, which bounds nothing.");
    } else if (time.median > 0) {
      const double scale = result_.named(result_.best)->seconds.value_or(Timing{}).median / pair[0].time.median;
      result_.twin_seconds = {time.median * scale, time.low * scale, time.high * scale, time.samples};
    }
  }

  const Experiment& experiment_;
  Queue& queue_;
  const Machine& machine_;
  CaseResult result_;
};

}  // namespace

CaseResult run_experiment(const Experiment& experiment, Queue& queue, const Machine& machine) {
  return ExperimentRun(experiment, queue, machine).run();
}

}  // namespace perch::engine
