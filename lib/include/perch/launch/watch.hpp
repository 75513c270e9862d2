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

/// Pass a Watch instead of a placement. The kernel then runs slowly, with every lookup checked and counted, and the
/// launch fences. The Watch describes its latest launch.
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

  /// Returns `settings` with its pointers set to this object's buffers.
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

struct WatchMode {
  bool sampled_only = false;           ///< Watch only sampled items; only the per-warp means are then valid.
  const Watched* no_lookup = nullptr;  ///< If set, check the no-lookup twin against these findings of a real run.
};

/// What a watch needs to know about a launch, besides its plan.
struct WatchedWork {
  WatchLog log;  ///< Only `first_item` and `group_items` are set.
  std::int64_t items;
  int rows_per_item;
  std::array<bool, most_tables> pinned;
  std::function<std::string(std::int64_t)> name_item;
};

template <class Space>
PERCH_COLD Watched run_watched(const Space& space, const AnyLaunch& launch, const PlacedKernel& kernel,
                               const WatchedWork& work, const WatchMode& mode) {
  const Region region("perch::Watch");
  WatchLog log = work.log;
  // About 64 groups are sampled. The stride is odd, so that the sample is not confined to one column of a grid.
  log.sample_stride = work.items / log.group_items / 64 | 1;
  log.sampled_only = mode.sampled_only;
  std::vector<TableWatch<Space>> watches;
  std::vector<WatchLog> logs;
  for (int i = 0; i < launch.table_count; ++i) {
    const TableRecord& table = *launch.tables[i];
    AccessPattern pattern{table.label, table.size(), table.value_bytes};
    pattern.per_item = table.per_item;
    pattern.pinned = work.pinned[i];
    log.lookup_limit = mode.no_lookup != nullptr ? max<std::int64_t>(1, mode.no_lookup->totals[i].most) : 0;
    logs.push_back(watches.emplace_back(space, pattern).log(log));
  }
  const auto device_logs = upload(space, "perch::Watch::logs", logs);
  LaunchPlan plan = plan_launch(launch, kernel, {});
  for (int i = 0; i < launch.table_count; ++i) plan.tables[i].context = device_logs.data() + i;
  run_plan(launch, kernel, plan);

  Watched watched;
  for (int i = 0; i < launch.table_count; ++i) {
    const TableRecord& table = *launch.tables[i];
    std::vector<std::int64_t> visible(table.extents.begin(), table.extents.begin() + table.rank);
    if (table.per_item) visible.front() = work.rows_per_item;
    if (table.per_item && work.rows_per_item == 1) visible.erase(visible.begin());
    watches[i].report(watched, work.items, work.name_item, visible);
  }
  return watched;
}

/// Runs a launch once under watch.
template <class Dispatch, class... Arguments>
PERCH_COLD Watched watch_launch(const TypedLaunch<Dispatch, Arguments...>& launch, const WatchMode& mode) {
  const Dispatch& dispatch = launch.dispatch;
  const WatchedWork work{{dispatch.first_item(), dispatch.group_items()},
                         dispatch.items(),
                         rows_per_item<typename Dispatch::Kernel>,
                         {Arguments::pinned...},
                         [&](std::int64_t item) { return dispatch.name_item(item); }};
  return run_watched(dispatch.policy.space(), launch, launch.template kernel<Watching>(), work, mode);
}

/// The cheap watch with which a tuner prunes its candidates.
template <class Dispatch, class... Arguments>
Watched sampled_watch(const TypedLaunch<Dispatch, Arguments...>& launch) {
  return watch_launch(launch, {true});
}

template <>
struct Launcher<Watch> : std::true_type {
  template <class Launch>
  static void run(const Launch& launch, Watch& watch) {
    watch.watched_ = watch_launch(launch, {});
  }
};

}  // namespace detail
}  // namespace perch
