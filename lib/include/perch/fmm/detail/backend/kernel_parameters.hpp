#pragma once

// The FMM's measured constants, by architecture. None changes a result, except the solver's within its tolerance.

#include <perch/core/compat.hpp>
#include <perch/fmm/detail/base.hpp>

namespace perch::fmm::detail {

struct DefaultKernelParameters {
  /// translate_direct halves its teams while a group of translations takes at most this many bytes of scratch.
  static constexpr int direct_small_group_bytes = 1000;

  /// The scratch budget and the team size of the factored M2M and L2L. `real_bytes` is sizeof(T).
  static constexpr int factored_tile_bytes(int /*order*/, int /*real_bytes*/) { return 24 * 1024; }
  static constexpr int factored_team_size(int /*order*/, int /*real_bytes*/, int tile_bytes) {
    return tile_bytes > 36 * 1024 ? 256 : 128;
  }

  /// The same for M2L by rotation. Fewer, larger teams take less scratch in total, which leaves more L1 cache for the
  /// matrices.
  static constexpr int rotation_tile_bytes = 36 * 1024;
  static constexpr int rotation_team_size(int tile_bytes) { return tile_bytes > 27 * 1024 ? 256 : 128; }

  /// From this order on, M2L in double with real symmetry runs at low occupancy, in teams of this size. 0 is never.
  static constexpr int low_occupancy_order = 0;
  static constexpr int low_occupancy_team_size = 128;

  /// The warps of a team that does M2L through lists on tensor cores: 1, 2 or 4.
  static constexpr int tensor_list_warps(int order) { return order < 8 ? 1 : order < 16 ? 2 : 4; }

  /// The points per leaf at which the solver's near field takes as long as its translations. A GPU gets smaller leaves
  /// up to order 8, where M2L in float runs in registers.
  static constexpr int leaf_points(int order, bool on_cpu) {
    return on_cpu ? 4 * order + 45 : order <= 6 ? 36 : order <= 8 ? 46 : 4 * order + 42;
  }

  /// The points that a thread, or on CUDA a warp, sorts. Few points need small blocks to fill a GPU.
  static constexpr int sort_block_size(std::int64_t points, bool on_cpu, bool on_cuda) {
    return on_cpu ? 2048 : !on_cuda || points < 200'000 ? 64 : points < 2'000'000 ? 256 : 512;
  }

  /// With more than this share of the points outside their leaf's cell, the larger boxes cost more than a new tree.
  static constexpr double max_stray_share = 0.06;

  /// Up to this many sources and targets, summing all pairs is faster than building a tree.
  static constexpr int max_direct_points(bool on_cpu) { return on_cpu ? 1000 : 8000; }

  /// The break-even points against direct sums: in points for M2P and P2L, and in pairs for M2L.
  static constexpr int min_expanded_points(int order, bool on_cpu) {
    return (order + 1) * (order + 1) / 2 + (on_cpu ? 8 : 72);
  }
  static constexpr int min_translated_pairs(int order) { return (order + 1) * (order + 1) * (order + 1) / 8; }
};

/// Measured on an H100.
struct HopperKernelParameters : DefaultKernelParameters {
  /// About eight tiles per multiprocessor, so that some load while others compute. The exceptions are orders at which
  /// such a tile would leave most threads idle in its last round of loads.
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

  /// From this order on, the matrices and the tiles together exceed the L1 cache.
  static constexpr int low_occupancy_order = 19;
  static constexpr int low_occupancy_team_size = 160;

  static constexpr int max_direct_points(bool /*on_cpu*/) { return 20'000; }
};

#ifdef KOKKOS_ARCH_HOPPER
template <class Space>
using KernelParameters = std::conditional_t<is_cuda<Space>, HopperKernelParameters, DefaultKernelParameters>;
#else
template <class Space>
using KernelParameters = DefaultKernelParameters;
#endif

}  // namespace perch::fmm::detail
