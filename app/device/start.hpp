#pragma once

#include <memory>
#include <string>
#include <vector>

#include "model/device.hpp"

namespace perch::app {

/// Starts Kokkos with these --kokkos-* flags, on a GPU of its own for each of a machine's ranks. Kokkos ends with the
/// Device, and cannot be started again.
std::unique_ptr<Device> start_device(std::vector<std::string> kokkos_flags = {}, int local_rank = 0,
                                     int local_ranks = 1);

}  // namespace perch::app
