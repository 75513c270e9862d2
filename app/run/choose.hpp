#pragma once

// Choosing among the candidates of `auto`, and caching the choice.

#include "run/context.hpp"
#include "run/variants.hpp"

namespace perch::app {

/// The variant for --once: the one asked for; or, among several, the cached choice or the cheapest on a small slice.
/// Collective: every rank gets the same answer.
const VariantResult& choose_variant(const PlannedCase& planned, RunContext& context);

/// Caches the variant that would be cheapest for --once. `result` must still have all its variants.
void remember_choice(const PlannedCase& planned, const CaseResult& result, const RunContext& context);

/// Removes all variants from the result except the winner of each set of candidates, and those that failed.
void keep_only_choices(const PlannedCase& planned, CaseResult& result);

}  // namespace perch::app
