#pragma once

// What Kokkos does not tell of the hardware.

#include <cstdint>
#include <vector>

#include "device/kokkos_queue.hpp"

namespace perch::app {

std::int64_t last_level_cache_bytes();
std::int64_t free_device_bytes();

/// Limits that only this backend has.
Parameters backend_limits();

/// The kernels that a launch enqueues on `space`, found without running it a second time.
std::vector<KernelInfo> captured_kernels(const Space& space, const Launch& launch);

/// Throws SystemError if the backend has no device to run on. Kokkos would abort.
void require_device();

/// The GPU for one of the ranks on this machine; -1 on a CPU.
int device_for_rank(int local_rank);

}  // namespace perch::app
