#pragma once

#include "model/workload.hpp"

namespace perch::app {

const Workload& potential_workload();

}  // namespace perch::app
