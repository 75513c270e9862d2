#pragma once

#include "model/key.hpp"

namespace perch::app {

/// The `placement` axis, from the library's list.
Axis placement_axis();

}  // namespace perch::app
