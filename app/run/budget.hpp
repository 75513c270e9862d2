#pragma once

#include <vector>

#include "run/experiment.hpp"
#include "run/pass.hpp"

namespace perch::app {

/// Cuts short each variant whose whole pass would take more than its part of the experiment's budget: first in
/// launches, then in units. It gets another launch, and its `pass_share`. Returns every variant's pass, which must
/// outlive the use of the experiment. Collective.
std::vector<Pass> fit_to_budget(const PlannedCase& planned, engine::Experiment& experiment, LoadedChunk& chunk,
                                const RunContext& context);

}  // namespace perch::app
