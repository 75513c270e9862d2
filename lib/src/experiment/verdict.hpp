#pragma once

#include <perch/engine/experiment.hpp>

namespace perch::engine {

/// Sets a timed result's bottleneck and verdict: the variant to use, its gain, the reason, and the remaining limit.
void judge(CaseResult& result, const Variant& best, const DeclaredWork& work, const Machine& machine);

}  // namespace perch::engine
