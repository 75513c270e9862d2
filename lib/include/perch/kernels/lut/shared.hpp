#pragma once

#include <cstdint>

#include <perch/kernels/lut/indices.hpp>

namespace perch::detail {

/// out[i] = table[indices[i]], or table[i % rows, indices[i]], N elements to a pack.
///
/// A GPU thread takes a pack or two at a time, a warp's packs being adjacent. A CPU thread takes a long run of them.
template <class Space, class T, int N>
struct SharedLookup {
  static constexpr bool convergent_lookups = true;  // Tails look up slot 0 and drop the result.
  static constexpr int lanes = is_host<Space> ? 1 : warp_size;
  static constexpr int in_flight = is_host<Space> || N > 4 ? 1 : 2;
  static constexpr int run = is_host<Space> ? 256 : 1;
  static constexpr int item_bytes = 2 * in_flight * N * sizeof(T);
  static constexpr int widest_index = is_host<Space> ? 8 : 16 / N;

  LookupStreams<T> streams;
  std::int64_t count;
  std::int64_t item_count;

  SharedLookup(const Space& space, const LookupStreams<T>& io, std::int64_t size, std::int64_t table_bytes)
      : streams(io), count(size), item_count(divide_up(size, std::int64_t{lanes} * in_flight * N * run) * lanes) {
    // A table near the size of a GPU's L1 cache stays there only under long-lived teams: half a wave of them is best.
    if (!is_host<Space> && table_bytes > 64 * 1024)
      item_count = min(item_count, round_up(space.concurrency() / 2, lanes));
  }

  std::int64_t items() const { return item_count; }

  template <class Table>
  PERCH_INLINE void operator()(std::int64_t item, const Table& table) const {
    const LookupStreams<T> io = streams;  // A copy, which stores to `out` cannot alias.
    const auto lane = static_cast<int>(item & (lanes - 1));
    std::int64_t first = ((item - lane) * in_flight * run + lane) * N;
    const std::int64_t end = is_host<Space> ? min(count, first + run * N) : count;
    const std::int64_t stride = is_host<Space> ? N : item_count * in_flight * N;
    // By the warp's first element, so that its lanes stay together.
    PERCH_NO_UNROLL
    for (; first - lane * N < end; first += stride) {
      Extent extents[in_flight];
      PERCH_UNROLL
      for (int b = 0; b < in_flight; ++b) {
        extents[b] = {first + b * lanes * N, static_cast<int>(min<std::int64_t>(N, end - first - b * lanes * N))};
      }
      prefetch(io.indices, first * io.index_bytes + 2048, N * io.index_bytes);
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

}  // namespace perch::detail
