#pragma once

#include <vector>

#include "run/experiment.hpp"
#include "run/pass.hpp"

namespace perch::app {

/// Shortens each variant whose pass would exceed its share of the budget, first in launches and then in units, and
/// updates its launch and `pass_share`. Returns every variant's Pass; keep them while the experiment runs. Collective.
std::vector<Pass> fit_to_budget(const PlannedCase& planned, engine::Experiment& experiment, LoadedChunk& chunk,
                                const RunContext& context);

}  // namespace perch::app
