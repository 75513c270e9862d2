// The commands that start the device.

#include <fmt/core.h>

#include <algorithm>

#include "cli/commands.hpp"
#include "cli/destinations.hpp"
#include "cli/scan.hpp"
#include "deck/deck.hpp"
#include "inspect/inspect.hpp"
#include "report/format.hpp"
#include "report/inspection.hpp"
#include "report/text.hpp"
#include "run/contention.hpp"
#include "run/interrupt.hpp"
#include "run/once.hpp"
#include "run/run_case.hpp"
#include "run/variants.hpp"

namespace perch::app {
namespace {

using Plan = std::vector<PlannedVariant>;

/// Problems hold their tables, and a sweep may have thousands, so each step prepares a case anew.
std::unique_ptr<Problem> prepare_case(const Case& deck_case) {
  throw_if_interrupted();
  return deck_case.workload->prepare(deck_case);
}

/// The deck's cases, checked as far as is possible without a device.
std::vector<Case> load_cases(const Invocation& call) {
  std::vector<Case> cases = load_deck(call.arguments.deck, call.arguments.overrides, call.workloads);
  for (const Case& deck_case : cases) prepare_case(deck_case);
  return cases;
}

RunContext start_device(const Invocation& call) {
  Device& device = call.device();
  RunContext context{device, call.ranks, device.describe(), call.arguments.memory_limit};
  context.machine.ranks = call.ranks.size();
  return context;
}

/// Calls `action(case, problem)` for each case, with the context's progress naming the case.
template <class Action>
void for_each_case(const Invocation& call, const std::vector<Case>& cases, RunContext& context, const Action& action) {
  for (std::size_t i = 0; i < cases.size(); ++i) {
    const std::string prefix = fmt::format("[{}/{}] ", i + 1, cases.size());
    context.progress = [&call, prefix](const std::string& what, double fraction) {
      call.console.progress(prefix + what, fraction);
    };
    action(cases[i], *prepare_case(cases[i]));
  }
}

std::vector<Plan> plan_cases(const Invocation& call, const std::vector<Case>& cases, RunContext& context) {
  std::vector<Plan> plans;
  for_each_case(call, cases, context, [&](const Case& deck_case, const Problem& problem) {
    plans.push_back(plan_variants(deck_case, *problem.adapter(), call.arguments.once));
  });
  return plans;
}

void scan_cases(const Invocation& call, const std::vector<Case>& cases, RunContext& context) {
  for_each_case(call, cases, context, [&](const Case& /*deck_case*/, const Problem& problem) {
    scan_inputs(problem, context);
    call.ranks.barrier();
  });
}

void measure_machine(const Invocation& call, RunContext& context) {
  call.console.progress("measuring the machine's ceilings", 0);
  context.device.measure_ceilings(context.machine);
}

void warn_if_busy(const Invocation& call, const ContentionWatch& contention) {
  if (const double lost = contention.lost_share(); lost > 0) {
    call.console.message(fmt::format(
        "warning: the machine is busy: a thread waited for a core for {:.0f}% of this case, so its times may mislead",
        100 * lost));
  }
}

void throw_if_wrong(const Results& results) {
  for (const CaseResult& result : results.cases) {
    for (const VariantResult& variant : result.variants) {
      if (variant.status != Status::failed) continue;
      throw Failure(ExitCode::wrong_result,
                    fmt::format("{}: the variant {} failed: {}", result.name, variant.name, variant.reason));
    }
  }
}

/// Keeps the finished cases of a run that ends early. If there are none, older reports are worth more.
void save_partial(const Invocation& call, Results& results) {
  if (results.cases.empty() || call.ranks.rank() != 0) return;
  results.interrupted = true;
  try {
    write_reports(results, call.arguments.reports);
  } catch (const Failure& failure) {
    call.console.message(failure.what());
  }
}

std::string count_in_words(std::size_t count, const std::string& noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string plan_text(const Case& deck_case, const Plan& plan) {
  const auto skipped = std::count_if(plan.begin(), plan.end(), [](const PlannedVariant& variant) {
    return variant.support.kind == Support::Kind::skipped;
  });
  std::string text =
      fmt::format("{}: {}, {}", deck_case.name, deck_case.workload->name(), count_in_words(plan.size(), "variant"));
  if (skipped > 0) text += fmt::format(" ({} skipped)", skipped);
  if (!deck_case.output.empty()) text += ", writes " + deck_case.output.string();
  return printable(text) + '\n';
}

}  // namespace

void run_command(const Invocation& call) {
  const Arguments& arguments = call.arguments;
  if (arguments.quiet) call.console.be_quiet();
  catch_interrupts();
  const std::vector<Case> cases = load_cases(call);
  if (call.ranks.rank() == 0) check_destinations(arguments.deck, cases, arguments.reports);
  if (takes_standard_output(cases, arguments.reports)) call.console.be_quiet();
  RunContext context = start_device(call);
  plan_cases(call, cases, context);
  // A lone case is checked as it streams, which saves reading a huge file twice.
  if (!arguments.once || cases.size() > 1) scan_cases(call, cases, context);
  call.ranks.barrier();
  if (!arguments.once) measure_machine(call, context);

  Results results{context.machine, {}};
  call.console.print(machine_text(results.machine));
  try {
    for_each_case(call, cases, context, [&](const Case& deck_case, const Problem& problem) {
      const ContentionWatch contention;
      results.cases.push_back((arguments.once ? run_once : run_case)(deck_case, problem, context));
      call.console.print('\n' + case_text(results.cases.back()));
      if (!arguments.once && !arguments.quiet) warn_if_busy(call, contention);
    });
  } catch (...) {
    save_partial(call, results);
    throw;
  }
  if (call.ranks.rank() == 0) write_reports(results, arguments.reports);
  throw_if_wrong(results);
}

void check_command(const Invocation& call) {
  const std::vector<Case> cases = load_cases(call);
  if (call.ranks.rank() == 0) check_destinations(call.arguments.deck, cases, {});
  RunContext context = start_device(call);
  const std::vector<Plan> plans = plan_cases(call, cases, context);
  scan_cases(call, cases, context);
  for (std::size_t i = 0; i < cases.size(); ++i) call.console.print(plan_text(cases[i], plans[i]));
  call.console.print(fmt::format("{} is valid: {}.\n", call.arguments.deck, count_in_words(cases.size(), "case")));
}

void inspect_command(const Invocation& call) {
  const std::vector<Case> cases = load_cases(call);
  RunContext context = start_device(call);
  plan_cases(call, cases, context);
  call.console.print(machine_text(context.machine));
  for_each_case(call, cases, context, [&](const Case& deck_case, const Problem& problem) {
    call.console.print('\n' + inspection_text(inspect_case(deck_case, problem, context, call.arguments.sass)));
  });
}

void info_command(const Invocation& call) {
  RunContext context = start_device(call);
  measure_machine(call, context);
  call.console.print(machine_text(context.machine) + "\nLimits\n");
  const Parameters limits = context.device.limits();
  std::size_t width = 0;
  for (const auto& limit : limits) width = std::max(width, limit.first.size());
  for (const auto& [name, value] : limits) {
    call.console.print(fmt::format("  {:<{}}  {}\n", name, width, scalar_text(value)));
  }
}

}  // namespace perch::app
