#pragma once

#include <array>
#include <string>
#include <vector>

#include <perch/engine/search.hpp>
#include <perch/tune/tuner.hpp>

namespace perch::detail {

/// One label's launches of one kernel, table shape and size class, and how far their tuning has come.
class TuningProblem {
 public:
  enum class Source { measured, cached, forced, reproducible };

  /// `listed` may hold candidates that cannot run. Throws Error if none can.
  TuningProblem(const TuningKey& key, const std::vector<CheckedCandidate>& listed, bool is_forced);

  /// For a key with this problem's label.
  bool matches(const TuningKey& key) const {
    return engine::size_class(key.items) == items_class_ && key.settings == settings_ && key.tables == tables_ &&
           key.kernel == kernel_ && key.device == device_ && key.build == build_;
  }

  const std::vector<CheckedCandidate>& candidates() const { return candidates_; }
  const engine::CacheKey& stored_as() const { return stored_as_; }
  bool settled() const { return search_.settled(); }
  int best() const { return search_.best(); }
  void settle(int candidate, Source source);

  Trial next_trial(const TuningKey& key);

  /// In the best candidate so far. A captured launch takes the simplest in its place, if a replay could go wrong.
  Trial untimed_trial(std::int64_t items, bool captured);

  /// `seconds` are per item.
  void record(int candidate, double seconds);

  /// Strikes a candidate off; false if it is the last. If it was the choice, the search starts again or, without
  /// `may_reopen`, settles on another.
  bool reject(int candidate, const std::string& reason, bool may_reopen = true);
  void end_watch() {
    watch_due_ = false;
    progressed_ = true;
  }

  /// What the cache should hold: the choice, or how far the search has come. Empty if there is nothing new.
  std::string cache_entry() const;

  /// Whether an unfinished search may take the place of this entry: not of a choice that was made since `recalled`.
  bool may_replace(const std::string& entry) const;
  std::string recalled;  ///< What the cache held when the search began.

  /// The inverse of cache_entry, as numbers that processes can share; empty for an entry that does not fit.
  std::vector<double> parse(const std::string& entry) const;
  void resume(const std::vector<double>& parsed);

  /// What was chosen and why, in lines for people.
  std::string explain() const;

 private:
  /// A sample, or with negative seconds a rejection.
  struct Event {
    int candidate;
    double seconds;
  };

  Trial plain_trial(int candidate, std::int64_t items);
  std::string reason_for_choice() const;

  std::string kernel_, device_, build_;
  std::array<TableShape, most_tables> tables_;
  std::optional<std::array<int, 3>> settings_;
  std::int64_t items_class_;
  engine::CacheKey stored_as_;
  std::string title_;
  std::vector<CheckedCandidate> candidates_;  ///< Those that can run. One that is struck off gets the reason.
  std::vector<CheckedCandidate> skipped_;
  engine::Search search_;
  Source source_ = Source::measured;
  bool watch_due_;
  std::vector<Event> events_;          ///< Replaying them rebuilds the search.
  std::optional<Event> lone_warm_up_;  ///< While it is the only launch that this process has timed.
  int launches_here_ = 0;
  bool progressed_ = false;
};

}  // namespace perch::detail
