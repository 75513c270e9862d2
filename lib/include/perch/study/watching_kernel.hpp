#pragma once

// The device's side of a watched launch: a kernel that hands another accessors which check and count every lookup.

#include <cstdint>
#include <limits>
#include <utility>

#include <perch/backend/warp.hpp>
#include <perch/core/accessor.hpp>
#include <perch/launch/traits.hpp>
#include <perch/study/access_pattern.hpp>

namespace perch::detail {

/// A lookup outside its table.
struct Overrun {
  std::int64_t item = 0;
  std::int64_t row = 0;
  std::int64_t column = 0;  ///< Or the only index.
  bool has_row = false;
};

/// What all work items add up about one table. In a team, only the first thread counts as a reader.
struct WatchCounts {
  static constexpr int stripes = 64;  ///< Each is a cache line, so that threads seldom add to the same one.
  struct Stripe {
    std::int64_t lookups, readers, lookups_of_readers, unused[5];
  };
  static constexpr unsigned most_overruns = 1024;
  static constexpr unsigned most_warp_reads = 1 << 15;

  Stripe sums[stripes] = {};
  std::int64_t most_lookups = 0;  ///< By one thread for one item.
  std::int64_t lowest_overrun = std::numeric_limits<std::int64_t>::max();
  unsigned overrun_count = 0;
  unsigned warp_reads = 0;
  bool first_entry_unread = false;  ///< By some thread that read others.
  Overrun overruns[most_overruns];  ///< Each had the lowest item so far.
};

/// Where the findings about one table go.
struct WatchLog {
  const void* table;
  WatchCounts* counts;
  std::uint8_t* touched;       ///< A flag for each entry.
  std::int64_t* warp_entries;  ///< See summarise_warp_reads.

  /// If positive, the first entry stands in for all, as in the no-lookup twin, and more lookups than this are overruns.
  std::int64_t twin_lookups;
};

/// One thread's lookups in one table for one work item.
struct ItemRecord {
  std::int64_t lookups = 0;
  std::int64_t overruns = 0;
  Overrun first_overrun;
  bool read_first_entry = false;
  bool sampled = false;  ///< Its warp's reads are logged.
};

template <class T>
struct WatchingReader {
  const T* data;
  int rows;
  int columns;
  const WatchLog* log;
  ItemRecord* record;

  template <class Index>
  PERCH_INLINE T operator[](Index index) const {
    return read(0, static_cast<std::int64_t>(index), false);
  }
  PERCH_INLINE T at(int row, int column) const { return read(row, column, true); }

  /// Not inlined: a kernel may have hundreds of lookups in unrolled loops.
  KOKKOS_FUNCTION __attribute__((noinline)) T read(std::int64_t row, std::int64_t column, bool has_row) const {
    const bool inside = row >= 0 && row < rows && column >= 0 && column < (has_row ? columns : rows * columns);
    const bool as_twin = log->twin_lookups > 0;
    if (++record->lookups > log->twin_lookups && as_twin) return overrun({0, row, column, has_row});
    if (!inside) return overrun({0, row, column, has_row});
    const T* table = static_cast<const T*>(log->table);
    const std::int64_t entry = data - table + row * columns + column;
    if (record->sampled) {
      const WarpTicket ticket = draw_for_warp(&log->counts->warp_reads);
      if (ticket.number < WatchCounts::most_warp_reads)
        log->warp_entries[ticket.number * warp_read_lanes + ticket.lane] = entry;
    }
    if (log->touched[entry] == 0) log->touched[entry] = 1;
    record->read_first_entry |= entry == 0;
    return table[as_twin ? 0 : entry];
  }

  /// Gives a real entry, which is the least likely to lead the kernel astray. A search that has run off the table might
  /// never end on that, so after many overruns it gets very high, very low and zero bits in turn.
  PERCH_INLINE T overrun(const Overrun& where) const {
    if (record->overruns++ == 0) record->first_overrun = where;
    if (record->overruns < 4096 && rows * columns > 0) return *data;
    Pack<std::uint8_t, sizeof(T)> bytes;
    for (std::size_t i = 0; i < sizeof(T); ++i) bytes[i] = record->overruns % 3 * 0x7F;
    return bit_cast<T>(bytes);
  }
};

PERCH_INLINE void add_record(WatchCounts& counts, const ItemRecord& record, std::int64_t item, bool is_reader) {
  if (record.lookups == 0) return;
  WatchCounts::Stripe& stripe = counts.sums[item >> 10 & (WatchCounts::stripes - 1)];
  Kokkos::atomic_add(&stripe.lookups, record.lookups);
  if (is_reader) {
    Kokkos::atomic_add(&stripe.readers, std::int64_t{1});
    Kokkos::atomic_add(&stripe.lookups_of_readers, record.lookups);
  }
  if (record.lookups > counts.most_lookups) Kokkos::atomic_fetch_max(&counts.most_lookups, record.lookups);
  if (!record.read_first_entry && !counts.first_entry_unread) counts.first_entry_unread = true;
  if (record.overruns > 0 && item < counts.lowest_overrun &&
      item < Kokkos::atomic_fetch_min(&counts.lowest_overrun, item)) {
    Overrun& slot = counts.overruns[Kokkos::atomic_fetch_add(&counts.overrun_count, 1U) % WatchCounts::most_overruns];
    slot = record.first_overrun;
    slot.item = item;
  }
}

template <class Kernel, class Positions, class... T>
struct WatchingKernel;

template <class Kernel, std::size_t... Position, class... T>
struct WatchingKernel<Kernel, std::index_sequence<Position...>, T...> {
  static constexpr int rows_per_item = detail::rows_per_item<Kernel>;

  Kernel kernel;
  const WatchLog* logs;
  std::int64_t first_item;
  std::int64_t items_per_warp;
  std::int64_t sample_stride;  ///< Of warps, or of teams.

  PERCH_INLINE std::int64_t table_row(std::int64_t i) const { return detail::table_row(kernel, i); }

  template <class First, class... Sum>
  PERCH_INLINE void operator()(const First& first, const Accessor<T, PointerReader<T>>&... tables, Sum&... sum) const {
    std::int64_t item = 0;
    bool is_reader = true;
    if constexpr (std::is_integral_v<First>) {
      item = first;
    } else {
      item = first.league_rank();
      is_reader = thread_rank(first) == 0;
    }
    ItemRecord records[sizeof...(T)];
    for (ItemRecord& record : records) record.sampled = (item - first_item) / items_per_warp % sample_stride == 0;
    kernel(first,
           Accessor<T, WatchingReader<T>>{
               {tables.reader.data, tables.rows(), tables.columns(), logs + Position, records + Position},
               tables.rows(),
               tables.columns()}...,
           sum...);
    for (std::size_t i = 0; i < sizeof...(T); ++i) add_record(*logs[i].counts, records[i], item, is_reader);
  }
};

}  // namespace perch::detail
