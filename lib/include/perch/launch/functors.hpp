#pragma once

// The functors that Kokkos runs: each opens the tables and calls the user's kernel. `Extra` is what a pattern adds to
// the kernel's parameters: the reduced values, and a scan's flag.

#include <cstdint>
#include <type_traits>
#include <utility>

#include <perch/backend/cuda/launch.hpp>
#include <perch/backend/memory.hpp>
#include <perch/launch/bound_tables.hpp>
#include <perch/launch/md_range.hpp>
#include <perch/launch/traits.hpp>

namespace perch::detail {

/// A user's kernel, and how it is called. `TakesViews` means that its tables are TableViews.
template <class Kernel, class WorkTag, class IndexType, bool TakesViews>
struct Body {
  using Index = IndexType;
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

  /// A TableView is as fast as a pointer only if the kernel is inlined where the view is constructed.
  template <class... Arguments>
  PERCH_FLATTEN PERCH_INLINE void call_inlined(Arguments&... arguments) const {
    call(arguments...);
  }
};

template <class Tables, class Member>
PERCH_INLINE ThreadContext thread_context(const Member& team, [[maybe_unused]] int scratch_bytes) {
  ThreadContext thread{nullptr, thread_rank(team), thread_count(team), nullptr, team.league_rank()};
  if constexpr (Tables::takes_scratch) thread.scratch = team_memory(team, scratch_bytes);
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
    body(static_cast<typename Call::Index>(i),
         static_cast<const Bound&>(tables).for_item(static_cast<const Bound&>(tables).open(thread), row)..., extra...);
  }
};

/// Gives each thread of Perch's own launch one work item. `Loops` adds Kokkos's grid-stride loop, which makes nvcc
/// generate the same code as for a plain Kokkos kernel. It counts in 32 bits, which saves a register.
template <class Functor, bool Loops>
struct EachItem {
  static constexpr bool loops = Loops;
  static constexpr std::int64_t most_items = 1 << 30;
  std::int64_t begin;
  std::uint32_t count;
  Functor functor;

  template <class Member>
  PERCH_INLINE void operator()(const Member& team) const {
    const std::uint32_t threads = thread_count(team);
    PERCH_NO_UNROLL
    for (std::uint32_t i = team.league_rank() * threads + thread_rank(team); i < count;
         i += team.league_size() * threads) {
      functor(begin + i);
      if (!Loops) break;
    }
  }
};

/// As ItemFunctor, over an MDRange.
template <class Call, class Tables, class Map, class Axes, class... Extra>
struct PointFunctor;

template <class Call, class... Bound, class Map, std::size_t... Axis, class... Extra>
struct PointFunctor<Call, BoundTables<Bound...>, Map, std::index_sequence<Axis...>, Extra...> {
  Call body;
  Map range;
  BoundTables<Bound...> tables;

  PERCH_INLINE void operator()(const Repeated<Axis, typename Map::Index>... index, Extra... extra) const {
    const ThreadContext thread{nullptr, 0, 1, nullptr, range.item_at({{index...}})};
    body(index..., static_cast<const typename Bound::Access&>(static_cast<const Bound&>(tables).open(thread))...,
         extra...);
  }
};

/// Runs a kernel in teams that each set the tables up once. `Loop` then assigns the work items.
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
    tables.stage(thread);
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
      loop.for_each(team, thread, [&](const auto&... where) {
        forget_loads();
        body(where..., opened..., extra...);
      });
    }
    // In a reduction the same threads may run another team next, and must not refill scratch while some still read.
    if constexpr (Tables::uses_scratch && sizeof...(Extra) > 0) team.team_barrier();
  }

  template <class... Opened>
  PERCH_INLINE void run_range(const Member& team, const ThreadContext& thread, Extra... extra,
                              const Opened&... opened) const {
    using Space = typename Member::execution_space;
    const std::int64_t first = loop.begin + team.league_rank() * (is_host<Space> ? loop.tile : thread.size);
    const std::int64_t last = is_host<Space> ? min(loop.end, first + loop.tile) : loop.end;
    const std::int64_t whole = Tables::uses_warp ? last - (last - loop.begin) % warp_size<Space> : last;
    std::int64_t i = first + thread.rank;
    PERCH_NO_UNROLL
    for (; i < whole; i += is_host<Space> ? 1 : loop.threads) {
      forget_loads();
      body(static_cast<typename Call::Index>(i),
           static_cast<const Bound&>(tables).for_item(opened, table_row(body.kernel, i))..., extra...);
    }
    if constexpr (Tables::uses_warp) {
      if (i < last)
        body(static_cast<typename Call::Index>(i),
             static_cast<const Bound&>(tables).for_partial_warp(opened, table_row(body.kernel, i))..., extra...);
    }
  }
};

/// The loop of a kernel that is written for teams.
struct WholeTeam {
  static constexpr bool is_whole_team = true;
};

/// The loop of a team kernel in Perch's own launch: each block sets the tables up once, then runs many league ranks.
struct LeagueTiles {
  static constexpr bool is_whole_team = false;
  static constexpr bool is_range = false;
  int league_size;
  int team_size;
  int table_bytes;
  int own_bytes;

  template <class Block, class Visit>
  PERCH_INLINE void for_each(const Block& block, const ThreadContext& thread, const Visit& visit) const {
    for (std::int64_t rank = block.league_rank(); rank < league_size; rank += block.league_size()) {
      visit(kokkos_member(block, thread.scratch + table_bytes, team_size, own_bytes, static_cast<int>(rank),
                          league_size));
      block.team_barrier();
    }
  }
};

/// Each team runs up to `tile` work items, which are consecutive on a CPU. A GPU uses a grid-stride loop, which spreads
/// work and cache use more evenly, and needs no registers for a per-team end.
struct RangeTiles {
  static constexpr bool is_whole_team = false;
  static constexpr bool is_range = true;
  std::int64_t begin;
  std::int64_t end;
  std::int64_t tile;
  std::int64_t threads;  ///< The total over all teams, which is a GPU's stride.

  std::int64_t teams() const { return divide_up(end - begin, tile); }

  struct Of {
    std::int64_t begin;
    std::int64_t end;
    RangeTiles operator()(std::int64_t items, int team_size) const {
      return {begin, end, items, divide_up(end - begin, items) * team_size};
    }
  };
};

}  // namespace perch::detail
