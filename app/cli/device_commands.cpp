// The commands that start the device.

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <thread>

#include <perch/engine/report/format.hpp>
#include <perch/engine/report/summary.hpp>
#include <perch/engine/report/text.hpp>

#include "arrays/memory.hpp"
#include "cli/commands.hpp"
#include "cli/destinations.hpp"
#include "cli/interrupt.hpp"
#include "cli/prepared_deck.hpp"
#include "cli/run_record.hpp"
#include "model/workload.hpp"
#include "run/chunk.hpp"
#include "run/context.hpp"
#include "run/run_case.hpp"

namespace perch::app {
namespace {

constexpr std::int64_t scan_chunk_bytes = std::int64_t{16} << 20;

/// Generated data is uniform, so its start is enough to reveal a bad range. The run checks the remainder.
constexpr std::int64_t generated_sample_bytes = std::int64_t{64} << 10;

void check_chunk(const Problem& problem, Span units) {
  const std::vector<ArrayPtr>& inputs = problem.layout().inputs;
  const Slice slice = problem.slice(units);
  std::vector<Buffer> buffers;
  Chunk chunk{units, {}, nullptr};
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const Array& input = *inputs[i];
    buffers.push_back(allocate_host(slice.inputs[i].count * size_of(input.dtype()), input.origin()));
    read_parallel(input, slice.inputs[i], buffers.back().get());
    chunk.inputs.push_back(buffers.back().get());
  }
  problem.check_inputs(chunk);
}

/// Passes this rank's share of a problem's inputs through Problem::check_inputs, one bounded chunk at a time.
void scan_inputs(const Problem& problem, RunContext& context) {
  const WorkLayout& layout = problem.layout();
  Span share = context.ranks.share(layout.units);
  if (share.count == 0) return;

  const bool generated = std::all_of(layout.inputs.begin(), layout.inputs.end(),
                                     [](const ArrayPtr& input) { return input->is_generated(); });
  std::int64_t bytes = generated ? generated_sample_bytes : scan_chunk_bytes;
  if (context.memory_limit > 0) bytes = std::min(bytes, context.memory_limit);
  const std::int64_t unit_bytes = std::max<std::int64_t>(1, footprint(problem, share).inputs / share.count);
  const std::int64_t chunk = std::max<std::int64_t>(1, bytes / unit_bytes);
  if (generated) share.count = std::min(share.count, chunk);

  for (std::int64_t done = 0; done < share.count; done += chunk) {
    context.progress("checking the data", static_cast<double>(done) / static_cast<double>(share.count));
    check_chunk(problem, {share.first + done, std::min(chunk, share.count - done)});
  }
}

RunContext run_context(const Invocation& call) {
  Device& device = call.device();
  RunContext context{device, call.ranks, device.describe(), call.arguments.memory_limit};
  context.machine.ranks = call.ranks.size();
  return context;
}

void measure_ceilings(const Invocation& call, RunContext& context) {
  call.console.progress("measuring the machine's ceilings", 0);
  context.device.measure_ceilings(context.machine);
}

void throw_if_wrong(const Results& results) {
  for (const CaseResult& result : results.cases) {
    if (const VariantResult* variant = result.first_failed()) {
      throw Failure(ExitCode::wrong_result,
                    fmt::format("{}: the variant {} failed: {}", result.name, variant->name, variant->reason));
    }
  }
}

void report_interrupt(const Invocation& call, const RunRecord& record) {
  if (const std::string failure = record.write_partial(); !failure.empty()) call.console.last_message(failure);
  call.console.last_message("interrupted");
  // An MPI launcher kills all ranks as soon as one exits, so give rank 0 time to write the reports.
  if (call.ranks.rank() != 0) std::this_thread::sleep_for(std::chrono::milliseconds(500));
}

std::string count_in_words(std::size_t count, const std::string& noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string plan_text(const PlannedCase& planned) {
  const Case& deck_case = planned.deck_case;
  const std::vector<PlannedVariant>& plan = planned.variants;
  const auto skipped = std::count_if(plan.begin(), plan.end(), [](const PlannedVariant& variant) {
    return variant.description.status == Status::skipped;
  });
  std::string text =
      fmt::format("{}: {}, {}", deck_case.name, deck_case.workload->name(), count_in_words(plan.size(), "variant"));
  if (skipped > 0) text += fmt::format(" ({} skipped)", skipped);
  if (!deck_case.output.empty()) text += ", writes " + deck_case.output.string();
  text = engine::printable(text) + '\n';
  for (const auto& [key, setting] : deck_case.settings) {
    if (!setting.reading.empty()) text += "  " + key + ": " + engine::printable(setting.reading) + '\n';
  }
  return text;
}

}  // namespace

void run_command(const Invocation& call) {
  const Arguments& arguments = call.arguments;
  if (arguments.quiet) call.console.be_quiet();
  RunRecord record(call.ranks.rank() == 0 ? arguments.reports : ReportPaths());
  const InterruptWatch watch([&] { report_interrupt(call, record); });
  std::signal(SIGXFSZ, SIG_IGN);  // A write past `ulimit -f` then fails like one to a full disk.
  // A closed standard output must not end a run that still has files to write.
  const auto on_closed_pipe = std::signal(SIGPIPE, SIG_IGN);
  PreparedDeck deck(call);
  if (!writes_files(deck.cases(), arguments.reports)) std::signal(SIGPIPE, on_closed_pipe);
  if (call.ranks.rank() == 0) check_destinations(arguments.deck, deck.cases(), arguments.reports);
  if (takes_standard_output(deck.cases(), arguments.reports)) call.console.be_quiet();
  RunContext context = run_context(call);
  // --once checks a deck's only case while streaming it, which saves reading a huge file twice.
  const bool scans = !arguments.once || deck.cases().size() > 1;
  deck.for_each(context, [&](const PlannedCase& planned) {
    if (scans) scan_inputs(planned.problem, context);
    call.ranks.barrier();
  });
  if (!arguments.once) measure_ceilings(call, context);

  call.console.print(machine_text(context.machine));
  try {
    deck.for_each(context, [&](const PlannedCase& planned) {
      const CaseResult result = (arguments.once ? run_once : run_case)(planned, context);
      record.add(context.machine, result);
      call.console.print('\n' + case_text(result));
      if (result.limited_by_rounding && arguments.quiet)
        call.console.message(result.name + ": the result is limited by rounding, and does not meet its tolerance");
      if (result.busy > 0 && !arguments.quiet) call.console.message("warning: " + busy_text(result));
    });
  } catch (...) {
    if (const std::string failure = record.write_partial(); !failure.empty()) call.console.message(failure);
    throw;
  }
  record.write();
  throw_if_wrong(record.results());
}

void check_command(const Invocation& call) {
  PreparedDeck deck(call);
  if (call.ranks.rank() == 0) check_destinations(call.arguments.deck, deck.cases(), {});
  RunContext context = run_context(call);
  std::string plans;
  deck.for_each(context, [&](const PlannedCase& planned) {
    plans += plan_text(planned);
    scan_inputs(planned.problem, context);
    call.ranks.barrier();
  });
  call.console.print(plans);
  call.console.print(
      fmt::format("{} is valid: {}.\n", call.arguments.deck, count_in_words(deck.cases().size(), "case")));
}

void inspect_command(const Invocation& call) {
  PreparedDeck deck(call);
  RunContext context = run_context(call);
  deck.for_each(context, [](const PlannedCase& /*planned*/) {});  // Finds a bad case before anything is printed.
  call.console.print(machine_text(context.machine));
  deck.for_each(context, [&](const PlannedCase& planned) {
    call.console.print('\n' + inspection_text(inspect_case(planned, context, call.arguments.sass)));
  });
}

void info_command(const Invocation& call) {
  RunContext context = run_context(call);
  measure_ceilings(call, context);
  call.console.print(machine_text(context.machine) + "\nLimits\n");
  const Parameters limits = context.device.limits();
  std::size_t width = 0;
  for (const auto& limit : limits) width = std::max(width, limit.first.size());
  for (const auto& [name, value] : limits) {
    call.console.print(fmt::format("  {:<{}}  {}\n", name, width, engine::scalar_text(value)));
  }
}

}  // namespace perch::app
