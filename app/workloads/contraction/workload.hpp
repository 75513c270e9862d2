#pragma once

#include "model/workload.hpp"

namespace perch::app {

const Workload& contraction_workload();

}  // namespace perch::app
