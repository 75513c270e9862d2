#pragma once

#include "run/context.hpp"
#include "run/variants.hpp"

namespace perch::app {

/// Checks and times the case's variants, explains the result, and writes `output` unless a variant failed.
/// A wrong result is not thrown: its variant has Status::failed. Collective.
CaseResult run_case(const PlannedCase& planned, RunContext& context);

}  // namespace perch::app
