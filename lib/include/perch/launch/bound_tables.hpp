#pragma once

// The tables of a launch, as its functor stores them.

#include <cstdint>
#include <type_traits>

#include <perch/placement/base.hpp>

namespace perch::detail {

/// A thread's stack memory for one table. It is not a member of the reader, because nvcc would then copy the whole
/// array whenever it copied the reader.
template <class Binding, class = void>
struct ThreadStorage {
  PERCH_INLINE ThreadContext attach(const ThreadContext& thread) { return thread; }
};

template <class Binding>
struct ThreadStorage<Binding, std::enable_if_t<(Binding::storage_bytes > 0)>> {
  alignas(16) char bytes[Binding::storage_bytes];

  PERCH_INLINE ThreadStorage() {}  // Not defaulted, which would zero the bytes.
  PERCH_INLINE ThreadContext attach(const ThreadContext& thread) {
    return {thread.scratch, thread.rank, thread.size, bytes, thread.item};
  }
};

template <class Binding>
struct ThreadStorage<Binding, std::void_t<typename Binding::Storage>> : Binding::Storage {
  PERCH_INLINE ThreadStorage() {}
};

/// Whether the compiler knows that no store changes the entries.
template <class Binding, class = void>
inline constexpr bool has_constant_entries = false;
template <class Binding>
inline constexpr bool has_constant_entries<Binding, std::void_t<typename Binding::ConstantEntries>> = true;

/// A table's binding, with its extents.
template <class Use, class Binding>
struct BoundTable {
  using Reader = decltype(std::declval<const Binding&>().open(ThreadContext{}, 0, 0));
  using Extents = typename Use::Table::Extents;
  using Access = Accessor<typename Use::Value, Reader, Extents>;
  static constexpr Setup setup = Binding::setup;
  static constexpr bool is_constant = has_constant_entries<Binding>;

  std::conditional_t<Use::per_item, PerItemExtents, Extents> extents;
  Binding binding;  // Last: it may be large, and each line of a GPU kernel's arguments is a cache miss.

  template <class LaunchState>
  explicit BoundTable(const SiteWith<Use, LaunchState>& site) : binding(site) {
    const typename Use::Table& table = site.table;
    if constexpr (Use::per_item) {
      extents = {table.rows(), static_cast<int>(table.columns())};
    } else {
      extents = Extents::of(table);
    }
  }

  /// Returns what a thread keeps between work items: a shared table's accessor, or the context from which for_item
  /// opens a per-item table. The default argument lives until the end of the caller's statement, which runs the kernel.
  PERCH_INLINE auto open(const ThreadContext& thread,
                         ThreadStorage<Binding>&& storage = ThreadStorage<Binding>()) const {
    if constexpr (Use::per_item) {
      return storage.attach(thread);
    } else {
      return Access{binding.open(storage.attach(thread), 0, extents.rows() * extents.columns()), extents};
    }
  }

  PERCH_INLINE const Access& for_item(const Access& opened, std::int64_t /*row*/) const { return opened; }

  PERCH_INLINE Access for_item(const ThreadContext& thread, std::int64_t row) const {
    const int count = Use::rows_per_item == 1
                          ? 1
                          : static_cast<int>(min<std::int64_t>(Use::rows_per_item, extents.signed_rows - row));
    return {binding.open(thread, row * extents.columns(), count * extents.columns()),
            {Use::rows_per_item == 1 ? -1 : count, extents.columns()}};
  }

  /// As for_item, for a thread whose warp is incomplete.
  template <class Opened>
  PERCH_INLINE decltype(auto) for_partial_warp(const Opened& opened, std::int64_t row) const {
    if constexpr (setup == Setup::warp) {
      return Accessor<typename Use::Value, decltype(binding.open_without_shuffles()), Extents>{
          binding.open_without_shuffles(), extents};
    } else {
      return for_item(opened, row);
    }
  }
};

/// Numbers the tables of a launch, so that a functor can inherit from each: std::tuple is not for device code.
template <std::size_t Position, class Bound>
struct Indexed : Bound {
  using Bound::Bound;
};

template <class... Bound>
struct BoundTables : Bound... {
  static constexpr bool any_setup = ((Bound::setup != Setup::none) || ...);
  static constexpr bool any_constant = (Bound::is_constant || ...);
  static constexpr bool uses_warp = ((Bound::setup == Setup::warp) || ...);
  static constexpr bool uses_scratch = ((Bound::setup == Setup::team) || ...);
  static constexpr bool takes_scratch = uses_scratch;  ///< Whether `thread.scratch` must be set.

  template <class... Use, class... LaunchState>
  BoundTables(const LaunchPlan& /*plan*/, const SiteWith<Use, LaunchState>&... sites) : Bound(sites)... {}

  PERCH_INLINE void stage(const ThreadContext& /*thread*/) const {}
};

/// A launch with no table parameters stages its functor's member tables instead. They go at the end of the team's
/// scratch, where the members can find them without a team handle.
template <>
struct BoundTables<> {
  static constexpr bool any_setup = true;
  static constexpr bool uses_warp = false;
  static constexpr bool uses_scratch = true;
  static constexpr bool takes_scratch = false;

  struct Staged {
    const void* values;
    int bytes;
    int distance;
  };
  int count = 0;
  Staged staged[most_tables] = {};

  explicit BoundTables(const LaunchPlan& plan) {
    for (int i = 0; i < plan.table_count; ++i) {
      const TableRecord* table = plan.tables[i].table;
      if (const int distance = plan.distance_from_end(table); distance > 0)
        staged[count++] = {table->device_data, static_cast<int>(table->bytes()), distance};
    }
  }

  PERCH_INLINE void stage([[maybe_unused]] const ThreadContext& thread) const {
#ifdef __CUDA_ARCH__
    PERCH_NO_UNROLL
    for (int i = 0; i < count; ++i)
      team_copy(thread.rank, thread.size, scratch_end() - staged[i].distance, staged[i].values, staged[i].bytes);
#endif
  }
};

}  // namespace perch::detail
