#pragma once

#include <perch/engine/inspection.hpp>
#include "run/context.hpp"
#include "run/variants.hpp"

namespace perch::app {

/// Finds the kernels behind each of a case's variants and reads their machine code. Times and writes nothing.
engine::CaseInspection inspect_case(const PlannedCase& planned, RunContext& context, bool with_listings);

}  // namespace perch::app
