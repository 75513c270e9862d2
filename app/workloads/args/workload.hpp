#pragma once

#include "model/workload.hpp"

namespace perch::app {

const Workload& args_workload();

}  // namespace perch::app
