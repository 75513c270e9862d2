#pragma once

// What a placement is made of. CONTRIBUTING.md walks through adding one.

#include <cstdint>
#include <string>
#include <string_view>

#include <perch/backend/memory.hpp>
#include <perch/placement/resources.hpp>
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
  static std::int64_t visible(const TableRecord& table) {
    return per_item ? rows_per_item * table.columns : table.size();
  }
};

}  // namespace PERCH_ISA

/// What is known at compile time of the tables that share one table's placement in a launch.
struct StaticSizes {
  int capacity_class = 0;
  std::int64_t bytes_before = 0;  ///< Of those before it, each padded to 16.
  std::int64_t bytes = 0;         ///< Of all, or 0 if any has an extent that is no constant.
};

/// What a binding is built from.
template <class Use>
struct Site {
  using Table = typename Use::Table;
  const typename Use::Space& space;
  const Table& table;
  LaunchPlan& plan;
  const TableSlot& slot;

  const typename Use::Value* data() const { return Internals::of(table).template data<typename Use::Space>(); }
};

template <class Use, class LaunchState>
struct SiteWith : Site<Use> {
  mutable LaunchState state = {};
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
/// A placement adds `name`, `summary` and `Binding<Use, Fixed>`. The binding is built on the host from a Site, and
/// travels in the functor. It has a `setup`, and `open(thread, first, count)`, which returns a reader of `count`
/// entries from `first` on.
template <class Self>
struct Placement {
  static constexpr std::string_view alias = {};
  static constexpr std::string_view summary = {};
  static constexpr ReadPath path = ReadPath::global_memory;

  /// Whether it also applies to the tables that perch::pin has placed.
  static constexpr bool overrides_pins = false;

  /// If the table must travel in a GPU kernel's arguments: what to say when they have no room for it.
  static constexpr const char* beyond_arguments = nullptr;

  /// What a table holds on the host until its launch is enqueued. The binding finds it in its Site, as `state`.
  struct LaunchState {};

  /// The binding's `Fixed`: a size or an offset that it needs at compile time. Each value costs a kernel.
  template <class Use>
  static constexpr int fixed(const StaticSizes& /*sizes*/) {
    return 0;
  }

  /// Whether a TableView can stand for the reader.
  template <class Use>
  static constexpr bool gives_view = false;

  /// The placement that a table really gets: another, where this one does not exist or would give the same code.
  template <class Use>
  using Effective = Self;

  /// Why no table of this type can be held, or null.
  template <class Use>
  static constexpr const char* unsupported() {
    return nullptr;
  }

  /// Adds the slot's table to the plan. Returns why it does not fit, or an empty string.
  template <class Use>
  static std::string reserve(LaunchPlan& /*plan*/, TableSlot& /*slot*/) {
    return {};
  }
};

template <class Tag>
inline constexpr PlacementInfo placement_info{Tag::name, Tag::alias, Tag::summary, Tag::path};

}  // namespace perch::detail
