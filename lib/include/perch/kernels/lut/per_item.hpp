#pragma once

#include <cstdint>

#include <perch/backend/streaming.hpp>
#include <perch/kernels/lut/indices.hpp>

namespace perch::detail {

template <class Reader, class = void>
inline constexpr bool reads_across_rows = false;
template <class Reader>
inline constexpr bool
    reads_across_rows<Reader, std::void_t<decltype(std::declval<Reader>().across_rows(0, Slots<16>()))>> = true;

inline namespace PERCH_ISA {

/// out[line, g] = table[g, indices[line, g]], where each of many columns g has a table of its own.
///
/// A work item holds the tables of some adjacent columns and walks down a band of lines. Items are ordered by stripe
/// of columns, then band, then column: memory is swept in long runs while the stripe's tables stay in the L2 cache.
template <class Space, class T, int N>
struct PerItemLookup {
  static constexpr int in_flight = is_host<Space> ? 1 : 4;
  static constexpr int rows_per_item = is_host<Space> ? 512 : N;
  static constexpr int item_bytes = 4096;
  static constexpr int widest_index = is_host<Space> ? 8 : 16 / N;

  LookupStreams<T> streams;
  std::int64_t lines;
  std::int64_t columns;
  int band_lines;
  std::uint32_t bands;
  int stripe_bits;  ///< A stripe is 2^stripe_bits work items wide.

  PerItemLookup(const LookupStreams<T>& io, std::int64_t line_count, std::int64_t column_count)
      : streams(io), lines(line_count), columns(column_count) {
    band_lines = static_cast<int>(max<std::int64_t>(is_host<Space> ? 128 : 32, lines >> 24));
    bands = static_cast<std::uint32_t>(divide_up(lines, band_lines));
    const std::int64_t across = divide_up(columns, rows_per_item);
    // Wide stripes, unless the last one would be mostly empty.
    stripe_bits = is_host<Space> ? 0 : 10;
    while (stripe_bits > 0 &&
           round_up(across, std::int64_t{1} << stripe_bits) > across + across / 16 + warp_size<Space>) {
      --stripe_bits;
    }
  }

  std::int64_t items() const {
    return round_up(divide_up(columns, rows_per_item), std::int64_t{1} << stripe_bits) * bands;
  }

  TuningFacts tuning_facts(std::int64_t /*items*/) const { return streams.tuning_facts(lines * columns); }

  PERCH_INLINE std::int64_t first_column(std::int64_t item) const {
    const std::int64_t stripe = static_cast<std::uint32_t>(item >> stripe_bits) / bands;
    return ((stripe << stripe_bits) + (item & ((1 << stripe_bits) - 1))) * rows_per_item;
  }

  PERCH_INLINE std::int64_t table_row(std::int64_t item) const { return min(first_column(item), columns - 1); }

  template <class Table>
  PERCH_INLINE void operator()(std::int64_t item, const Table& table) const {
    const LookupStreams<T> io = streams;  // A copy, which stores to `out` cannot alias.
    const std::int64_t column = first_column(item);
    if (column >= columns) return;
    const std::int64_t top = std::int64_t{static_cast<std::uint32_t>(item >> stripe_bits) % bands} * band_lines;
    const auto height = static_cast<int>(min<std::int64_t>(band_lines, lines - top));
    if constexpr (reads_across_rows<decltype(table.reader)>) {
      if (io.rounds == 1 && table.rows() == rows_per_item) {
        const std::int64_t first = top * columns + column;
        if (io.index_bytes == 1) return blend<std::uint8_t>(io, first, height, table.reader);
        if (io.index_bytes == 2) return blend<std::uint16_t>(io, first, height, table.reader);
        if (io.index_bytes == 4) return blend<std::uint32_t>(io, first, height, table.reader);
        return blend<std::uint64_t>(io, first, height, table.reader);
      }
    }
    PERCH_NO_UNROLL
    for (int line = 0; line < height; line += in_flight) {
      for (int row = 0; row < rows_per_item && row < table.rows(); row += N) {
        const int width = min(N, table.rows() - row);
        Extent extents[in_flight];
        PERCH_UNROLL
        for (int b = 0; b < in_flight; ++b) {
          extents[b] = {(top + line + b) * columns + column + row, line + b < height ? width : 0};
        }
        prefetch(io.indices, (extents[0].first + 2 * columns) * io.index_bytes, N * io.index_bytes);
        look_up(io, extents, table, row, width);
      }
    }
    finish_streaming();
  }

  /// Processes a CPU's whole band, one cache line at a time. Everything stays in registers, because a store to the
  /// stack would wait for the non-temporal stores before it.
  template <class Bits, class Reader>
  PERCH_INLINE void blend(const LookupStreams<T>& io, std::int64_t first, int height, const Reader& reader) const {
    constexpr int length = 16;
    const std::int64_t stride = columns;
    const auto* from = static_cast<const Bits*>(io.indices) + first;
    T* to = io.out + first;
    for (int line = 0; line < height; ++line) {
      for (int row = 0; row < rows_per_item; row += length) {
        const std::int64_t at = line * stride + row;
        prefetch(from, (at + 2 * stride) * sizeof(Bits), length * sizeof(Bits));
        Slots<length> slots = io.index_rule.narrow(load_pack<length>(from + at));
        io.index_rule.apply(slots);
        store_once(to + at, reader.across_rows(row, slots), io.large);
      }
    }
    finish_streaming();
  }

  template <class Table>
  PERCH_INLINE static void look_up(const LookupStreams<T>& io, const Extent (&extents)[in_flight], const Table& table,
                                   int row, int width) {
    const auto find = [&](const Slots<in_flight * N>& slots) {
      Pack<T, in_flight * N> found;
      if (is_host<Space> && width == N) {
        for (int i = 0; i < N; ++i) found[i] = table(row + i, slots[i]);
      } else {
        PERCH_EACH
        for (int i = 0; i < in_flight * N; ++i) found[i] = i % N < width ? table(row + i % N, slots[i]) : T{};
      }
      return found;
    };
    io.template write<N>(extents, io.chain(io.template read<widest_index, N>(extents), find));
  }
};

}  // namespace PERCH_ISA
}  // namespace perch::detail
