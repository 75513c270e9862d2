#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <vector>

#include <perch/tune/tuner.hpp>

#include "tune/tuning_problem.hpp"

namespace perch::detail {

/// During its lifetime, chooses the candidate for each label that this thread launches, instead of the tuners. The
/// study of a whole function uses it.
class TunerOverride {
 public:
  struct Label {
    std::string name;
    std::vector<CheckedCandidate> candidates = {};  ///< The union of its problems' candidates.
    std::vector<std::pair<Tuner, TuningProblem*>> problems = {};

    /// The candidate that the label's launches use. A problem that lacks it uses its simplest.
    Candidate current = {};
  };

  TunerOverride();
  TunerOverride(const TunerOverride&) = delete;
  TunerOverride& operator=(const TunerOverride&) = delete;
  ~TunerOverride();

  /// Null if this thread has none.
  static TunerOverride* active();

  /// Needs the tuner's lock.
  Trial trial_for(const Tuner& tuner, TuningProblem& problem, const TuningKey& key);

  std::deque<Label> labels;     ///< In the order of their first launches.
  std::int64_t most_terms = 1;  ///< The work items of the longest reduction or scan.

 private:
  TunerOverride* outer_;
};

/// Ends the searches of the label's problems with its current candidate.
void settle_in_tuners(const TunerOverride::Label& label);

}  // namespace perch::detail
