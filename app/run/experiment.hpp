#pragma once

#include <vector>

#include "run/chunk.hpp"
#include "run/variants.hpp"

namespace perch::app {

/// A result with only what is known before anything runs: names, parameters and items.
CaseResult describe_case(const PlannedCase& planned);

/// Adds the adapter's note and, if the result was right, the energy of all ranks. Collective.
void add_findings(const PlannedCase& planned, const Ranks& ranks, bool passed, CaseResult& result);

/// The bytes that one pass needs: the inputs, the output and `table_bytes` of the tables, each counted once.
std::int64_t bytes_needed(const Problem& problem, std::int64_t table_bytes);

/// Builds the engine's Experiment for a loaded chunk, without `check` and `twin`. The result refers to all three
/// arguments. Collective.
engine::Experiment bind_case(const PlannedCase& planned, LoadedChunk& chunk, RunContext& context);

/// Binds a variant and returns the seconds that this took, or 0 if they are negligible. Collective.
double timed_bind(const PlannedCase& planned, const Candidate& variant, LoadedChunk& chunk, const Ranks& ranks,
                  Launch& launch);

}  // namespace perch::app
