#pragma once

#include <memory>

#include "model/workload.hpp"
#include "workloads/interpolate/colours.hpp"
#include "workloads/interpolate/grid.hpp"

namespace perch::app {

// The input is the points or the pixels, and a unit is one of them. The kernels trust Problem::check_inputs to enforce
// `outside: error`.

template <class T>
std::unique_ptr<Adapter> grid_adapter(const GridInputs& inputs);

std::unique_ptr<Adapter> colour_adapter(const ColourInputs& inputs);

}  // namespace perch::app
