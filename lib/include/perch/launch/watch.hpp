#pragma once

#include <algorithm>
#include <array>
#include <functional>
#include <memory>
#include <string>
#include <type_traits>
#include <vector>

#include <perch/launch/parallel.hpp>
#include <perch/launch/watched.hpp>
#include <perch/placement/watching.hpp>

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
  PERCH_COLD TableWatch(const Space& space, AccessPattern pattern)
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

  /// Completes a log that says what to watch.
  WatchLog log(WatchLog settings) const {
    settings.counts = counts_.data();
    settings.touched = touched_.data();
    settings.warp_entries = warp_entries_.data();
    return settings;
  }

  /// Adds the findings of a launch of `items`, each of which sees a table of these `extents`.
  PERCH_COLD void report(Watched& watched, std::int64_t items,
                         const std::function<std::string(std::int64_t)>& name_item,
                         const std::vector<std::int64_t>& extents) {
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
    std::string indices;
    for (int i = 0; i < first.lookup.count; ++i)
      indices += (i > 0 ? ", " : "") + std::to_string(first.lookup.indices[i]);
    watched.overrun = name_item(first.item) + " reads index " +
                      (first.lookup.count > 1 ? "(" + indices + ")" : indices) + " of table \"" + pattern_.table +
                      "\", which has " + extents_text(extents) + " entries" + (pattern_.per_item ? " for an item" : "");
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

template <class Use>
std::vector<std::int64_t> visible_extents(const typename Use::Table& table) {
  std::vector<std::int64_t> extents;
  if (Use::rows_per_item > 1) extents.push_back(Use::rows_per_item);
  for (int axis = Use::per_item ? 1 : 0; axis < table.rank(); ++axis) extents.push_back(table.extent(axis));
  return extents;
}

struct WatchMode {
  bool sampled_only = false;         ///< Of the findings, only those about warps then hold.
  const Watched* twin_of = nullptr;  ///< Given the findings of a real run, the launch rehearses the no-lookup twin.
};

/// Runs a dispatch once under watch.
template <class Dispatch, class... Arguments>
PERCH_COLD Watched watch_launch(const Dispatch& dispatch, const WatchMode& mode, const Arguments&... arguments) {
  using Space = typename Dispatch::Space;
  const Space space = dispatch.policy.space();
  const Region region("perch::Watch");

  // About 64 groups are sampled. The stride is odd, so that it does not keep to one column of a grid.
  const std::int64_t stride = dispatch.items() / dispatch.group_items() / 64 | 1;
  std::array<TableWatch<Space>, sizeof...(Arguments)> watches{TableWatch<Space>(space, unread_pattern(arguments))...};
  std::vector<WatchLog> logs;
  logs.reserve(watches.size());
  for (const TableWatch<Space>& watch : watches) {
    const std::int64_t twin_lookups =
        mode.twin_of != nullptr ? max<std::int64_t>(1, mode.twin_of->totals[logs.size()].most) : 0;
    logs.push_back(watch.log(
        {{}, {}, {}, dispatch.first_item(), dispatch.group_items(), stride, mode.sampled_only, twin_lookups}));
  }
  const auto device_logs = upload(space, "perch::Watch::logs", logs);
  Requirements requirements;
  requirements.watch_logs = device_logs.data();
  Plan<Dispatch, Watching, TableArgument<typename Arguments::Table>...>::run_with(requirements, dispatch, {},
                                                                                  {arguments.table}...);

  Watched watched;
  std::size_t next = 0;
  const auto name_item = [&](std::int64_t item) { return dispatch.name_item(item); };
  (watches[next++].report(watched, dispatch.items(), name_item,
                          visible_extents<TableUseOf<Dispatch, Arguments>>(arguments.table)),
   ...);
  return watched;
}

template <>
struct Launcher<Watch> : std::true_type {
  template <class Dispatch, class... Arguments>
  static void run(const Dispatch& dispatch, Watch& watch, const Arguments&... arguments) {
    watch.watched_ = watch_launch(dispatch, {}, arguments...);
  }
};

}  // namespace detail
}  // namespace perch
