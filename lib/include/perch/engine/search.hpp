#pragma once

#include <limits>
#include <vector>

#include <perch/engine/statistics.hpp>

namespace perch::engine {

/// Why the sampling of a candidate ended.
enum class Stop { none, precision, budget, max_samples, dropped, rejected };

/// The conditions that end a search. The defaults are a Tuner's.
struct SearchLimits {
  double precision = 0.01;  ///< Stop once every interval is within this fraction of its median.
  int min_samples = 5;      ///< The rounds to run before `precision` can end the search.
  int max_samples = 25;
  int most_launches = 100;
  double most_cost = std::numeric_limits<double>::infinity();  ///< Limits total time / the fastest's time.
  double budget = std::numeric_limits<double>::infinity();     ///< The limit on the sum of the costs, in seconds.
  double grace = 1;  ///< The seconds by which `budget` may be exceeded to reach min_samples.

  /// Whether the times go into a report. If so, slow candidates also get min_samples, within their share of the budget,
  /// and sampling continues when only one candidate is left.
  bool for_report = false;
};

/// Searches for the fastest candidate by sampling all active ones in rounds and pruning the slow ones. Candidates are
/// numbered simplest first. The caller launches `next()` and records its time, until `settled()`. Not thread-safe, but
/// launches may overlap or go unrecorded.
class Search {
 public:
  /// Candidates with the same entry of `kernels` share machine code, whose first launch is a warm-up and not a sample.
  /// A negative entry marks a baseline, which is sampled like the others but cannot win.
  explicit Search(const std::vector<int>& kernels, const SearchLimits& limits = {});

  /// The candidate to launch now; once settled, the choice.
  int next();

  /// Records a launch, and returns whether it counts as a sample. `cost` is the seconds to charge to the budget. A
  /// `warm` launch always counts.
  bool record(int candidate, double seconds, double cost = 0, bool warm = false);

  /// Rejects a candidate that cannot run, and restarts the search if it was the choice. Returns false if it is the last
  /// one.
  bool reject(int candidate);

  /// Makes each kernel's next launch a warm-up again, as in a new process.
  void forget_warm_ups();

  /// Ends the search with this choice.
  void settle(int candidate) { choice_ = candidate; }
  bool settled() const { return choice_ >= 0; }

  /// The choice once settled; before that, the simplest candidate that ties with the fastest.
  int best() const;

  /// The active candidate with the lowest median.
  int fastest() const;

  int launches() const { return launches_; }
  double spent() const { return spent_; }
  Timing time(int candidate) const { return states_[candidate].time; }
  Stop stopped(int candidate) const;

 private:
  struct CandidateState {
    int kernel = 0;
    bool warm = false;
    Stop removed = Stop::none;  ///< `none` while active, then `dropped` or `rejected`.
    double min_seconds = std::numeric_limits<double>::infinity();  ///< Its shortest launch, including the warm-up.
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
