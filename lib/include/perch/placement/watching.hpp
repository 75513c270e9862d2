#pragma once

// The placement of a watched launch: global memory, through a reader that checks and counts lookups.

#include <cstdint>
#include <limits>

#include <perch/backend/warp.hpp>
#include <perch/core/access_pattern.hpp>
#include <perch/placement/base.hpp>

namespace perch::detail {

/// A lookup outside its table.
struct Overrun {
  std::int64_t item = 0;
  Lookup lookup = {};
};

/// One table's counts, summed over all work items. In a team, only the first thread counts as a reader.
struct WatchCounts {
  static constexpr int stripes = 64;  ///< Each is a cache line, so that threads seldom add to the same one.
  struct Stripe {
    std::int64_t lookups, readers, lookups_of_readers, unused[5];
  };
  static constexpr unsigned most_overruns = 256;
  static constexpr unsigned most_warp_reads = 1 << 13;

  Stripe sums[stripes] = {};
  std::int64_t most_lookups = 0;  ///< The most lookups by one thread for one work item.
  std::int64_t lowest_overrun = std::numeric_limits<std::int64_t>::max();
  unsigned overrun_count = 0;
  unsigned warp_reads = 0;
  bool first_entry_unread = false;  ///< Whether some thread read the table but not entry 0.
  Overrun overruns[most_overruns];  ///< A ring of the overruns that lowered `lowest_overrun`.
};

/// Which work items are watched, and where the findings about one table go.
struct WatchLog {
  // Work items are sampled in groups that hold whole warps.
  std::int64_t first_item = 0;
  std::int64_t group_items = 1;
  std::int64_t sample_stride = 1;
  bool sampled_only = false;  ///< If set, items outside the sample run unwatched, at nearly full speed.

  /// If positive, every lookup returns the first entry, as in the no-lookup twin, and a work item's lookups beyond this
  /// number count as overruns.
  std::int64_t lookup_limit = 0;

  WatchCounts* counts = nullptr;
  std::uint8_t* touched = nullptr;       ///< A flag for each entry.
  std::int64_t* warp_entries = nullptr;  ///< See summarise_warp_reads.
};

/// One thread's lookups in one table for one work item. The destructor adds them to the log.
struct ItemRecord {
  const WatchLog* log = nullptr;
  bool is_reader = false;
  bool sampled = false;  ///< Whether the warp's reads are logged.
  bool read_first_entry = false;
  std::int64_t lookups = 0;
  std::int64_t overruns = 0;
  Overrun first_overrun;

  PERCH_INLINE ThreadContext attach(ThreadContext thread) {
    thread.storage = reinterpret_cast<char*>(this);
    return thread;
  }

  PERCH_INLINE ~ItemRecord() {
    if (lookups > 0) add_to_log();
  }

  KOKKOS_FUNCTION __attribute__((noinline)) void add_to_log() const {
    WatchCounts& counts = *log->counts;
    const std::int64_t item = first_overrun.item;
    WatchCounts::Stripe& stripe = counts.sums[item >> 10 & (WatchCounts::stripes - 1)];
    Kokkos::atomic_add(&stripe.lookups, lookups);
    if (is_reader) {
      Kokkos::atomic_add(&stripe.readers, std::int64_t{1});
      Kokkos::atomic_add(&stripe.lookups_of_readers, lookups);
    }
    if (lookups > counts.most_lookups) Kokkos::atomic_fetch_max(&counts.most_lookups, lookups);
    if (!read_first_entry && !counts.first_entry_unread) counts.first_entry_unread = true;
    if (overruns > 0 && item < counts.lowest_overrun && item < Kokkos::atomic_fetch_min(&counts.lowest_overrun, item)) {
      counts.overruns[Kokkos::atomic_fetch_add(&counts.overrun_count, 1U) % WatchCounts::most_overruns] = first_overrun;
    }
  }
};

template <class T>
struct WatchingReader {
  using Instrument = void;

  const T* table;
  std::int64_t first;  ///< The first entry that this work item sees.
  int count;           ///< The number of entries that it sees.
  ItemRecord* record;  ///< Null if the item is not watched.

  PERCH_INLINE T look_up(const Lookup& lookup) const {
    if (record != nullptr) return watch(*this, lookup);
    check_bounds(lookup);
    return table[first + lookup.entry];
  }

  /// Not inlined: a kernel may have hundreds of lookups in unrolled loops.
  KOKKOS_FUNCTION __attribute__((noinline)) static T watch(WatchingReader reader, Lookup lookup) {
    ItemRecord& record = *reader.record;
    const WatchLog& log = *record.log;
    const bool no_lookup = log.lookup_limit > 0;
    if ((++record.lookups > log.lookup_limit && no_lookup) || !lookup.inside) return reader.overrun(lookup);
    const std::int64_t entry = reader.first + lookup.entry;
    if (record.sampled) {
      const WarpTicket ticket = draw_for_warp(&log.counts->warp_reads);
      if (ticket.number < WatchCounts::most_warp_reads)
        log.warp_entries[ticket.number * warp_read_lanes + ticket.lane] = entry;
    }
    if (log.touched[entry] == 0) log.touched[entry] = 1;
    record.read_first_entry |= entry == 0;
    return reader.table[no_lookup ? 0 : entry];
  }

  /// Returns a real entry, which is the least likely to derail the kernel. A search that has left the table might then
  /// never end, so after 4,096 overruns the bytes of the result cycle through 0x00, 0x7F and 0xFE.
  PERCH_INLINE T overrun(const Lookup& lookup) const {
    if (record->log->sampled_only) check_bounds(lookup);
    if (record->overruns++ == 0) record->first_overrun.lookup = lookup;
    if (record->overruns < 4096 && count > 0) return table[first];
    Pack<std::uint8_t, sizeof(T)> bytes;
    for (std::size_t i = 0; i < sizeof(T); ++i) bytes[i] = record->overruns % 3 * 0x7F;
    return bit_cast<T>(bytes);
  }
};

struct Watching : Placement<Watching> {
  static constexpr std::string_view name = "watching";
  static constexpr bool overrides_pins = true;

  template <class Use>
  static constexpr bool gives_view = true;

  template <class Use, int Fixed>
  struct Binding {
    static constexpr auto setup = Setup::none;
    using Storage = ItemRecord;
    const typename Use::Value* data;
    const WatchLog* log;

    explicit Binding(const Site<Use>& site) : data(site.data()), log(static_cast<const WatchLog*>(site.slot.context)) {}

    PERCH_INLINE WatchingReader<typename Use::Value> open(const ThreadContext& thread, std::int64_t first,
                                                          int count) const {
      auto* record = reinterpret_cast<ItemRecord*>(thread.storage);
      const bool sampled = (thread.item - log->first_item) / log->group_items % log->sample_stride == 0;
      record->log = log;
      record->is_reader = thread.rank == 0;
      record->sampled = sampled;
      record->first_overrun.item = thread.item;
      return {data, first, count, sampled || !log->sampled_only ? record : nullptr};
    }
  };
};

}  // namespace perch::detail
