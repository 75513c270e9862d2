#pragma once

#include <string_view>

namespace perch {

/// The memory that serves a placement's lookups on a GPU. It decides which access patterns rule the placement out, and
/// how a verdict explains its time.
enum class ReadPath {
  global_memory,   ///< Through the L1 cache.
  constant_cache,  ///< Serialises a warp's reads of different entries.
  scratch,
  local_memory,  ///< A copy for each thread, through the L1 cache.
  registers,
  lanes  ///< The registers of a warp's lanes, or a CPU's vector registers.
};

/// The run-time description of a placement, for code that is not a template.
struct PlacementInfo {
  std::string_view name;
  std::string_view alias = {};  ///< Another name for it, or empty.
  std::string_view summary = {};
  ReadPath path = ReadPath::global_memory;

  /// Whether a launch that is captured into a graph reads the table's current values at each replay.
  constexpr bool replayable() const { return path != ReadPath::constant_cache; }

  /// Whether an access pattern can prune the placement, as too slow to be worth timing.
  constexpr bool prunable() const { return path == ReadPath::constant_cache || path == ReadPath::local_memory; }
};

}  // namespace perch
