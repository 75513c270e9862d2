#pragma once

#include "model/inspection.hpp"
#include "model/workload.hpp"
#include "run/context.hpp"

namespace perch::app {

/// Finds the kernels behind each of a case's variants and reads their machine code. Times and writes nothing.
CaseInspection inspect_case(const Case& deck_case, const Problem& problem, RunContext& context, bool with_listing);

}  // namespace perch::app
