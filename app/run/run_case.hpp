#pragma once

#include "model/workload.hpp"
#include "run/context.hpp"

namespace perch::app {

/// Verifies and times the case's variants, explains the result, and writes `output` unless a variant failed.
/// A wrong result is not thrown: its variant has Status::failed. Collective.
CaseResult run_case(const Case& deck_case, const Problem& problem, RunContext& context);

/// A result with only what is known before anything runs: names, parameters and items.
CaseResult describe_case(const Case& deck_case, const Problem& problem);

/// The bytes of one pass, counting each input, each table and the output once.
std::int64_t bytes_moved(const Problem& problem);

}  // namespace perch::app
