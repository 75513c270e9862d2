#include "cli/cli.hpp"

#include <perch/core/error.hpp>

#include "cli/commands.hpp"
#include "cli/out_of_memory.hpp"
#include "deck/schema.hpp"

namespace perch::app {
namespace {

void dispatch(const Invocation& call) {
  switch (call.arguments.command) {
    case Command::run:
      return run_command(call);
    case Command::check:
      return check_command(call);
    case Command::inspect:
      return inspect_command(call);
    case Command::compare:
      return compare_command(call);
    case Command::report:
      return report_command(call);
    case Command::list:
      return list_command(call);
    case Command::info:
      return info_command(call);
    case Command::schema:
      return call.console.print(deck_schema(call.workloads));
    case Command::print:
      return call.console.print(call.arguments.text);
  }
}

template <class Action>
Ranks::Outcome outcome_of(const Action& action) {
  const auto outcome = [](ExitCode code, std::string text) {
    return Ranks::Outcome{static_cast<int>(code), std::move(text)};
  };
  try {
    action();
    return {};
  } catch (const Failure& failure) {
    return outcome(failure.code(), failure.what());
  } catch (const OutOfMemory& shortage) {
    return outcome(ExitCode::failure, shortage.what());
  } catch (const Error& misuse) {
    return outcome(ExitCode::bad_input, misuse.what());
  } catch (const std::exception& error) {
    return outcome(ExitCode::failure, out_of_memory_message(error).value_or(error.what()));
  } catch (...) {
    return outcome(ExitCode::failure, "an error of an unknown kind");
  }
}

}  // namespace

int run_cli(const std::vector<std::string>& arguments, const Workloads& workloads,
            const std::function<Device&()>& device, const Ranks& ranks, std::ostream& out, std::ostream& err) {
  Console console(out, err, ranks.rank() == 0);
  const Ranks::Outcome outcome = ranks.finish(outcome_of([&] {
    dispatch({parse_arguments(arguments), workloads, device, ranks, console});
    if (console.failed()) throw SystemError("cannot write to standard output");
  }));
  console.clear_progress();
  if (outcome.code != 0) console.message(outcome.message);
  return outcome.code;
}

}  // namespace perch::app
