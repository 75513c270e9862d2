#pragma once

#include <string>
#include <vector>

#include <perch/tune/cache.hpp>

#include "model/workload.hpp"
#include "run/chunk.hpp"
#include "run/context.hpp"
#include "run/variants.hpp"

namespace perch::app {

/// The variant for --once: the one asked for; or, among several, the cached choice or the fastest on a small slice.
/// Collective: every rank gets the same answer.
Options choose_variant(const Case& deck_case, const Problem& problem, Adapter& adapter, RunContext& context);

/// What `auto` chose, for the tuning cache.
struct AutoChoice {
  std::string variant;  ///< Its name.
  detail::CacheKey key;
  std::string entry;
};

struct ResolvedPlan {
  std::vector<PlannedVariant> variants;
  std::vector<AutoChoice> choices;
};

/// Replaces each set of candidates for `auto` by the one that the tuner's search finds on the chunk. Collective.
ResolvedPlan resolve_auto(const Case& deck_case, const Problem& problem, Adapter& adapter, LoadedChunk& chunk,
                          const std::vector<PlannedVariant>& plan, RunContext& context);

/// Stores the choices whose variants proved right, for --once to find.
void remember_choices(const std::vector<AutoChoice>& choices, const CaseResult& result, const Ranks& ranks);

}  // namespace perch::app
