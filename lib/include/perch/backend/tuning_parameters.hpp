#pragma once

// Constants that were chosen by measuring: one table for each architecture. None changes a result. To fit another GPU,
// derive a table from DefaultParameters, override what measures faster, and select it at the end of this file.

#include <cstdint>
#include <limits>

#include <perch/core/compat.hpp>

namespace perch::detail {

/// Sound on any CPU or GPU.
struct DefaultParameters {
  // CPUs.
  static constexpr int prefetch_bytes = 2048;  ///< How far ahead of its loads a stream is requested.

  /// Outputs at least this large would leave the caches before anyone read them, so they are written past them.
  static constexpr std::int64_t streaming_bytes = std::int64_t{16} << 20;

  // A range in GPU teams. A team moves at least `team_traffic` bytes, and `setup_multiple` times what it sets up.
  static constexpr int team_size = 256;
  static constexpr int team_traffic = 8192;
  static constexpr int setup_multiple = 8;

  /// With fewer waves of teams than this, the last one leaves the device idle for too much of the launch.
  static constexpr int enough_waves = 16;

  /// Few teams fit beside one that sets up this much, so nothing hides the set-up. Each then stays for the whole
  /// launch.
  static constexpr int lasting_setup_bytes = 48 * 1024;

  /// Each resident team takes scratch out of the L1 cache, even one that asks for none. So a range that reads this much
  /// of its tables from global memory runs in a few of the largest teams.
  static constexpr std::int64_t large_table_bytes = std::numeric_limits<std::int64_t>::max();
};

/// Measured on an H100.
struct HopperParameters : DefaultParameters {
  /// With a table of 256 KiB, teams of 1,024 reach 63% of the copy ceiling, and teams of 256 40%.
  static constexpr std::int64_t large_table_bytes = 128 * 1024 + 1;
};

#ifdef KOKKOS_ARCH_HOPPER
template <class Space>
using TuningParameters = std::conditional_t<is_cuda<Space>, HopperParameters, DefaultParameters>;
#else
template <class Space>
using TuningParameters = DefaultParameters;
#endif

using CpuParameters = TuningParameters<Kokkos::DefaultHostExecutionSpace>;

}  // namespace perch::detail
