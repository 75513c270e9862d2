#pragma once

// What differs between devices. A backend is one specialisation of DeviceTraits. Constants that affect only speed are
// in tuning_parameters.hpp.

#include <cstdint>
#include <string>

#include <perch/backend/cuda/runtime.hpp>
#include <perch/backend/kokkos_internals.hpp>
#include <perch/engine/host.hpp>

namespace perch::detail {

/// Defaults for any GPU: typical values, and those that Kokkos's portable interface reports.
template <class Space>
struct GpuTraits {
  static constexpr int warp_size = 32;
  static constexpr int banks = 32;             ///< The number of banks in level-0 scratch.
  static constexpr int bank_bytes = 4;         ///< The width of one bank.
  static constexpr int argument_bytes = 4096;  ///< The size limit of a kernel's arguments.
  static constexpr int max_team_size = 1024;

  /// Host memory from which transfers can overlap with kernels.
  using PinnedSpace = Kokkos::HostSpace;

  static std::string name(const Space& /*space*/) { return std::string(Space::name()) + " device"; }
  static int number(const Space& /*space*/) { return 0; }  ///< The device ID, if the backend has several.
  static int multiprocessors(const Space& space) { return max(1, space.concurrency() / 2048); }

  /// The sizes of the last-level cache and of the free memory; 0 if unknown.
  static std::int64_t cache_bytes(const Space& /*space*/) { return 0; }
  static std::int64_t free_bytes(const Space& /*space*/) { return 0; }

  /// Whether the instance's launches are being captured into a graph.
  static bool is_captured(const Space& /*space*/) { return false; }

  /// Whether the last launch failed because it needed too many registers. Clears that error.
  static bool launch_lacked_resources() { return false; }

  /// The level-0 scratch that a team of this many threads can have.
  static std::int64_t scratch_bytes(int /*team_size*/) {
    static const std::int64_t bytes = Kokkos::TeamPolicy<Space>::scratch_size_max(0);
    return bytes;
  }

  /// The largest scratch per team, at the cost of occupancy, in Kokkos's launch or in Perch's own.
  static std::int64_t most_scratch_bytes(int team_size, bool /*own_launch*/) { return scratch_bytes(team_size); }
};

/// On a CPU, a team and a warp are both one thread.
template <class Space>
struct CpuTraits : GpuTraits<Space> {
  static constexpr int warp_size = 1;

  static std::string name(const Space& /*space*/) { return engine::cpu_name(); }
  static int multiprocessors(const Space& space) { return space.concurrency(); }
  static std::int64_t cache_bytes(const Space& /*space*/) { return engine::cpu_cache_bytes(); }
  static std::int64_t free_bytes(const Space& /*space*/) { return engine::free_host_bytes(); }
};

template <class Space>
struct DeviceTraits : std::conditional_t<is_host<Space>, CpuTraits<Space>, GpuTraits<Space>> {};

#ifdef KOKKOS_ENABLE_CUDA
template <>
struct DeviceTraits<Kokkos::Cuda> : GpuTraits<Kokkos::Cuda> {
  static constexpr int argument_bytes = cuda_argument_bytes;
  using PinnedSpace = Kokkos::CudaHostPinnedSpace;

  static std::string name(const Kokkos::Cuda& space) { return space.cuda_device_prop().name; }
  static int number(const Kokkos::Cuda& space) { return space.cuda_device(); }
  static int multiprocessors(const Kokkos::Cuda& space) { return space.cuda_device_prop().multiProcessorCount; }
  static std::int64_t cache_bytes(const Kokkos::Cuda& space) { return space.cuda_device_prop().l2CacheSize; }

  static std::int64_t free_bytes(const Kokkos::Cuda& space) {
    std::size_t available = 0;
    std::size_t total = 0;
    select_gpu(space.cuda_device());
    check_cuda(cudaMemGetInfo(&available, &total), "reading the GPU's free memory");
    return static_cast<std::int64_t>(available);
  }

  static bool is_captured(const Kokkos::Cuda& space) { return is_capturing(space.cuda_stream()); }

  static bool launch_lacked_resources() {
    return cudaPeekAtLastError() == cudaErrorLaunchOutOfResources && cudaGetLastError() != cudaSuccess;
  }

  /// What a block gets without opting in to more, less the doubles that Kokkos keeps: one for each thread, and three.
  /// scratch_size_max would reserve them for 1,024 threads. From Kokkos 5.2 on it also includes the opt-in memory,
  /// which the kernels that fill their scratch would pay for in occupancy.
  static std::int64_t scratch_bytes(int team_size) {
    static const std::int64_t block = Kokkos::Cuda().cuda_device_prop().sharedMemPerBlock;
    return block - (team_size + 3) * std::int64_t{sizeof(double)};
  }

  static std::int64_t most_scratch_bytes(int team_size, bool own_launch) {
    static const std::int64_t opted_in = Kokkos::Cuda().cuda_device_prop().sharedMemPerBlockOptin;
    return own_launch ? opted_in : max(scratch_bytes(team_size), GpuTraits::scratch_bytes(team_size));
  }
};
#endif

#ifdef KOKKOS_ENABLE_HIP
template <>
struct DeviceTraits<Kokkos::HIP> : GpuTraits<Kokkos::HIP> {
  static constexpr int warp_size = hip_warp_size;
  using PinnedSpace = Kokkos::HIPHostPinnedSpace;

  /// Includes the architecture, since some drivers leave the name empty.
  static std::string name(const Kokkos::HIP& space) {
    return std::string(space.hip_device_prop().name) + " " + space.hip_device_prop().gcnArchName;
  }
  static int multiprocessors(const Kokkos::HIP& space) { return space.hip_device_prop().multiProcessorCount; }
  static std::int64_t cache_bytes(const Kokkos::HIP& space) { return space.hip_device_prop().l2CacheSize; }

  static std::int64_t free_bytes(const Kokkos::HIP& space) {
    std::size_t available = 0;
    std::size_t total = 0;
    const bool known =
        hipSetDevice(space.hip_device()) == hipSuccess && hipMemGetInfo(&available, &total) == hipSuccess;
    return known ? static_cast<std::int64_t>(available) : 0;
  }

  static bool is_captured(const Kokkos::HIP& space) {
    hipStreamCaptureStatus status = hipStreamCaptureStatusNone;
    return hipStreamIsCapturing(space.hip_stream(), &status) == hipSuccess && status != hipStreamCaptureStatusNone;
  }
};
#endif

template <class Space>
inline constexpr int warp_size = DeviceTraits<Space>::warp_size;

}  // namespace perch::detail
