#pragma once

#include "model/workload.hpp"

namespace perch::app {

const Workload& lut_workload();

}  // namespace perch::app
