#pragma once

// What the tables of one launch reserve. Nothing here is a template, or sees Kokkos.

#include <array>
#include <cstdint>
#include <string>

#include <perch/core/placement_info.hpp>
#include <perch/core/shape.hpp>
#include <perch/table/record.hpp>

namespace perch::detail {

inline constexpr int most_tables = 8;

/// A placement whose kernel is compiled for a table's size is compiled for this many capacities. A launch picks one
/// capacity class for all its tables.
inline constexpr int capacity_classes = 4;

/// What a team of one shape has to offer its tables.
struct TeamLimits {
  int team_size = 1;                   ///< Threads, with their vector lanes.
  std::int64_t scratch_bytes = 0;      ///< All the level-0 scratch that it can have,
  std::int64_t kernel_scratch = 0;     ///< what the user's kernel takes of that,
  std::int64_t reduction_scratch = 0;  ///< and what Kokkos takes to combine a reduction's values.
};

/// One table's part of a plan.
struct TableSlot {
  const TableRecord* table = nullptr;
  const PlacementInfo* placement = nullptr;  ///< The one that it really gets on this device.
  int offset = 0;                            ///< Bytes into the team's scratch, or into constant memory.
  const void* context = nullptr;             ///< For the binding, from whoever made the launch.
};

/// How one launch runs in one placement and team shape. Each table's placement adds to it in turn.
struct LaunchPlan {
  /// Why the launch cannot run. If it is not empty, nothing else holds.
  std::string unsupported;

  int device = 0;
  TeamShape shape;  ///< As it was asked for.
  TeamLimits team;
  bool team_may_grow = true;       ///< No table's needs depend on the team's size.
  std::int64_t scratch_bytes = 0;  ///< Of the tables alone.
  std::int64_t setup_bytes = 0;    ///< What a team copies before its first work item.
  std::int64_t shared_bytes = 0;   ///< The size of the tables that are not per item.
  int capacity_class = 0;          ///< The smallest that holds every table.
  int table_count = 0;
  std::array<TableSlot, most_tables> tables;

  /// The number of tables in the slot's placement.
  int count_like(const TableSlot& slot) const;

  /// Gives the slot its offset, in whole 16-byte words. Returns why that fails, or an empty string.
  std::string reserve_scratch(TableSlot& slot, std::int64_t bytes);
};

/// Empty if the table's `amount` is within `limit`; otherwise the reason why the launch cannot run.
std::string check_limit(const TableSlot& slot, std::int64_t amount, std::int64_t limit, const char* unit = "bytes");

}  // namespace perch::detail
