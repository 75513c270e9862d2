#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <perch/core/placement_info.hpp>

namespace perch {

/// How a launch read one of its tables.
struct AccessPattern {
  std::string table;  ///< Its label.
  std::int64_t entries = 0;
  std::int64_t entry_bytes = 0;
  std::int64_t entries_read = 0;  ///< Different ones, by the whole launch.
  std::int64_t lookups = 0;
  double lookups_per_item = 0;

  // Means over a sample of the lookups that a warp's lanes made together. They are 0 on all but CUDA GPUs.
  double entries_per_warp = 0;  ///< The different entries.
  double lines_per_warp = 0;    ///< The cache lines that hold them.
  double bank_turns = 0;        ///< The turns that one copy in scratch would take; 1 is free of bank conflicts.

  bool per_item = false;
  bool pinned = false;  ///< It keeps a placement of its own.
};

namespace detail {

inline constexpr int warp_read_lanes = 32;

/// Fills in the figures for warps. `entries` has warp_read_lanes numbers for each read, and -1 for an idle lane.
void summarise_warp_reads(AccessPattern& pattern, const std::vector<std::int64_t>& entries);

/// Why a placement is pruned: with these patterns it cannot win. Empty if it might.
std::string why_pruned(const PlacementInfo& placement, const std::vector<AccessPattern>& patterns);

}  // namespace detail
}  // namespace perch
