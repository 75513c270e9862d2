#pragma once

// What a placement is made of. CONTRIBUTING.md walks through adding one.

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>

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
  static constexpr std::int64_t static_bytes = Table::Extents::static_size * value_bytes;  ///< 0 if not constant.

  /// The entries that one work item can read.
  static std::int64_t visible(const TableRecord& table) {
    return per_item ? rows_per_item * table.columns : table.size();
  }
};

}  // namespace PERCH_ISA

/// What is known at compile time of the tables that share one table's placement in a launch.
struct StaticSizes {
  int capacity_class = 0;
  std::int64_t bytes_before = 0;  ///< The size of the preceding tables, each padded to 16 bytes.
  std::int64_t bytes = 0;         ///< The size of all the tables; 0 if any has a run-time extent.
  int count = 1;
  bool is_alone = false;  ///< The launch has no other table, in any placement.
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
  char* storage = nullptr;  ///< The thread's stack memory for this table; see ThreadStorage.
  std::int64_t item = 0;    ///< The index of the work item, or the league rank in a team launch.
};

/// One thread's share of a team's copy, in whole 16-byte words.
PERCH_INLINE void team_copy(int rank, int threads, char* to, const void* from, int bytes) {
  PERCH_NO_UNROLL
  for (int byte = 16 * rank; byte < bytes; byte += 16 * threads)
    store_pack(to + byte, load_pack<16>(static_cast<const char*>(from) + byte));
}

/// Who sets a table up before the first work item. This decides how the kernel is launched.
enum class Setup {
  none,    ///< A plain range launch.
  thread,  ///< Each thread copies the table, then runs several work items.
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

  /// Whether the placement also applies to tables that perch::pin has placed.
  static constexpr bool overrides_pins = false;

  /// For a placement in a GPU kernel's arguments: the unsupported reason when they are too large. Otherwise null.
  static constexpr const char* beyond_arguments = nullptr;

  /// Host state that lives until the launch is enqueued, one per table. The binding reads it as SiteWith::state.
  struct LaunchState {};

  /// The binding's `Fixed`: a size or an offset that it needs at compile time. Each value costs a kernel.
  template <class Use>
  static constexpr int fixed(const StaticSizes& /*sizes*/) {
    return 0;
  }

  /// Whether a binding with this `Fixed` can fall back to global memory if its table does not fit.
  static constexpr bool may_spill(int /*fixed*/) { return false; }

  /// Whether the reader converts to a TableView.
  template <class Use>
  static constexpr bool gives_view = false;

  /// The placement actually used: another one if the backend lacks this one, or both would give the same code.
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

namespace perch {

template <class... Tags>
struct Placements {
  static constexpr std::array<PlacementInfo, sizeof...(Tags)> info{{detail::placement_info<Tags>...}};

  template <class Tag>
  static constexpr bool contains = (std::is_same_v<Tag, Tags> || ...);

  /// Calls `visitor(Tag{})` for each placement, in order.
  template <class Visitor>
  static void for_each(Visitor&& visitor) {
    (visitor(Tags{}), ...);
  }
};

}  // namespace perch
