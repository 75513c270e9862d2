#pragma once

#include <array>
#include <cstring>
#include <string>
#include <vector>

#include <perch/engine/search.hpp>
#include <perch/tune/tuner.hpp>

namespace perch::detail {

/// The state of the search for one label, kernel, table shape and size class.
class TuningProblem {
 public:
  enum class Source { measured, cached, forced, reproducible, studied };

  /// `listed` may hold candidates that cannot run. Throws Error if none can.
  TuningProblem(const TuningKey& key, const std::vector<CheckedCandidate>& listed, bool is_forced);

  /// Compares everything but the label, which the caller has matched.
  bool matches(const TuningKey& key) const {
    return engine::size_class(key.items) == items_class_ && key.settings == settings_ &&
           std::memcmp(&key.tables, &tables_, sizeof(tables_)) == 0 && key.kernel == kernel_ && key.device == device_ &&
           key.build == build_;
  }

  const std::vector<CheckedCandidate>& candidates() const { return candidates_; }
  const engine::CacheKey& stored_as() const { return stored_as_; }
  bool settled() const { return search_.settled(); }
  int best() const { return search_.best(); }
  void settle(int candidate, Source source);

  /// Every candidate, with those that cannot run; or only the choice, if the user has fixed it.
  std::vector<CheckedCandidate> open_to_a_study() const;

  /// The position of a candidate that a study asks for; failing that, of the simplest that can run.
  int position_for(const Candidate& wanted) const;

  /// Whether the choice cannot change, because it was forced or a reduction must be reproducible.
  bool is_fixed() const { return source_ == Source::forced || source_ == Source::reproducible; }

  Trial plain_trial(int candidate, std::int64_t items);
  Trial next_trial(const TuningKey& key);

  /// A trial of the best candidate so far. If that is not replayable, a captured launch uses the simplest that is.
  Trial untimed_trial(std::int64_t items, bool captured);

  /// Records a sample, in seconds per work item.
  void record(int candidate, double seconds);

  /// Rejects a candidate; returns false if it is the last. If it was the settled choice, the search starts again or,
  /// without `may_reopen`, settles on another.
  bool reject(int candidate, const std::string& reason, bool may_reopen = true);
  void end_watch() {
    watch_due_ = false;
    progressed_ = true;
  }

  /// What the cache should hold: the choice, or how far the search has come. Empty if there is nothing new.
  std::string cache_entry() const;

  /// Whether an unfinished search may overwrite this cache entry. A choice stored since `recalled` must be kept.
  bool may_replace(const std::string& entry) const;
  std::string recalled;  ///< What the cache held when the search began.

  /// The inverse of cache_entry, as numbers that processes can share; empty for an entry that does not fit.
  std::vector<double> parse(const std::string& entry) const;
  void resume(const std::vector<double>& parsed);

  /// The choice, its reason and every candidate's time, as text for Tuner::report.
  std::string explain() const;

 private:
  /// A sample, or with negative seconds a rejection.
  struct Event {
    int candidate;
    double seconds;
  };

  std::string reason_for_choice() const;

  std::string kernel_, device_, build_;
  std::array<TableShape, most_tables> tables_;
  std::optional<std::array<int, 3>> settings_;
  std::int64_t items_class_;
  engine::CacheKey stored_as_;
  std::string title_;
  std::vector<CheckedCandidate> candidates_;  ///< Supported at first; a rejected one keeps its place, with the reason.
  std::vector<Trial> trials_;                 ///< For each candidate, so that a launch looks up no parameter.
  std::vector<CheckedCandidate> skipped_;
  engine::Search search_;
  Source source_ = Source::measured;
  bool watch_due_;
  std::vector<Event> events_;          ///< Replaying them rebuilds the search.
  std::optional<Event> lone_warm_up_;  ///< The warm-up, while it is this process's only timed launch.
  int launches_here_ = 0;
  bool progressed_ = false;
};

}  // namespace perch::detail
