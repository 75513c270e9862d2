#pragma once

#include <functional>

#include "cli/arguments.hpp"
#include "cli/console.hpp"
#include "model/workload.hpp"
#include "run/ranks.hpp"

namespace perch::app {

/// A command's inputs. Every rank runs the command, and any failure, including a wrong result, is thrown.
struct Invocation {
  const Arguments& arguments;
  const Workloads& workloads;
  const std::function<Device&()>& device;  ///< Starts Kokkos.
  const Ranks& ranks;
  Console& console;
};

void run_command(const Invocation& call);
void check_command(const Invocation& call);
void inspect_command(const Invocation& call);
void info_command(const Invocation& call);

void compare_command(const Invocation& call);
void report_command(const Invocation& call);

void list_command(const Invocation& call);
void schema_command(const Invocation& call);

}  // namespace perch::app
