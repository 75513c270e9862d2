#pragma once

#include "model/key.hpp"

namespace perch::app {

/// The `placement` axis, from the library's list.
Axis placement_axis();

/// The `team` axis of the workloads that launch a range, from the library's list of shapes.
Axis team_axis();

}  // namespace perch::app
