#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <memory>
#include <set>
#include <vector>

#include "cli/commands.hpp"
#include "cli/scan.hpp"
#include "deck/deck.hpp"
#include "deck/file_warnings.hpp"
#include "run/interrupt.hpp"
#include "run/variants.hpp"

namespace perch::app {

/// A deck's cases, each prepared once.
class PreparedDeck {
 public:
  /// Checks the cases as far as is possible without a device.
  explicit PreparedDeck(const Invocation& call)
      : call_(call), cases_(load_deck(call.arguments.deck, call.arguments.overrides, call.workloads)) {
    std::set<std::string> given;
    for (const Case& deck_case : cases_) {
      throw_if_interrupted();
      for (const std::string& warning : file_warnings(deck_case)) {
        if (given.insert(warning).second) call.console.message("warning: " + warning);
      }
      problems_.push_back(deck_case.workload->prepare(deck_case));
    }
  }

  const std::vector<Case>& cases() const { return cases_; }

  /// Needs the device. A sweep may have thousands of tables, so only the first stay on it until their turn.
  void plan() {
    constexpr std::int64_t least_bytes = 1 << 18;
    std::int64_t room = std::int64_t{256} << 20;
    for (std::size_t i = 0; i < cases_.size(); ++i) {
      throw_if_interrupted();
      planned_.push_back(plan_case(cases_[i], *problems_[i], call_.arguments.once));
      if (i > 0) room -= std::max(least_bytes, problems_[i]->layout().table_bytes);
      if (room < 0) planned_.back().adapter.reset();
    }
  }

  void scan(RunContext& context) {
    for (std::size_t i = 0; i < cases_.size(); ++i) {
      name_in_progress(i, context);
      scan_inputs(*problems_[i], context);
      call_.ranks.barrier();
    }
  }

  const std::vector<PlannedCase>& planned() const { return planned_; }

  /// Calls `action(planned)` for each case, and lets go of the case after it.
  template <class Action>
  void consume(RunContext& context, const Action& action) {
    for (std::size_t i = 0; i < cases_.size(); ++i) {
      name_in_progress(i, context);
      if (!planned_[i].adapter) planned_[i].adapter = problems_[i]->adapter();
      action(planned_[i]);
      planned_[i].adapter.reset();
      problems_[i].reset();
    }
  }

 private:
  void name_in_progress(std::size_t i, RunContext& context) const {
    throw_if_interrupted();
    context.progress = [this, prefix = fmt::format("[{}/{}] ", i + 1, cases_.size())](const std::string& what,
                                                                                      double fraction) {
      call_.console.progress(prefix + what, fraction);
    };
  }

  const Invocation& call_;
  std::vector<Case> cases_;
  std::vector<std::unique_ptr<Problem>> problems_;
  std::vector<PlannedCase> planned_;
};

}  // namespace perch::app
