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

/// The number of capacities compiled for a placement that needs a compile-time size. A launch picks one capacity class
/// for all its tables.
inline constexpr int capacity_classes = 4;

/// The size and the scratch budget of a team of one shape.
struct TeamLimits {
  int team_size = 1;                   ///< Team size times vector length.
  std::int64_t scratch_bytes = 0;      ///< The most level-0 scratch that the team can have.
  std::int64_t kernel_scratch = 0;     ///< The part of scratch_bytes that the user's kernel requests.
  std::int64_t reduction_scratch = 0;  ///< The part of scratch_bytes that Kokkos needs for a reduction.
};

/// One table's part of a plan.
struct TableSlot {
  const TableRecord* table;
  const PlacementInfo* placement;  ///< The table's effective placement on this device.
  int offset;                      ///< Bytes into the team's scratch or into constant memory; -1 if the table spilled.
  const void* context;             ///< Extra data for the binding, such as a WatchLog.
};

/// How one launch runs in one placement and team shape. Each table's placement adds to it in turn.
struct LaunchPlan {
  /// Why the launch cannot run. If this is not empty, the other members are invalid.
  std::string unsupported;

  int device = 0;
  TeamShape shape;  ///< The requested shape.
  Storage storage;
  TeamLimits team;
  bool team_may_grow = true;       ///< No table's needs depend on the team's size.
  std::int64_t scratch_bytes = 0;  ///< The scratch that the tables use.
  std::int64_t setup_bytes = 0;    ///< The bytes that a team copies before its first work item.
  std::int64_t shared_bytes = 0;   ///< The size of the tables that are not per item.
  int capacity_class = 0;          ///< The smallest capacity class that holds every table.
  int table_count = 0;
  std::array<TableSlot, most_tables> tables;  ///< Only the first `table_count` are initialised.

  /// The number of tables in the slot's placement.
  int count_like(const TableSlot& slot) const;

  /// The bytes from a table's copy to the end of the tables' scratch; 0 if it has no copy.
  int distance_from_end(const TableRecord* table) const;

  /// Gives the slot its offset, in whole 16-byte words. Returns why that fails, or an empty string.
  std::string reserve_scratch(TableSlot& slot, std::int64_t bytes);
};

/// Empty if the table's `amount` is within `limit`; otherwise the reason why the launch cannot run.
std::string check_limit(const TableSlot& slot, std::int64_t amount, std::int64_t limit, const char* unit = "bytes");

}  // namespace perch::detail
