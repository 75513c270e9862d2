#include "cli/cli.hpp"

#include <fmt/format.h>

#include <exception>
#include <new>
#include <optional>
#include <string>
#include <string_view>

#include <perch/core/error.hpp>

#include "arrays/memory.hpp"
#include "cli/commands.hpp"

namespace perch::app {
namespace {

/// The text between two markers; empty if either is missing.
std::string_view text_between(std::string_view text, std::string_view before, std::string_view after) {
  const std::size_t start = text.find(before);
  if (start == std::string_view::npos) return {};
  text.remove_prefix(start + before.size());
  const std::size_t end = text.find(after);
  return end == std::string_view::npos ? std::string_view() : text.substr(0, end);
}

struct FailedAllocation {
  std::string_view space;
  std::string_view label;
  std::string_view size;
};

/// Kokkos reports a failed allocation as a plain std::runtime_error, whose wording depends on the release.
FailedAllocation failed_allocation(std::string_view text) {
  if (text.find("Kokkos failed to allocate memory") != std::string_view::npos) {
    return {text_between(text, "MemorySpace named \"", "\""), text_between(text, "label \"", "\""),
            text_between(text, "Allocation of size ", " failed")};
  }
  return {text_between(text, "Kokkos ERROR: ", " memory space failed to allocate"),
          text_between(text, "label=\"", "\""), text_between(text, "failed to allocate ", " (")};
}

/// The message for an allocation that failed in Kokkos or in `new`; nullopt for any other error.
std::optional<std::string> out_of_memory_message(const std::exception& error) {
  if (dynamic_cast<const std::bad_alloc*>(&error) != nullptr) {
    return fmt::format("out of host memory, with {} bytes free", free_host_bytes());
  }
  const auto [space, label, size] = failed_allocation(error.what());
  if (space.empty()) return {};
  const bool on_host = space.find("Host") != std::string_view::npos;
  return fmt::format("out of {} memory for {}: {} needed", on_host ? "host" : "device", label, size);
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
    const Arguments parsed = parse_arguments(arguments);
    if (parsed.command == nullptr) {
      console.print(parsed.text);
    } else {
      parsed.command({parsed, workloads, device, ranks, console});
    }
    if (console.failed()) throw SystemError("cannot write to standard output");
  }));
  console.clear_progress();
  if (outcome.code != 0) console.message(outcome.message);
  return outcome.code;
}

}  // namespace perch::app
