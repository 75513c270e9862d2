#pragma once

#include "run/context.hpp"
#include "run/variants.hpp"
#include "study/inspect/inspection.hpp"

namespace perch::app {

/// Finds the kernels behind each of a case's variants and reads their machine code. Times and writes nothing.
detail::CaseInspection inspect_case(const PlannedCase& planned, RunContext& context, bool with_listings);

}  // namespace perch::app
