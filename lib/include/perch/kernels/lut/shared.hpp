#pragma once

#include <cstdint>

#include <perch/backend/device.hpp>
#include <perch/backend/streaming.hpp>
#include <perch/kernels/lut/indices.hpp>
#include <perch/placement/list.hpp>

namespace perch::detail {

inline namespace PERCH_ISA {

/// out[i] = table[indices[i]], or table[i % rows, indices[i]], in packs of N elements.
///
/// A GPU thread handles one or two packs, and a warp's packs are adjacent. A CPU thread handles a long run of packs.
template <class Space, class T, int N>
struct SharedLookup {
  using OnlyLookups = void;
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
      prefetch(io.indices, first * io.index_bytes + CpuParameters::prefetch_bytes, N * io.index_bytes);
      look_up(io, extents, table);
    }
    finish_streaming();
  }

  template <class Table>
  PERCH_INLINE static void look_up(const LookupStreams<T>& io, const Extent (&extents)[in_flight], const Table& table) {
    const auto slots = io.template read<widest_index, N>(extents);
    using AllSlots = Slots<in_flight * N>;
    Pack<T, in_flight * N> values;
    if (table.rows() == 1) {
      values = io.chain(slots, [&](const AllSlots& all) { return table(all); });
    } else {
      int first_row[in_flight];
      PERCH_UNROLL
      for (int b = 0; b < in_flight; ++b) first_row[b] = static_cast<int>(extents[b].first % table.rows());
      values = io.chain(slots, [&](const AllSlots& all) { return table(in_rows(all, first_row, table)); });
    }
    io.template write<N>(extents, values);
  }

  /// Adds the offset of each element's table row to its slot.
  template <class Table>
  PERCH_INLINE static auto in_rows(Slots<in_flight * N> slots, const int (&first_row)[in_flight], const Table& table) {
    PERCH_UNROLL
    for (int b = 0; b < in_flight; ++b) {
      int start = first_row[b] * table.columns();
      PERCH_EACH
      for (int i = 0; i < N; ++i) {
        slots[b * N + i] += start;
        start += table.columns();
        start = start == table.size() ? 0 : start;
      }
    }
    return slots;
  }
};

}  // namespace PERCH_ISA
}  // namespace perch::detail
