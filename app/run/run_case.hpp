#pragma once

#include <perch/engine/inspection.hpp>

#include "run/context.hpp"
#include "run/variants.hpp"

namespace perch::app {

/// Checks and times the case's variants, explains the result, and writes `output` unless a variant failed.
/// A wrong result is not thrown: its variant has Status::failed. Collective.
CaseResult run_case(const PlannedCase& planned, RunContext& context);

/// Streams this rank's share of a case through one variant, in chunks that fit the memory limit, and writes the output.
/// Every rank must call it and gets the same result. If a check fails, the variant is `failed` and nothing is written.
CaseResult run_once(const PlannedCase& planned, RunContext& context);

/// Finds the kernels behind each of a case's variants and reads their machine code. Times and writes nothing.
engine::CaseInspection inspect_case(const PlannedCase& planned, RunContext& context, bool with_listings);

}  // namespace perch::app
