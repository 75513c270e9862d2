#pragma once

// Constants that were chosen by measuring: one table for each architecture. None changes a result. To fit another GPU,
// derive a table from DefaultParameters, override what measures faster, and select it at the end of this file.

#include <cstdint>
#include <limits>

#include <perch/core/compat.hpp>

namespace perch::detail {

/// Reasonable values for any CPU or GPU.
struct DefaultParameters {
  // CPUs.
  static constexpr int prefetch_bytes = 2048;  ///< The prefetch distance of a stream of loads.

  /// Outputs at least this large use streaming stores, since they would be evicted before anyone read them.
  static constexpr std::int64_t streaming_bytes = std::int64_t{16} << 20;

  // GPU ranges run in teams. Each team should move at least max(team_traffic, setup_multiple * set-up bytes) bytes.
  static constexpr int team_size = 256;
  static constexpr int team_traffic = 8192;
  static constexpr int setup_multiple = 8;

  /// With fewer waves of teams than this, the last one leaves the device idle for too much of the launch.
  static constexpr int enough_waves = 16;

  /// From this set-up size on, too few teams are resident to hide each other's set-up, so the launch uses a single wave
  /// of teams.
  static constexpr int lasting_setup_bytes = 48 * 1024;

  /// Each resident team's scratch reduces the L1 cache, even if it requests none. So a light kernel whose tables in
  /// global memory have at least this size runs in a few teams of the largest size.
  static constexpr std::int64_t large_table_bytes = std::numeric_limits<std::int64_t>::max();

  /// A kernel is light up to this many registers for each thread. A heavier one loses more by the lower occupancy.
  static constexpr int light_kernel_registers = 40;

  // Tabulated functions. The rule picks a second layout up to its size here, and none is built beyond the largest.
  static constexpr std::int64_t slopes_bytes = 1 << 20;
  static constexpr std::int64_t packed_cells_bytes = 32 << 10;
  static constexpr std::int64_t packed_cubics_bytes = 1 << 20;
  static constexpr std::int64_t largest_layout_bytes = 256 << 20;

  /// A guide has four bins for each knot while that stays within this size. Beyond, it has as few as one.
  static constexpr std::int64_t dense_guide_bytes = 1 << 20;
};

/// Measured on an H100.
struct HopperParameters : DefaultParameters {
  /// With a table of 256 KiB, teams of 1,024 reach 63% of the copy ceiling, and teams of 256 40%.
  static constexpr std::int64_t large_table_bytes = 128 * 1024 + 1;

  static constexpr std::int64_t packed_cubics_bytes = 64 << 10;
  static constexpr std::int64_t dense_guide_bytes = 16 << 20;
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
