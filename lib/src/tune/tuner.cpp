#include <perch/tune/tuner.hpp>

#include <algorithm>
#include <atomic>
#include <list>
#include <map>
#include <mutex>
#include <ostream>
#include <shared_mutex>
#include <unordered_map>
#include <utility>

#include <perch/core/error.hpp>
#include <perch/engine/environment.hpp>

#include "tune/override.hpp"
#include "tune/tuning_problem.hpp"

namespace perch {

using detail::TuningProblem;

struct Tuner::State {
  struct Label {
    std::list<TuningProblem> problems;  ///< A list, because trials point into it.
    std::atomic<const TuningProblem*> latest{nullptr};
  };
  using Lock = std::unique_lock<std::shared_mutex>;

  explicit State(TunerOptions given)
      : options(std::move(given)),
        cache(options.owns_cache ? engine::cache_path(options.use_cache, options.cache_file) : "", options.warn) {}

  /// Unfinished searches go into the cache, for the next run to resume.
  ~State() {
    for (const auto& entry : labels) {
      for (const TuningProblem& problem : entry.second.problems) {
        if (problem.settled() || problem.cache_entry().empty()) continue;
        cache.store(problem.stored_as(), problem.cache_entry(),
                    [&problem](const std::string& stored) { return problem.may_replace(stored); });
      }
    }
  }

  /// The element-wise maximum over the processes that tune together.
  std::vector<double> agreed(std::vector<double> values) const {
    if (options.agree && !values.empty()) options.agree(values.data(), static_cast<int>(values.size()));
    return values;
  }

  /// Needs the mutex, shared or not.
  TuningProblem* find(const detail::TuningKey& key) {
    const auto entry = by_name.find(key.label);
    if (entry == by_name.end()) return nullptr;
    Label& label = *entry->second;
    for (TuningProblem& problem : label.problems) {
      if (!problem.matches(key)) continue;
      label.latest.store(&problem, std::memory_order_relaxed);
      return &problem;
    }
    return nullptr;
  }

  TuningProblem& add(const detail::TuningKey& key, const detail::CandidateSource& candidates) {
    const std::string forced = engine::forced_placement(environment, key.label)
                                   .value_or(engine::forced_placement(options.placement, key.label).value_or(""));
    TuningProblem problem(key, candidates(forced), !forced.empty());
    const auto count = static_cast<double>(problem.candidates().size());
    if (const std::vector<double> range = agreed({count, -count}); range[0] != -range[1]) {
      throw Error("\"" + std::string(key.label) +
                  "\" can use different placements in different processes, so they cannot agree on one");
    }
    if (!problem.settled() && key.combines && !options.tune_reductions)
      problem.settle(0, TuningProblem::Source::reproducible);
    if (!problem.settled()) problem.resume(recall(problem));
    auto& [name, label] = *labels.try_emplace(std::string(key.label)).first;
    by_name.emplace(name, &label);
    label.latest = &label.problems.emplace_back(std::move(problem));
    return label.problems.back();
  }

  /// The problem's parsed cache entry, shared with all processes. Those without it pass -1 to `agree`'s maximum.
  std::vector<double> recall(TuningProblem& problem) {
    const std::lock_guard lock(cache_mutex);
    problem.recalled = cache.find(problem.stored_as()).value_or("");
    std::vector<double> parsed = problem.parse(problem.recalled);
    const auto length = static_cast<std::size_t>(agreed({static_cast<double>(parsed.size())})[0]);
    if (parsed.size() != length) parsed.assign(length, -1);
    return agreed(parsed);
  }

  /// Stores a settled choice. Releases `lock` first, so that other threads' launches do not wait for the file.
  void remember(const TuningProblem& problem, Lock& lock) {
    const std::string entry = problem.settled() ? problem.cache_entry() : "";
    lock.unlock();
    const std::lock_guard cache_lock(cache_mutex);
    if (!entry.empty()) cache.store(problem.stored_as(), entry);
  }

  /// Records a timed trial identically in all processes. False if the last candidate's launch was unsupported.
  bool conclude(const detail::Trial& trial, double seconds, bool refused) {
    Lock lock(mutex);
    auto& problem = *static_cast<TuningProblem*>(trial.problem);
    const bool was_settled = problem.settled();
    const std::vector<double> all = agreed({seconds, static_cast<double>(trial.items), refused ? 1.0 : 0.0});
    if (all[2] == 0) {
      problem.record(trial.candidate, all[0] / std::max(all[1], 1.0));
    } else if (!problem.reject(trial.candidate, refused_reason)) {
      return false;
    }
    if (!was_settled) remember(problem, lock);
    return true;
  }

  static constexpr const char* refused_reason = "the device refused the launch";

  const TunerOptions options;
  const std::string environment = engine::placement_setting();
  std::map<std::string, Label, std::less<>> labels;
  std::unordered_map<std::string_view, Label*> by_name;  ///< For launches, whose cost must not grow with the labels.
  engine::TuningCache cache;  ///< Declared after `labels`, which its destructor's final write reads.
  std::mutex cache_mutex;
  std::shared_mutex mutex;
};

Tuner::Tuner() : Tuner(TunerOptions{}) {}
Tuner::Tuner(TunerOptions options) : state_(std::make_shared<State>(std::move(options))) {}

std::optional<TunedChoice> Tuner::chosen(std::string_view label) const {
  const std::shared_lock lock(state_->mutex);
  const auto entry = state_->labels.find(label);
  if (entry == state_->labels.end()) return {};
  const TuningProblem& problem = *entry->second.latest;
  if (!problem.settled()) return {};
  const CheckedCandidate& choice = problem.candidates()[problem.best()];
  return TunedChoice{choice["placement"].name(), choice.shape(), choice.scratch_tables(), choice.layout(),
                     choice.search()};
}

void Tuner::report(std::ostream& out) const {
  const std::shared_lock lock(state_->mutex);
  if (state_->labels.empty()) out << "Nothing has been launched with this tuner.\n";
  for (const auto& entry : state_->labels) {
    for (const TuningProblem& problem : entry.second.problems) out << problem.explain();
  }
}

Tuner& default_tuner() {
  static Tuner tuner;
  return tuner;
}

namespace detail {

std::optional<Trial> settled_trial(const Tuner& tuner, const TuningKey& key) {
  auto& state = Internals::of(tuner);
  if (state.options.agree || is_studying()) return {};
  const std::shared_lock lock(state.mutex);
  TuningProblem* problem = state.find(key);
  if (problem == nullptr || !problem->settled() || !problem->candidates()[problem->best()].replayable) return {};
  return problem->plain_trial(problem->best(), key.items);
}

Trial begin_trial(const Tuner& tuner, const TuningKey& own_key, const CandidateSource& candidates) {
  auto& state = Internals::of(tuner);
  std::optional<TuningKey> agreed_key;
  const TuningKey& key = state.options.agree ? agreed_key.emplace(own_key) : own_key;
  if (TunerOverride* study = TunerOverride::active()) {
    if (state.options.agree)
      throw Error("perch::study cannot choose for \"" + std::string(key.label) + "\", whose tuner has `agree` set");
    const std::unique_lock lock(state.mutex);
    TuningProblem* problem = state.find(key);
    return study->trial_for(tuner, problem != nullptr ? *problem : state.add(key, candidates), key);
  }
  if (state.options.agree) {
    // A process cannot tell when another's size class changes, so every launch agrees on the largest item count.
    auto items = static_cast<double>(key.items);
    state.options.agree(&items, 1);
    agreed_key.value().items = static_cast<std::int64_t>(items);
  }
  {
    const std::shared_lock lock(state.mutex);
    TuningProblem* problem = state.find(key);
    if (problem != nullptr && problem->settled()) return problem->next_trial(key);
  }
  std::unique_lock lock(state.mutex);
  TuningProblem* problem = state.find(key);
  if (problem != nullptr) return problem->next_trial(key);
  problem = &state.add(key, candidates);
  const Trial trial = problem->next_trial(key);
  state.remember(*problem, lock);  // A search that was resumed may have ended already.
  return trial;
}

void finish_trial(const Tuner& tuner, const Trial& trial, double seconds) {
  Internals::of(tuner).conclude(trial, seconds, false);
}

void finish_watch(const Tuner& tuner, const Trial& trial, const std::vector<AccessPattern>& patterns) {
  auto& state = Internals::of(tuner);
  std::unique_lock lock(state.mutex);
  auto& problem = *static_cast<TuningProblem*>(trial.problem);
  std::vector<double> pruned;
  for (const CheckedCandidate& candidate : problem.candidates())
    pruned.push_back(why_pruned(candidate.placement(), patterns).empty() ? 0 : 1);
  pruned = state.agreed(pruned);
  problem.end_watch();
  for (std::size_t i = 0; i < pruned.size(); ++i) {
    const std::string reason = why_pruned(problem.candidates()[i].placement(), patterns);
    if (pruned[i] > 0)
      problem.reject(static_cast<int>(i), reason.empty() ? "it was pruned in another process" : reason);
  }
  state.remember(problem, lock);
}

std::optional<Trial> reject_trial(const Tuner& tuner, const Trial& trial) {
  if (TunerOverride::active() != nullptr) return {};  // A study must time the candidate that it asked for, or none.
  auto& state = Internals::of(tuner);
  auto& problem = *static_cast<TuningProblem*>(trial.problem);
  if (trial.kind == Trial::Kind::watched) finish_watch(tuner, trial, {});
  if (trial.kind == Trial::Kind::timed && !state.conclude(trial, 0, true)) return {};
  // The replacement launch is not timed, so that all processes make the same number of calls to `agree`.
  const std::unique_lock lock(state.mutex);
  if (trial.kind == Trial::Kind::plain && !problem.reject(trial.candidate, state.refused_reason, !state.options.agree))
    return {};
  return problem.untimed_trial(trial.items, trial.captured);
}

void settle_in_tuners(const TunerOverride::Label& label) {
  for (const auto& [tuner, problem] : label.problems) {
    const std::unique_lock lock(Internals::of(tuner).mutex);
    if (!problem->is_fixed()) problem->settle(problem->position_for(label.current), TuningProblem::Source::studied);
  }
}

}  // namespace detail
}  // namespace perch
