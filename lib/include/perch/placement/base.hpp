#pragma once

// What a placement is made of. CONTRIBUTING.md walks through adding one.

#include <array>
#include <cstdint>
#include <string_view>

#include <perch/backend/constant.hpp>
#include <perch/backend/memory.hpp>
#include <perch/placement/obstacle.hpp>
#include <perch/table/accessor.hpp>
#include <perch/table/table.hpp>

namespace perch::detail {

inline namespace PERCH_ISA {

/// How one launch uses one table, as far as is known at compile time.
template <class ExecutionSpace, class TableType, int RowsPerItem, bool Convergent>
struct TableUse {
  using Space = ExecutionSpace;
  using Table = TableType;
  using Value = typename Table::value_type;
  static constexpr bool per_item = Table::per_item;
  static constexpr int rows_per_item = per_item ? RowsPerItem : 1;
  static constexpr bool convergent = Convergent;
  static constexpr std::int64_t value_bytes = sizeof(Value);
  static constexpr std::int64_t static_bytes = Table::Extents::static_size * value_bytes;  ///< 0 if they are unknown.

  /// The entries that one work item can read.
  static std::int64_t visible(const Table& table) { return per_item ? rows_per_item * table.columns() : table.size(); }

  static const Value* data(const Table& table) { return Internals::of(table).template data<Space>(); }
};

}  // namespace PERCH_ISA

inline constexpr int most_tables = 8;

struct WatchLog;

/// What the tables of one launch take together. Placements add to it before any is bound.
struct Requirements {
  int device = 0;
  int team_size = 1;
  bool team_may_grow = true;  ///< No table's needs follow the team's size.
  std::int64_t scratch_bytes = 0;
  std::int64_t scratch_limit = 0;
  std::int64_t copies_bytes = 0;  ///< What each replicated table may take of it.
  std::int64_t setup_bytes = 0;   ///< What a team copies before its first work item.
  std::int64_t constant_bytes = 0;
  std::array<ConstantRequest, most_tables> constants;
  int constant_count = 0;
  const WatchLog* watch_logs = nullptr;  ///< One for each table of a watched launch, in device memory.
  int size_class = 0;                    ///< The smallest that holds every table.
};

/// A placement that must know a table's size to compile is compiled for several, and a launch picks one for all.
inline constexpr int size_classes = 4;

/// What is known at compile time of the tables that share one table's placement in a launch.
struct Layout {
  int size_class = 0;
  std::int64_t bytes_before = 0;  ///< Of those before it, each padded to 16.
  std::int64_t bytes = 0;         ///< Of all, or 0 if any has an extent that is no constant.
};

/// Hands scratch and constant memory out to the bindings, and holds them until the launch is enqueued.
template <class Space>
struct LaunchResources {
  const Space& space;
  Requirements& requirements;
  int scratch_taken = 0;
  int constants_taken = 0;
  int watches_taken = 0;
#ifdef KOKKOS_ENABLE_CUDA
  ConstantArena::Lease lease = {};
#endif

  int take_scratch(std::int64_t bytes) {
    const int offset = scratch_taken;
    scratch_taken += static_cast<int>(bytes);
    return offset;
  }
};

/// A thread's place in its team.
struct ThreadContext {
  char* scratch = nullptr;
  int rank = 0;
  int size = 1;
  char* storage = nullptr;  ///< The thread's stack memory for this table, if its binding has an `storage_bytes`.
  std::int64_t item = 0;    ///< The work item or the team, where a table without set-up is opened for each.
};

/// How far a placement's set-up reaches, which decides how its kernel is launched.
enum class Setup {
  none,    ///< A plain range launch.
  thread,  ///< Each thread copies the table, then takes several work items.
  warp,    ///< As `thread`, and all of a warp's lanes must look up together.
  team     ///< The team fills scratch and meets at a barrier.
};

/// The defaults of every placement.
///
/// A placement adds `name`, `summary` and `Binding<Use, Fixed>`. The binding is built on the host from
/// LaunchResources and the table, and travels in the functor. It has a `setup`, and `open(thread, first, count)`, which
/// returns a reader of `count` entries from `first` on.
template <class Self>
struct Placement {
  static constexpr std::string_view alias = {};

  /// Whether a launch that is captured into a graph reads the table as it is at each replay.
  static constexpr bool replayable = true;

  /// The binding's `Fixed`: a size or an offset that it needs at compile time. Each value costs a kernel.
  template <class Use>
  static constexpr int fixed(const Layout& /*layout*/) {
    return 0;
  }

  /// Whether a TableView can stand for the reader.
  template <class Use>
  static constexpr bool gives_view = false;

  /// The placement that this one amounts to.
  template <class Use>
  using Effective = Self;

  /// Why no table of this type can be held, or null.
  template <class Use>
  static constexpr const char* refusal() {
    return nullptr;
  }

  /// Adds the table to the launch's requirements.
  template <class Use>
  static Demand demand(const typename Use::Table& /*table*/, Requirements& /*requirements*/) {
    return {};
  }
};

}  // namespace perch::detail
