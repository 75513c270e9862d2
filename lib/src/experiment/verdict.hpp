#pragma once

#include <perch/engine/experiment.hpp>

namespace perch::engine {

/// Sets the bottleneck and the verdict of a timed result: what to do and what it gains, why, and what limits it then.
void judge(CaseResult& result, const Variant& best, const DeclaredWork& work, const Machine& machine);

}  // namespace perch::engine
