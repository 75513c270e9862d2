#pragma once

#include "model/device.hpp"

namespace perch::app {

/// Measures what the hardware can do at best: copying, multiply-adding and launching.
void measure_machine(Device& device, Machine& machine);

}  // namespace perch::app
