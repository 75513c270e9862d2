#include "cli/cli.hpp"

#include <perch/core/error.hpp>

#include "cli/commands.hpp"
#include "cli/out_of_memory.hpp"

namespace perch::app {
namespace {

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
    const Arguments parsed = parse_arguments(arguments);
    console.print(parsed.text);
    if (parsed.command != nullptr) parsed.command({parsed, workloads, device, ranks, console});
    if (console.failed()) throw SystemError("cannot write to standard output");
  }));
  console.clear_progress();
  if (outcome.code != 0) console.message(outcome.message);
  return outcome.code;
}

}  // namespace perch::app
