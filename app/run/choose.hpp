#pragma once

// What `auto` adds to a run of all its candidates.

#include "run/context.hpp"
#include "run/variants.hpp"

namespace perch::app {

/// The variant for --once: the one asked for; or, among several, the cached choice or the cheapest on a small slice.
/// Collective: every rank gets the same answer.
const VariantResult& choose_variant(const PlannedCase& planned, RunContext& context);

/// Stores the variant that would cost --once the least, by a result with all variants.
void remember_choice(const PlannedCase& planned, const CaseResult& result, const RunContext& context);

/// Leaves the choice of each set of candidates in the result, and any variant that failed.
void keep_only_choices(const PlannedCase& planned, CaseResult& result);

}  // namespace perch::app
