#pragma once

#include <limits>
#include <vector>

#include <perch/tune/statistics.hpp>

namespace perch::detail {

/// A race for the fastest of some candidates, which are numbered simplest first. It only keeps the score: the caller
/// launches `next()` and records the time, until `settled()`. Not thread-safe, but launches may overlap or get lost.
class Search {
 public:
  static constexpr int default_launches = 100;

  enum class Standing { racing, dropped, rejected };

  /// Candidates with the same entry of `kernels` share machine code, whose first launch is a warm-up and not a sample.
  explicit Search(const std::vector<int>& kernels, int most_launches = default_launches);

  /// The candidate to launch now; once settled, the choice.
  int next();
  void record(int candidate, double seconds);

  /// Strikes off a candidate that cannot run, and starts again if it was the choice. False if no other is left.
  bool reject(int candidate);

  /// Ends the race with this choice.
  void settle(int candidate) { choice_ = candidate; }
  bool settled() const { return choice_ >= 0; }

  /// The choice; or, so far, the simplest candidate that is as good as the fastest.
  int best() const;

  /// The candidate with the lowest median among those still racing.
  int fastest() const;

  int launches() const { return launches_; }
  int finished_rounds() const { return round_ - 1; }
  Standing standing(int candidate) const { return runners_[candidate].standing; }
  Estimate time(int candidate) const { return estimate(runners_[candidate].samples); }

 private:
  struct Runner {
    int kernel = 0;
    bool warm = false;
    Standing standing = Standing::racing;
    double quickest = std::numeric_limits<double>::infinity();  ///< Of all its launches, the warm-up too.
    std::vector<double> samples = {};
  };

  std::vector<int> racing() const;
  bool is_due(int candidate) const;
  double score(int candidate) const;
  void advance();
  void drop_losers();

  std::vector<Runner> runners_;
  int most_launches_;
  int launches_ = 0;
  int round_ = 1;
  int cursor_ = 0;
  int choice_ = -1;
};

}  // namespace perch::detail
