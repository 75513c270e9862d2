#pragma once

#include <cstdint>

#include <perch/backend/device.hpp>
#include <perch/kernels/lut/indices.hpp>
#include <perch/placement/list.hpp>

namespace perch::detail {

/// out[i] = table[indices[i]], or table[i % rows, indices[i]], N elements to a pack.
///
/// A GPU thread takes a pack or two at a time, a warp's packs being adjacent. A CPU thread takes a long run of them.
template <class Space, class T, int N>
struct SharedLookup {
  static constexpr bool convergent_lookups = true;  // Tails look up slot 0 and drop the result.
  static constexpr int lanes = warp_size<Space>;
  static constexpr int in_flight = is_host<Space> || N > 4 ? 1 : 2;
  static constexpr int run = is_host<Space> ? 256 : 1;
  static constexpr int item_bytes = 2 * in_flight * N * sizeof(T);
  static constexpr int widest_index = is_host<Space> ? 8 : 16 / N;

  LookupStreams<T> streams;
  std::int64_t count;

  PERCH_INLINE std::int64_t items() const {
    return divide_up(count, std::int64_t{lanes} * in_flight * N * run) * lanes;
  }

  TuningFacts tuning_facts(std::int64_t /*items*/) const { return streams.tuning_facts(count); }

  template <class Table>
  PERCH_INLINE void operator()(std::int64_t item, const Table& table) const {
    const LookupStreams<T> io = streams;  // A copy, which stores to `out` cannot alias.
    const auto lane = static_cast<int>(item & (lanes - 1));
    std::int64_t first = ((item - lane) * in_flight * run + lane) * N;
    const std::int64_t end = is_host<Space> ? min(count, first + run * N) : count;
    PERCH_NO_UNROLL
    for (int step = 0; step < run && (!is_host<Space> || first < end); ++step, first += N) {
      Extent extents[in_flight];
      PERCH_UNROLL
      for (int b = 0; b < in_flight; ++b) {
        extents[b] = {first + b * lanes * N, static_cast<int>(min<std::int64_t>(N, end - first - b * lanes * N))};
      }
      prefetch(io.indices, first * io.index_bytes + CpuFit::prefetch_bytes, N * io.index_bytes);
      look_up(io, extents, table);
    }
    finish_streaming();
  }

  template <class Table>
  PERCH_INLINE static void look_up(const LookupStreams<T>& io, const Extent (&extents)[in_flight], const Table& table) {
    Pack<T, N> values[in_flight];
    Slots<N> slots[in_flight];
    io.template read<widest_index>(extents, slots);
    if (table.rows() == 1) {
      io.chain(slots, values, [&](int /*b*/, const Slots<N>& pack) { return table(pack); });
    } else {
      int first_row[in_flight];
      PERCH_UNROLL
      for (int b = 0; b < in_flight; ++b) first_row[b] = static_cast<int>(extents[b].first % table.rows());
      io.chain(slots, values, [&](int b, const Slots<N>& pack) { return table(in_rows(pack, first_row[b], table)); });
    }
    PERCH_UNROLL
    for (int b = 0; b < in_flight; ++b) io.write(extents[b], values[b]);
  }

  /// Moves each slot to its element's row.
  template <class Table>
  PERCH_INLINE static Slots<N> in_rows(Slots<N> slots, int row, const Table& table) {
    int start = row * table.columns();
    PERCH_EACH
    for (int i = 0; i < N; ++i) {
      slots[i] += start;
      start += table.columns();
      start = start == table.size() ? 0 : start;
    }
    return slots;
  }
};

/// A GPU's lookups in a table near the size of its L1 cache. Each resident team takes scratch out of that cache, even
/// one that asks for none, so a few large teams go through all the items.
template <class Space, class T, int N>
struct LargeTableLookup {
  static constexpr int threads = DeviceTraits<Space>::max_team_size;
  // A table this large fits none of the other placements.
  using placements = Placements<placement::Global, placement::RandomAccess, placement::Texture>;
  using Policy = Kokkos::TeamPolicy<Space, Kokkos::LaunchBounds<threads, 1>>;

  SharedLookup<Space, T, N> lookup;

  TuningFacts tuning_facts(std::int64_t teams) const { return lookup.tuning_facts(teams); }

  /// In vector lanes, for which Kokkos reserves no scratch, as it does for each team thread.
  Policy policy(const Space& space) const {
    const auto teams = static_cast<int>(
        min<std::int64_t>(2 * DeviceTraits<Space>::multiprocessors(space), divide_up(lookup.items(), threads)));
    return {space, max(1, teams), threads / warp_size<Space>, warp_size<Space>};
  }

  template <class Table>
  PERCH_INLINE void operator()(const typename Policy::member_type& team, const Table& table) const {
    Kokkos::parallel_for(Kokkos::ThreadVectorRange(team, warp_size<Space>), [&](int lane) {
      std::int64_t item = std::int64_t{team.league_rank()} * threads + team.team_rank() * warp_size<Space> + lane;
      PERCH_NO_UNROLL
      for (; item < lookup.items(); item += team.league_size() * threads) lookup(item, table);
    });
  }
};

}  // namespace perch::detail
