#pragma once

#include <fmt/format.h>

#include <memory>
#include <optional>
#include <vector>

#include "cli/commands.hpp"
#include "deck/deck.hpp"
#include "run/context.hpp"
#include "run/variants.hpp"

namespace perch::app {

/// A deck's cases. Only one is prepared at a time, because a problem and its adapter hold copies of the tables and a
/// sweep may have thousands of cases.
class PreparedDeck {
 public:
  /// Reads the deck and prepares its first case, without starting the device.
  explicit PreparedDeck(const Invocation& call)
      : call_(call),
        cases_(load_deck(call.arguments.deck, call.arguments.overrides, call.workloads)),
        problem_(cases_.front().workload->prepare(cases_.front())) {}

  const std::vector<Case>& cases() const { return cases_; }

  /// Prepares and plans each case, and calls `action(planned)`. A deck's only case is prepared just once.
  template <class Action>
  void for_each(RunContext& context, const Action& action) {
    for (std::size_t i = 0; i < cases_.size(); ++i) {
      const std::string prefix = fmt::format("[{}/{}] ", i + 1, cases_.size());
      context.progress = [this, prefix](const std::string& what, double fraction) {
        call_.console.progress(prefix + what, fraction);
      };
      if (i != current_) {
        planned_.reset();
        problem_.reset();
        problem_ = cases_[i].workload->prepare(cases_[i]);
        current_ = i;
      }
      if (!planned_) planned_.emplace(plan_case(cases_[i], *problem_, call_.arguments.once));
      action(*planned_);
    }
  }

 private:
  const Invocation& call_;
  std::vector<Case> cases_;
  std::size_t current_ = 0;  ///< The index of the case that `problem_` and `planned_` belong to.
  std::unique_ptr<Problem> problem_;
  std::optional<PlannedCase> planned_;
};

}  // namespace perch::app
