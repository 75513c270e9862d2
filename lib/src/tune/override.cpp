#include "tune/override.hpp"

#include <algorithm>
#include <utility>

namespace perch::detail {
namespace {

thread_local TunerOverride* innermost_override = nullptr;

}  // namespace

TunerOverride::TunerOverride() : outer_(std::exchange(innermost_override, this)) {}
TunerOverride::~TunerOverride() { innermost_override = outer_; }
TunerOverride* TunerOverride::active() { return innermost_override; }

bool is_studying() { return innermost_override != nullptr; }

Trial TunerOverride::trial_for(const Tuner& tuner, TuningProblem& problem, const TuningKey& key) {
  auto label = std::find_if(labels.begin(), labels.end(), [&](const Label& each) { return each.name == key.label; });
  if (label == labels.end()) label = labels.insert(label, {std::string(key.label)});
  if (key.combines) most_terms = std::max(most_terms, key.items);
  if (std::none_of(label->problems.begin(), label->problems.end(),
                   [&](const auto& known) { return known.second == &problem; })) {
    label->problems.emplace_back(tuner, &problem);
    std::vector<CheckedCandidate>& all = label->candidates;
    for (const CheckedCandidate& candidate : problem.open_to_a_study()) {
      const auto known = std::find(all.begin(), all.end(), candidate);
      if (known == all.end()) {
        all.push_back(candidate);
      } else if (known->support.status != Support::Status::ok && candidate.support.status == Support::Status::ok) {
        *known = candidate;
      }
    }
    std::stable_sort(all.begin(), all.end(), [](const auto& a, const auto& b) { return a.kernel < b.kernel; });
  }
  return key.captured ? problem.untimed_trial(key.items, true)
                      : problem.plain_trial(problem.position_for(label->current), key.items);
}

}  // namespace perch::detail
