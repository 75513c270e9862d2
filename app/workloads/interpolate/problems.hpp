#pragma once

#include <memory>

#include "model/workload.hpp"
#include "workloads/interpolate/colours.hpp"
#include "workloads/interpolate/grid.hpp"

namespace perch::app {

std::unique_ptr<Problem> grid_problem(GridInputs inputs);
std::unique_ptr<Problem> colour_problem(ColourInputs inputs);

}  // namespace perch::app
