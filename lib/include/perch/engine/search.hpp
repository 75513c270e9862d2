#pragma once

#include <limits>
#include <vector>

#include <perch/engine/statistics.hpp>

namespace perch::engine {

/// Why the sampling of a candidate ended.
enum class Stop { none, precision, budget, max_samples, dropped, rejected };

/// When a search ends. The defaults are a tuner's.
struct SearchLimits {
  double precision = 0.01;  ///< It ends once every interval is within this share of its median,
  int min_samples = 5;      ///< but not before this many rounds.
  int max_samples = 25;
  int most_launches = 100;
  double most_cost = std::numeric_limits<double>::infinity();  ///< Of all launches, in launches of the fastest.
  double budget = std::numeric_limits<double>::infinity();     ///< Seconds,
  double grace = 1;                                            ///< and how many more it may take to reach min_samples.

  /// The times are for a report. So a loser gets its min_samples too, unless they cost more than its share of the
  /// budget, and the last candidate left is sampled on.
  bool for_report = false;
};

/// A race for the fastest of some candidates, which are numbered simplest first and sampled in rounds. It only keeps
/// the score: the caller launches `next()` and records the time, until `settled()`. Not thread-safe, but launches may
/// overlap or get lost.
class Search {
 public:
  /// Candidates with the same entry of `kernels` share machine code, whose first launch is a warm-up and not a sample.
  /// A negative entry marks a baseline, which is sampled like the others but neither leads nor wins.
  explicit Search(const std::vector<int>& kernels, const SearchLimits& limits = {});

  /// The candidate to launch now; once settled, the choice.
  int next();

  /// `cost` is what the launch took from the budget. One that is known to be `warm` needs no warm-up. Returns whether
  /// it counts as a sample.
  bool record(int candidate, double seconds, double cost = 0, bool warm = false);

  /// Strikes off a candidate that cannot run, and starts again if it was the choice. False if no other is left.
  bool reject(int candidate);

  /// Code has to be loaded again, as in a new process.
  void forget_warm_ups();

  /// Ends the race with this choice.
  void settle(int candidate) { choice_ = candidate; }
  bool settled() const { return choice_ >= 0; }

  /// The choice; or, so far, the simplest candidate that is as good as the fastest.
  int best() const;

  /// The candidate with the lowest median among those still active.
  int fastest() const;

  int launches() const { return launches_; }
  double spent() const { return spent_; }
  Timing time(int candidate) const { return states_[candidate].time; }
  Stop stopped(int candidate) const;

 private:
  struct CandidateState {
    int kernel = 0;
    bool warm = false;
    Stop removed = Stop::none;                                     ///< Or `dropped`, or `rejected`.
    double min_seconds = std::numeric_limits<double>::infinity();  ///< Of all its launches, the warm-up too.
    double spent = 0;
    int launches = 0;
    std::vector<double> samples = {};
    Timing time = {};
  };

  std::vector<int> active() const;
  bool is_due(int candidate) const;
  double score(int candidate) const;
  double launches_left() const;
  void prune();
  Stop reason_to_end(const std::vector<int>& remaining) const;
  void advance();

  std::vector<CandidateState> states_;
  SearchLimits limits_;
  Stop ended_ = Stop::none;
  double spent_ = 0;
  int launches_ = 0;
  int round_ = 1;
  int cursor_ = 0;
  int choice_ = -1;
};

}  // namespace perch::engine
