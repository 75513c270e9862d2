#pragma once

#include "model/workload.hpp"

namespace perch::app {

const Workload& byte_stream_workload();

}  // namespace perch::app
