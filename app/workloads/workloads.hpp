#pragma once

#include "model/workload.hpp"

namespace perch::app {

/// Every workload. Help, validation and the tests derive from this list.
const Workloads& all_workloads();

}  // namespace perch::app
