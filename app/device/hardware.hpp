#pragma once

// What Kokkos does not tell of the hardware.

#include <cstdint>
#include <vector>

#include "device/kokkos_queue.hpp"

namespace perch::app {

/// Limits that only this backend has.
Parameters backend_limits();

/// The kernels that a launch enqueues on `space`, found without running it a second time.
std::vector<KernelInfo> captured_kernels(const Space& space, const Launch& launch);

/// The devices to choose from. Throws SystemError if there is none, where Kokkos would abort.
int device_count();

}  // namespace perch::app
