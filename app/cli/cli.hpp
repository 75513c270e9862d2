#pragma once

#include <functional>
#include <iosfwd>
#include <string>
#include <vector>

#include "model/device.hpp"
#include "model/workload.hpp"

namespace perch::app {

class Ranks;

/// Runs one command and returns its exit code; never throws. `arguments` excludes the program's name and --kokkos-*
/// flags. Calling `device` starts Kokkos, so only the commands that need it do so.
int run_cli(const std::vector<std::string>& arguments, const Workloads& workloads,
            const std::function<Device&()>& device, const Ranks& ranks, std::ostream& out, std::ostream& err);

}  // namespace perch::app
