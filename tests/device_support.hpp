#pragma once

#include "model/device.hpp"

namespace perch::test {

/// The real device. The test program's main starts Kokkos and defines this.
app::Device& device();

}  // namespace perch::test
