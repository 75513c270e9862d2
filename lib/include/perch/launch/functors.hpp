#pragma once

// The functors that Kokkos runs: each opens the tables and calls the user's kernel. `Extra` is what a pattern adds to
// the kernel's parameters: the reduced values, and a scan's flag.

#include <cstdint>
#include <type_traits>
#include <utility>

#include <perch/backend/memory.hpp>
#include <perch/launch/bound_tables.hpp>
#include <perch/launch/box.hpp>
#include <perch/launch/traits.hpp>

namespace perch::detail {

/// A user's kernel, and how it is called. `TakesViews` means that its tables are TableViews.
template <class Kernel, class WorkTag, bool TakesViews>
struct Body {
  using Tag = WorkTag;
  Kernel kernel;

  template <class... Arguments>
  PERCH_INLINE void operator()(Arguments&&... arguments) const {
    if constexpr (TakesViews) {
      call_inlined(arguments...);
    } else {
      call(arguments...);
    }
  }

  template <class... Arguments>
  PERCH_INLINE void call(Arguments&... arguments) const {
    if constexpr (std::is_void_v<Tag>) {
      kernel(arguments...);
    } else {
      kernel(Tag{}, arguments...);
    }
  }

  /// A TableView is as fast as a pointer only where the compiler sees how it was made.
  template <class... Arguments>
  PERCH_FLATTEN PERCH_INLINE void call_inlined(Arguments&... arguments) const {
    call(arguments...);
  }
};

template <class Tables, class Member>
PERCH_INLINE ThreadContext thread_context(const Member& team, [[maybe_unused]] int scratch_bytes) {
  ThreadContext thread{nullptr, thread_rank(team), thread_count(team), nullptr, team.league_rank()};
  if constexpr (Tables::uses_scratch) thread.scratch = team_memory(team, scratch_bytes);
  return thread;
}

/// A range kernel whose tables need no set-up.
template <class Call, class Tables, class... Extra>
struct ItemFunctor;

template <class Call, class... Bound, class... Extra>
struct ItemFunctor<Call, BoundTables<Bound...>, Extra...> {
  Call body;
  BoundTables<Bound...> tables;

  PERCH_INLINE void operator()(const std::int64_t i, Extra... extra) const {
    const std::int64_t row = table_row(body.kernel, i);
    const ThreadContext thread{nullptr, 0, 1, nullptr, i};
    body(i, static_cast<const Bound&>(tables).for_item(static_cast<const Bound&>(tables).open(thread), row)...,
         extra...);
  }
};

/// The same over a box.
template <class Call, class Tables, class Map, class Axes, class... Extra>
struct PointFunctor;

template <class Call, class... Bound, class Map, std::size_t... Axis, class... Extra>
struct PointFunctor<Call, BoundTables<Bound...>, Map, std::index_sequence<Axis...>, Extra...> {
  Call body;
  Map box;
  BoundTables<Bound...> tables;

  PERCH_INLINE void operator()(const Repeated<Axis, typename Map::Index>... index, Extra... extra) const {
    const ThreadContext thread{nullptr, 0, 1, nullptr, box.item_at({{index...}})};
    body(index..., static_cast<const typename Bound::Access&>(static_cast<const Bound&>(tables).open(thread))...,
         extra...);
  }
};

/// A kernel in teams that each set the tables up once. Then `Loop` gives the kernel its work.
template <class Call, class Tables, class Loop, class Member, class... Extra>
struct TeamFunctor;

template <class Call, class... Bound, class Loop, class Member, class... Extra>
struct TeamFunctor<Call, BoundTables<Bound...>, Loop, Member, Extra...> {
  using Tables = BoundTables<Bound...>;
  Call body;
  Loop loop;
  int scratch_bytes;
  Tables tables;

  PERCH_INLINE void operator()(const Member& team, Extra... extra) const {
    const ThreadContext thread = thread_context<Tables>(team, scratch_bytes);
    run(team, thread, extra..., static_cast<const Bound&>(tables).open(thread)...);
  }

  std::size_t team_shmem_size(int team_size) const {
    return Loop::is_whole_team ? own_team_scratch(body.kernel, team_size) : 0;
  }

  template <class... Opened>
  PERCH_INLINE void run(const Member& team, [[maybe_unused]] const ThreadContext& thread, Extra... extra,
                        const Opened&... opened) const {
    if constexpr (Tables::uses_scratch) team.team_barrier();
    if constexpr (Loop::is_whole_team) {
      body(team, opened..., extra...);
    } else if constexpr (Loop::is_range) {
      run_range(team, thread, extra..., opened...);
    } else {
      loop.template for_each_point<typename Member::execution_space>(
          team.league_rank(), thread.rank, thread.size,
          [&](const auto... index) { body(index..., opened..., extra...); });
    }
    // A reduction may give the next tile to the same threads, which would refill scratch under slower ones.
    if constexpr (Tables::uses_scratch && sizeof...(Extra) > 0) team.team_barrier();
  }

  template <class... Opened>
  PERCH_INLINE void run_range(const Member& team, const ThreadContext& thread, Extra... extra,
                              const Opened&... opened) const {
    const std::int64_t first = loop.begin + team.league_rank() * loop.tile;
    const std::int64_t last = min(loop.end, first + loop.tile);
    const std::int64_t whole =
        Tables::uses_warp ? last - (last - first) % warp_size<typename Member::execution_space> : last;
    const int stride = is_host<typename Member::execution_space> ? 1 : thread.size;
    std::int64_t i = first + thread.rank;
    PERCH_NO_UNROLL
    for (; i < whole; i += stride) {
      body(std::int64_t{i}, static_cast<const Bound&>(tables).for_item(opened, table_row(body.kernel, i))..., extra...);
    }
    if constexpr (Tables::uses_warp) {
      if (i < last)
        body(i, static_cast<const Bound&>(tables).for_partial_warp(opened, table_row(body.kernel, i))..., extra...);
    }
  }
};

/// The loop of a kernel that is written for teams.
struct WholeTeam {
  static constexpr bool is_whole_team = true;
};

/// Each team takes a tile of consecutive work items.
struct RangeTiles {
  static constexpr bool is_whole_team = false;
  static constexpr bool is_range = true;
  std::int64_t begin;
  std::int64_t end;
  std::int64_t tile;
};

}  // namespace perch::detail
