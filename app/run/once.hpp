#pragma once

#include "run/context.hpp"
#include "run/variants.hpp"

namespace perch::app {

/// Streams this rank's share of a case through one variant, in chunks that fit the memory limit, and writes the output.
/// Every rank must call it and gets the same result. If a check fails, the variant is `failed` and nothing is written.
CaseResult run_once(const PlannedCase& planned, RunContext& context);

}  // namespace perch::app
