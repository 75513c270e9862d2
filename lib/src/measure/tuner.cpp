#include <perch/tune/tuner.hpp>

#include <algorithm>
#include <atomic>
#include <list>
#include <map>
#include <mutex>
#include <ostream>
#include <shared_mutex>
#include <utility>

#include <perch/tune/environment.hpp>

#include "measure/tuning_problem.hpp"

namespace perch {

using detail::TuningProblem;

struct Tuner::State {
  struct Label {
    std::list<TuningProblem> problems;  ///< A list, because trials point into it.
    std::atomic<const TuningProblem*> latest{nullptr};
  };

  explicit State(TunerOptions options)
      : forced(detail::forced_placement()),
        cache(detail::cache_path(options.use_cache, options.cache_file), std::move(options.warn)) {
    if (forced.empty()) forced = options.placement;
  }

  /// Needs the mutex, shared or not.
  TuningProblem* find(const detail::TuningKey& key) {
    const auto entry = labels.find(key.label);
    if (entry == labels.end()) return nullptr;
    Label& label = entry->second;
    const std::int64_t items_class = detail::size_class(key.items);
    for (TuningProblem& problem : label.problems) {
      if (!problem.matches(key, items_class)) continue;
      label.latest.store(&problem, std::memory_order_relaxed);
      return &problem;
    }
    return nullptr;
  }

  TuningProblem& add(const detail::TuningKey& key, const detail::CandidateSource& candidates) {
    TuningProblem problem(key, candidates(forced));
    if (!forced.empty()) {
      problem.source = TuningProblem::Source::forced;
      problem.search.settle(0);
    } else if (!problem.search.settled()) {
      if (const auto stored = cache.find(problem.stored_as, problem.names)) {
        problem.source = TuningProblem::Source::cached;
        problem.search.settle(*stored);
      }
    }
    Label& label = labels[problem.label];
    label.latest = &label.problems.emplace_back(std::move(problem));
    return label.problems.back();
  }

  /// Stores the choice if the last change to the search settled it.
  void remember(const TuningProblem& problem) {
    if (problem.search.settled()) cache.store(problem.stored_as, problem.names[problem.search.best()]);
  }

  std::string forced;
  detail::TuningCache cache;
  std::map<std::string, Label, std::less<>> labels;
  std::shared_mutex mutex;
};

Tuner::Tuner() : Tuner(TunerOptions{}) {}
Tuner::Tuner(TunerOptions options) : state_(std::make_unique<State>(std::move(options))) {}
Tuner::Tuner(Tuner&& other) noexcept = default;
Tuner& Tuner::operator=(Tuner&& other) noexcept = default;
Tuner::~Tuner() = default;

std::optional<TunedChoice> Tuner::chosen(std::string_view label) const {
  const std::shared_lock lock(state_->mutex);
  const auto entry = state_->labels.find(label);
  if (entry == state_->labels.end()) return {};
  const TuningProblem& problem = *entry->second.latest;
  if (!problem.search.settled()) return {};
  const Candidate& choice = problem.candidates[problem.search.best()];
  return TunedChoice{std::string(choice.placement), choice.shape};
}

void Tuner::report(std::ostream& out) const {
  const std::shared_lock lock(state_->mutex);
  if (state_->labels.empty()) out << "Nothing has been launched with this tuner.\n";
  for (const auto& entry : state_->labels) {
    for (const TuningProblem& problem : entry.second.problems) out << problem.explain();
  }
}

namespace detail {
namespace {

Trial trial_of(TuningProblem& problem, int candidate, std::int64_t items) {
  const Candidate& chosen = problem.candidates[candidate];
  return {chosen.position, chosen.shape, !problem.search.settled(), &problem, candidate, items};
}

}  // namespace

Trial begin_trial(Tuner& tuner, const TuningKey& key, const CandidateSource& candidates) {
  Tuner::State& state = *tuner.state_;
  {
    const std::shared_lock lock(state.mutex);
    TuningProblem* problem = state.find(key);
    if (problem != nullptr && problem->search.settled()) return trial_of(*problem, problem->search.best(), key.items);
  }
  const std::unique_lock lock(state.mutex);
  TuningProblem* problem = state.find(key);
  if (problem == nullptr) problem = &state.add(key, candidates);
  return trial_of(*problem, problem->search.next(), key.items);
}

void finish_trial(Tuner& tuner, const Trial& trial, double seconds) {
  const std::unique_lock lock(tuner.state_->mutex);
  auto& problem = *static_cast<TuningProblem*>(trial.problem);
  if (problem.search.settled()) return;  // Another thread's launch ended the search.
  problem.search.record(trial.candidate, seconds / static_cast<double>(std::max<std::int64_t>(trial.items, 1)));
  tuner.state_->remember(problem);
}

bool reject_trial(Tuner& tuner, const Trial& trial) {
  const std::unique_lock lock(tuner.state_->mutex);
  auto& problem = *static_cast<TuningProblem*>(trial.problem);
  if (!problem.search.reject(trial.candidate)) return false;
  if (problem.source == TuningProblem::Source::forced) {
    problem.search.settle(problem.search.best());
  } else {
    problem.source = TuningProblem::Source::measured;
    // A candidate that is merely the last one left may fail like the others, for a reason that the key does not hold.
    if (problem.search.time(problem.search.best()).samples > 0) tuner.state_->remember(problem);
  }
  return true;
}

}  // namespace detail
}  // namespace perch
