#pragma once

// The functors that Kokkos runs: each opens the tables and calls the user's kernel.

#include <cstdint>
#include <type_traits>

#include <perch/backend/memory.hpp>
#include <perch/core/accessor.hpp>
#include <perch/launch/traits.hpp>

namespace perch::detail {

/// A thread's stack memory for one table. It is not a member of the reader, because nvcc would then copy the whole
/// array whenever it copied the reader.
template <class Binding, class = void>
struct ThreadStorage {
  PERCH_INLINE ThreadContext attach(const ThreadContext& thread) { return thread; }
};

template <class Binding>
struct ThreadStorage<Binding, std::void_t<decltype(Binding::storage_bytes)>> {
  alignas(16) char bytes[Binding::storage_bytes];

  PERCH_INLINE ThreadStorage() {}  // Not defaulted, which would zero the bytes.
  PERCH_INLINE ThreadContext attach(const ThreadContext& thread) {
    return {thread.scratch, thread.rank, thread.size, bytes};
  }
};

/// A table's binding, with its extents.
template <class Use, class Binding>
struct BoundTable {
  using Reader = decltype(std::declval<const Binding&>().open(ThreadContext{}, 0, 0));
  using Access = Accessor<typename Use::Value, Reader>;
  static constexpr Setup setup = Binding::setup;

  std::conditional_t<Use::per_item, std::int64_t, int> rows;
  int columns;
  Binding binding;  // Last: it may be large, and each line of a GPU kernel's arguments is a cache miss.

  BoundTable(LaunchResources<typename Use::Space>& resources, const typename Use::Table& table)
      : rows(table.rows()), columns(static_cast<int>(table.columns())), binding(resources, table) {}

  /// What a thread keeps between its work items: a shared table's accessor. A per-item table is opened for each.
  /// The default argument lives to the end of the caller's statement, which is where the kernel runs.
  PERCH_INLINE auto open(const ThreadContext& thread,
                         ThreadStorage<Binding>&& storage = ThreadStorage<Binding>()) const {
    if constexpr (Use::per_item) {
      return storage.attach(thread);
    } else {
      return Access{binding.open(storage.attach(thread), 0, rows * columns), rows, columns};
    }
  }

  PERCH_INLINE const Access& for_item(const Access& opened, std::int64_t /*row*/) const { return opened; }

  PERCH_INLINE Access for_item(const ThreadContext& thread, std::int64_t row) const {
    const int count = Use::rows_per_item == 1 ? 1 : static_cast<int>(min<std::int64_t>(Use::rows_per_item, rows - row));
    return {binding.open(thread, row * columns, count * columns), count, columns};
  }

  /// As for_item, for a thread whose warp is incomplete.
  template <class Opened>
  PERCH_INLINE decltype(auto) for_partial_warp(const Opened& opened, std::int64_t row) const {
    if constexpr (setup == Setup::warp) {
      return Accessor<typename Use::Value, decltype(binding.open_without_shuffles())>{binding.open_without_shuffles(),
                                                                                      rows, columns};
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
  static constexpr bool uses_warp = ((Bound::setup == Setup::warp) || ...);
  static constexpr bool uses_scratch = ((Bound::setup == Setup::team) || ...);

  template <class Space, class... Tables>
  explicit BoundTables(LaunchResources<Space>& resources, const Tables&... tables) : Bound(resources, tables)... {}
};

template <class Tables, class Member>
PERCH_INLINE ThreadContext thread_context(const Member& team, [[maybe_unused]] int scratch_bytes) {
  ThreadContext thread{nullptr, thread_rank(team), thread_count(team)};
  if constexpr (Tables::uses_scratch) thread.scratch = team_memory(team, scratch_bytes);
  return thread;
}

/// A range kernel whose tables need no set-up. `Sum` is empty, or the one type that is reduced.
template <class Kernel, class Tables, class... Sum>
struct ItemFunctor;

template <class Kernel, class... Bound, class... Sum>
struct ItemFunctor<Kernel, BoundTables<Bound...>, Sum...> {
  Kernel kernel;
  BoundTables<Bound...> tables;

  PERCH_INLINE void operator()(std::int64_t i, Sum&... sum) const {
    const std::int64_t row = table_row(kernel, i);
    kernel(i,
           static_cast<const Bound&>(tables).for_item(static_cast<const Bound&>(tables).open(ThreadContext{}), row)...,
           sum...);
  }
};

/// A range kernel in teams: each sets the tables up, then takes a tile of consecutive work items.
template <class Kernel, class Tables, class Member, class... Sum>
struct TileFunctor;

template <class Kernel, class... Bound, class Member, class... Sum>
struct TileFunctor<Kernel, BoundTables<Bound...>, Member, Sum...> {
  using Tables = BoundTables<Bound...>;
  Kernel kernel;
  Tables tables;
  std::int64_t begin;
  std::int64_t end;
  std::int64_t tile;
  int scratch_bytes;

  PERCH_INLINE void operator()(const Member& team, Sum&... sum) const {
    const ThreadContext thread = thread_context<Tables>(team, scratch_bytes);
    run(team, thread, sum..., static_cast<const Bound&>(tables).open(thread)...);
  }

  template <class... Opened>
  PERCH_INLINE void run(const Member& team, const ThreadContext& thread, Sum&... sum, const Opened&... opened) const {
    if constexpr (Tables::uses_scratch) team.team_barrier();
    const std::int64_t first = begin + team.league_rank() * tile;
    const std::int64_t last = min(end, first + tile);
    const std::int64_t whole =
        Tables::uses_warp ? last - (last - first) % warp_size<typename Member::execution_space> : last;
    const int stride = is_host<typename Member::execution_space> ? 1 : thread.size;
    std::int64_t i = first + thread.rank;
    PERCH_NO_UNROLL
    for (; i < whole; i += stride) {
      kernel(i, static_cast<const Bound&>(tables).for_item(opened, table_row(kernel, i))..., sum...);
    }
    if constexpr (Tables::uses_warp) {
      if (i < last)
        kernel(i, static_cast<const Bound&>(tables).for_partial_warp(opened, table_row(kernel, i))..., sum...);
    }
    // A reduction may give the next tile to the same threads, which would refill scratch under slower ones.
    if constexpr (Tables::uses_scratch && sizeof...(Sum) > 0) team.team_barrier();
  }
};

/// A kernel that is written for teams.
template <class Kernel, class Tables, class Member, class... Sum>
struct TeamFunctor;

template <class Kernel, class... Bound, class Member, class... Sum>
struct TeamFunctor<Kernel, BoundTables<Bound...>, Member, Sum...> {
  using Tables = BoundTables<Bound...>;
  Kernel kernel;
  Tables tables;
  int scratch_bytes;

  PERCH_INLINE void operator()(const Member& team, Sum&... sum) const {
    const ThreadContext thread = thread_context<Tables>(team, scratch_bytes);
    run(team, sum..., static_cast<const Bound&>(tables).open(thread)...);
  }

  template <class... Opened>
  PERCH_INLINE void run(const Member& team, Sum&... sum, const Opened&... opened) const {
    if constexpr (Tables::uses_scratch) team.team_barrier();
    kernel(team, opened..., sum...);
    if constexpr (Tables::uses_scratch && sizeof...(Sum) > 0) team.team_barrier();
  }
};

}  // namespace perch::detail
