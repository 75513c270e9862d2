#pragma once

#include "model/workload.hpp"
#include "run/context.hpp"

namespace perch::app {

/// Passes this rank's share of a problem's inputs through Problem::check_inputs, a bounded chunk at a time.
void scan_inputs(const Problem& problem, RunContext& context);

}  // namespace perch::app
