#pragma once

#include "model/workload.hpp"

namespace perch::app {

const Workload& accumulate_workload();

}  // namespace perch::app
