#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <perch/core/placement_info.hpp>

namespace perch {

/// How a launch read one of its tables.
struct AccessPattern {
  std::string table;  ///< The table's label.
  std::int64_t entries = 0;
  std::int64_t entry_bytes = 0;
  std::int64_t entries_read = 0;  ///< The distinct entries that the whole launch read.
  std::int64_t lookups = 0;
  double lookups_per_item = 0;

  // Means over a sample of the lookups that a warp's lanes made together. They are 0 on all but CUDA GPUs.
  double entries_per_warp = 0;  ///< The distinct entries that a warp reads at once.
  double lines_per_warp = 0;    ///< The cache lines that hold those entries.
  double bank_turns = 0;        ///< The serialised accesses needed in scratch; 1 means no bank conflicts.

  bool per_item = false;
  bool pinned = false;  ///< Whether perch::pin fixed the table's placement.
};

namespace detail {

inline constexpr int warp_read_lanes = 32;

/// Computes the per-warp means. `entries` holds warp_read_lanes indices per read, with -1 for an idle lane.
void summarise_warp_reads(AccessPattern& pattern, const std::vector<std::int64_t>& entries);

/// Why these access patterns prune the placement; empty if they do not.
std::string why_pruned(const PlacementInfo& placement, const std::vector<AccessPattern>& patterns);

}  // namespace detail
}  // namespace perch
