#pragma once

#include <algorithm>
#include <memory>
#include <string>
#include <type_traits>
#include <vector>

#include <perch/launch/parallel.hpp>
#include <perch/study/watched.hpp>
#include <perch/study/watching_kernel.hpp>

namespace perch {

/// Stands where a launch takes a placement. The kernel then runs slowly, with every lookup checked and counted, and the
/// launch fences. It describes the latest launch.
class Watch {
 public:
  /// One for each table.
  const std::vector<AccessPattern>& patterns() const { return watched_.patterns; }

  /// Names the table, the index and the work item if a lookup was outside its table; otherwise empty.
  const std::string& overrun() const { return watched_.overrun; }

 private:
  friend detail::Launcher<Watch>;
  detail::Watched watched_;
};

namespace detail {

/// The memory behind one table's WatchLog.
template <class Space>
class TableWatch {
 public:
  TableWatch(const Space& space, AccessPattern pattern)
      : space_(space),
        pattern_(std::move(pattern)),
        counts_(allocate<Array<WatchCounts>>(space, "perch::Watch::counts", 1)),
        touched_(allocate<Array<std::uint8_t>>(space, "perch::Watch::touched", pattern_.entries)),
        warp_entries_(allocate<Array<std::int64_t>>(
            space, "perch::Watch::warps", is_cuda<Space> ? WatchCounts::most_warp_reads * warp_read_lanes : 0)) {
    Kokkos::deep_copy(space, counts_, HostSpan<const WatchCounts>(on_host_.get(), 1));
    Kokkos::deep_copy(space, touched_, 0);
    Kokkos::deep_copy(space, warp_entries_, -1);
  }

  WatchLog log(const void* table, std::int64_t twin_lookups) const {
    return {table, counts_.data(), touched_.data(), warp_entries_.data(), twin_lookups};
  }

  /// Adds the findings of a launch of `items`, whose work items see `rows` x `columns` entries.
  void report(Watched& watched, std::int64_t items, const char* item_name, std::int64_t rows, std::int64_t columns) {
    const WatchCounts counts = fetch(counts_, 1).front();
    WatchCounts::Stripe sum{};
    for (const WatchCounts::Stripe& stripe : counts.sums) {
      sum.lookups += stripe.lookups;
      sum.readers += stripe.readers;
      sum.lookups_of_readers += stripe.lookups_of_readers;
    }
    const bool steady = 20 * sum.lookups_of_readers >= 19 * sum.readers * counts.most_lookups;
    watched.totals.push_back({counts.most_lookups, steady, !counts.first_entry_unread});

    const std::vector<std::uint8_t> touched = fetch(touched_, touched_.size());
    pattern_.entries_read = std::count(touched.begin(), touched.end(), 1);
    pattern_.lookups = sum.lookups;
    pattern_.lookups_per_item = static_cast<double>(sum.lookups) / static_cast<double>(max<std::int64_t>(items, 1));
    summarise_warp_reads(pattern_,
                         fetch(warp_entries_, min(counts.warp_reads, WatchCounts::most_warp_reads) * warp_read_lanes));
    watched.patterns.push_back(pattern_);

    if (counts.overrun_count == 0 || !watched.overrun.empty()) return;
    const Overrun* end = counts.overruns + min(counts.overrun_count, WatchCounts::most_overruns);
    const Overrun& first = *std::min_element(+counts.overruns, end, [](auto& a, auto& b) { return a.item < b.item; });
    using std::to_string;
    watched.overrun =
        std::string(item_name) + " " + to_string(first.item) + " reads index " +
        (first.has_row ? "(" + to_string(first.row) + ", " + to_string(first.column) + ")" : to_string(first.column)) +
        " of table \"" + pattern_.table + "\", which has " +
        (first.has_row ? to_string(rows) + " x " + to_string(columns) : to_string(rows * columns)) + " entries" +
        (pattern_.per_item ? " for an item" : "");
  }

 private:
  template <class T>
  using Array = Kokkos::View<T*, typename Space::memory_space>;

  template <class T>
  std::vector<T> fetch(const Array<T>& array, std::size_t count) const {
    std::vector<T> values(count);
    Kokkos::deep_copy(space_, HostSpan<T>(values.data(), count), Array<T>(array.data(), count));
    fence(space_, "perch::Watch::read");
    return values;
  }

  Space space_;
  AccessPattern pattern_;
  std::unique_ptr<WatchCounts> on_host_ = std::make_unique<WatchCounts>();
  Array<WatchCounts> counts_;
  Array<std::uint8_t> touched_;
  Array<std::int64_t> warp_entries_;
};

template <class Argument>
AccessPattern unread_pattern(const Argument& argument) {
  AccessPattern pattern{argument.table.label(), argument.table.size(), sizeof(typename Argument::Table::value_type)};
  pattern.per_item = Argument::Table::per_item;
  pattern.pinned = !std::is_void_v<typename Argument::template Placement<void>>;
  return pattern;
}

/// Runs a dispatch once under watch. Given the findings of a `real` run, it rehearses the no-lookup twin instead.
template <class Dispatch, class... Arguments>
Watched watch_launch(const Dispatch& dispatch, const Watched* real, const Arguments&... arguments) {
  using Space = typename Dispatch::Space;
  using Kernel = WatchingKernel<typename Dispatch::Kernel, std::index_sequence_for<Arguments...>,
                                typename Arguments::Table::value_type...>;
  using Watching = typename Dispatch::template With<Kernel>;
  constexpr bool over_range = is_range_policy<typename Dispatch::Work>;
  const Space space = dispatch.policy.space();
  const Region region("perch::Watch");

  std::array<TableWatch<Space>, sizeof...(Arguments)> watches{TableWatch<Space>(space, unread_pattern(arguments))...};
  std::vector<WatchLog> logs;
  for (const void* table : {static_cast<const void*>(TableUseOf<Dispatch, Arguments>::data(arguments.table))...}) {
    logs.push_back(
        watches[logs.size()].log(table, real != nullptr ? max<std::int64_t>(1, real->totals[logs.size()].most) : 0));
  }
  const auto device_logs = upload(space, "perch::Watch::logs", logs);

  // About 64 warps are sampled. The stride is odd, so that it does not keep to one column of a grid.
  Kernel kernel{dispatch.kernel, device_logs.data(), 0, over_range ? warp_size<Space> : 1, 1};
  if constexpr (over_range) kernel.first_item = static_cast<std::int64_t>(dispatch.policy.begin());
  kernel.sample_stride = dispatch.items() / kernel.items_per_warp / 64 | 1;
  Plan<Watching, placement::Global, TableArgument<typename Arguments::Table>...>::run(
      Watching{dispatch.label, dispatch.policy, kernel, dispatch.pattern}, {}, {arguments.table}...);

  Watched watched;
  std::size_t next = 0;
  (watches[next++].report(watched, dispatch.items(), over_range ? "work item" : "team",
                          Arguments::Table::per_item ? Kernel::rows_per_item : arguments.table.rows(),
                          arguments.table.columns()),
   ...);
  return watched;
}

template <>
struct Launcher<Watch> : std::true_type {
  template <class Dispatch, class... Arguments>
  static void run(const Dispatch& dispatch, Watch& watch, const Arguments&... arguments) {
    watch.watched_ = watch_launch(dispatch, nullptr, arguments...);
  }
};

}  // namespace detail
}  // namespace perch
