#pragma once

#include <fmt/format.h>

#include <memory>
#include <optional>
#include <vector>

#include "cli/commands.hpp"
#include "cli/scan.hpp"
#include "deck/deck.hpp"
#include "run/variants.hpp"

namespace perch::app {

/// A deck's cases, of which one at a time is prepared. A problem and its adapter hold copies of their tables, and a
/// sweep may have thousands.
class PreparedDeck {
 public:
  /// Checks the cases as far as is possible without a device.
  explicit PreparedDeck(const Invocation& call)
      : call_(call), cases_(load_deck(call.arguments.deck, call.arguments.overrides, call.workloads)) {
    for (std::size_t i = 0; i < cases_.size(); ++i) problem(i);
  }

  const std::vector<Case>& cases() const { return cases_; }

  /// Checks that each case has a variant that can run. Needs the device.
  void plan() {
    for (std::size_t i = 0; i < cases_.size(); ++i) planned(i);
  }

  void scan(RunContext& context) {
    for (std::size_t i = 0; i < cases_.size(); ++i) {
      name_in_progress(i, context);
      scan_inputs(problem(i), context);
      call_.ranks.barrier();
    }
  }

  /// Calls `action(planned)` for each case. Needs the device.
  template <class Action>
  void for_each(RunContext& context, const Action& action) {
    for (std::size_t i = 0; i < cases_.size(); ++i) {
      name_in_progress(i, context);
      action(planned(i));
    }
  }

 private:
  const Problem& problem(std::size_t i) {
    if (!problem_ || i != current_) {
      planned_.reset();
      problem_.reset();
      problem_ = cases_[i].workload->prepare(cases_[i]);
      current_ = i;
    }
    return *problem_;
  }

  const PlannedCase& planned(std::size_t i) {
    const Problem& prepared = problem(i);
    return planned_ ? *planned_ : planned_.emplace(plan_case(cases_[i], prepared, call_.arguments.once));
  }

  void name_in_progress(std::size_t i, RunContext& context) const {
    context.progress = [this, prefix = fmt::format("[{}/{}] ", i + 1, cases_.size())](const std::string& what,
                                                                                      double fraction) {
      call_.console.progress(prefix + what, fraction);
    };
  }

  const Invocation& call_;
  std::vector<Case> cases_;
  std::size_t current_ = 0;  ///< The case that the next two belong to.
  std::unique_ptr<Problem> problem_;
  std::optional<PlannedCase> planned_;
};

}  // namespace perch::app
