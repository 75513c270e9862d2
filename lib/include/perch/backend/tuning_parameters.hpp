#pragma once

// Constants that were chosen by measuring: one table for each architecture. None changes a result, but for the solver's
// within its tolerance. To fit another GPU, derive a table from DefaultParameters, override what measures faster, and
// select it at the end of this file.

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

  /// The quad loop runs in teams of half the size while a group of translations takes at most this much scratch.
  static constexpr int direct_small_group_bytes = 1000;

  /// The scratch and the threads of a team of the factored M2M and L2L, for reals of `real_bytes`.
  static constexpr int factored_tile_bytes(int /*order*/, int /*real_bytes*/) { return 24 * 1024; }
  static constexpr int factored_team_size(int /*order*/, int /*real_bytes*/, int tile_bytes) {
    return tile_bytes > 36 * 1024 ? 256 : 128;
  }

  /// The same for M2L by rotation. Fewer, larger teams take less scratch in all, which leaves the L1 cache room for the
  /// matrices.
  static constexpr int rotation_tile_bytes = 36 * 1024;
  static constexpr int rotation_team_size(int tile_bytes) { return tile_bytes > 27 * 1024 ? 256 : 128; }

  /// From this order on, M2L in double with real symmetry runs at low occupancy, in teams of this size. 0 is never.
  static constexpr int low_occupancy_order = 0;
  static constexpr int low_occupancy_team_size = 128;

  /// The warps of a team that does M2L through lists on tensor cores: 1, 2 or 4.
  static constexpr int tensor_list_warps(int order) { return order < 8 ? 1 : order < 16 ? 2 : 4; }

  /// The points in a leaf of the solver's tree at which its near field takes as long as its translations. A GPU's
  /// are cheapest up to order 8, where a float's fit in registers.
  static constexpr int leaf_points(int order, bool on_cpu) {
    return on_cpu ? 4 * order + 45 : order <= 6 ? 36 : order <= 8 ? 46 : 4 * order + 42;
  }

  /// The fewest points for which an expansion beats their pairs, and the fewest pairs for which a translation does.
  static constexpr int least_expanded_points(int order, bool on_cpu) {
    return (order + 1) * (order + 1) / 2 + (on_cpu ? 8 : 72);
  }
  static constexpr int least_translated_pairs(int order) { return (order + 1) * (order + 1) * (order + 1) / 8; }
};

/// Measured on an H100.
struct HopperParameters : DefaultParameters {
  /// With a table of 256 KiB, teams of 1,024 reach 63% of the copy ceiling, and teams of 256 40%.
  static constexpr std::int64_t large_table_bytes = 128 * 1024 + 1;

  /// About eight tiles to a multiprocessor, so that some load while others compute. At the orders that are exceptions,
  /// such a tile leaves its last round of loads mostly idle.
  static constexpr int factored_tile_bytes(int order, int real_bytes) {
    if (order % 4 == 0) return 48 * 1024;
    if (real_bytes == 8 && order != 14) return 29000;
    return order == 6 ? 16000 : 31000;
  }
  static constexpr int factored_team_size(int order, int real_bytes, int tile_bytes) {
    if (tile_bytes > 36 * 1024) return 256;
    if (order == 14) return 160;
    return order == 6 && real_bytes == 4 ? 96 : 128;
  }

  /// There the matrices and the tiles together outgrow the L1 cache.
  static constexpr int low_occupancy_order = 19;
  static constexpr int low_occupancy_team_size = 160;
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
