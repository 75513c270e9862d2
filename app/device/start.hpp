#pragma once

#include <memory>
#include <string>
#include <vector>

#include "model/device.hpp"

namespace perch::app {

/// Initialises Kokkos with these --kokkos-* flags, giving each rank of a node its own GPU. Destroying the Device
/// finalises Kokkos, which cannot be initialised again.
std::unique_ptr<Device> start_device(std::vector<std::string> kokkos_flags = {}, int local_rank = 0,
                                     int local_ranks = 1);

}  // namespace perch::app
