#pragma once

// The interaction lists. Only the deferred sources are found a level at a time, and without waiting for the host. Then
// all boxes walk at once, twice: to count their entries, and to write them.

#include <perch/fmm/detail/solver/tree.hpp>
#include <perch/fmm/detail/solver/walk.hpp>

namespace perch::fmm::detail {

/// A team finds the deferred sources of one box. They are placed by an atomic addition, but their order is fixed.
template <class Space, class T, bool Plain>
struct ListDeferred {
  static constexpr int team_size = is_host<Space> ? 1 : 256;
  using Policy = Kokkos::TeamPolicy<Space, Kokkos::LaunchBounds<team_size>, LightWeight>;

  TreeWalk<T, Plain> walk;
  std::int64_t* total;
  std::int64_t capacity;  ///< Entries past it are counted and left out.
  int first_box = 0;

  KOKKOS_FUNCTION void operator()(const typename Policy::member_type& team) const {
    const int box = first_box + team.league_rank();
    if (walk.targets.is_leaf(box)) return;
    const DeferredLists& lists = walk.inherited;
    std::int64_t next = 0;
    PERCH_NO_UNROLL
    for (int pass = 0; pass < 2; ++pass) {
      const auto add = [&](Interaction kind, int source, Image image) {
        if (kind != deferred) return;
        if (pass == 1 && next < capacity) {
          lists.sources[next] = source;
          if (!Plain && lists.images != nullptr) lists.images[next] = image;
        }
        ++next;
      };
      walk.template visit<is_host<Space> ? 1 : 8>(box, team.team_rank(), team_size, add);
      if (pass == 0) next = team.team_scan(next, total);
      if (team.team_rank() == pass * (team_size - 1))
        lists.ranges[2 * std::int64_t{box} + pass] = static_cast<int>(min(next, capacity));
    }
  }
};

/// All lists share one array of entries. Those of by_pairs are two numbers each, the start and end of a run of points,
/// and come first so that they are aligned.
PERCH_INLINE constexpr int list_position(int kind) { return kind == by_pairs ? 0 : kind + 1; }

/// A sub-warp divides a box's walk.
template <class T, bool Plain>
struct ListSources {
  TreeWalk<T, Plain> walk;
  SubWarp warp;
  std::int64_t boxes;
  int* starts;   ///< By list_position, then box. Counts, until they are scanned.
  int* offsets;  ///< By kind, then item: where a lane's entries start among its box's.
  int* entries = nullptr;
  Image* images = nullptr;

  struct Count {};
  struct Write {};

  KOKKOS_FUNCTION void operator()(Count /*step*/, std::int64_t item) const {
    int found[list_kinds] = {};
    each_entry(item, [&](Interaction kind, int /*entry*/, Image /*image*/) { ++found[kind]; });
    PERCH_EACH
    for (int kind = 0; kind < list_kinds; ++kind) {
      offset(kind, item) = warp.scan(found[kind]);
      if (warp.lane() == 0) start(kind, item) = found[kind];
    }
  }

  KOKKOS_FUNCTION void operator()(Write /*step*/, std::int64_t item) const {
    int next[list_kinds];
    for (int kind = 0; kind < list_kinds; ++kind) next[kind] = start(kind, item) + offset(kind, item);
    each_entry(item, [&](Interaction kind, int entry, Image image) {
      if (!Plain && images != nullptr) images[next[kind]] = image;
      entries[next[kind]++] = entry;
    });
  }

 private:
  PERCH_INLINE int& start(int kind, std::int64_t item) const {
    return starts[list_position(kind) * boxes + warp.task(item)];
  }
  PERCH_INLINE int& offset(int kind, std::int64_t item) const { return offsets[kind * boxes * warp.size() + item]; }

  template <class List>
  PERCH_INLINE void each_entry(std::int64_t item, const List& list) const {
    int run_first = 0;  // Adjacent runs of points are merged.
    int run_last = 0;
    Image run_image{};
    const auto end_run = [&] {
      if (run_first == run_last) return;
      list(by_pairs, run_first, run_image);
      list(by_pairs, run_last, run_image);
    };
    const auto add = [&](Interaction kind, int source, Image image) {
      if (kind < by_pairs) list(kind, source, image);
      if (kind != by_pairs) return;
      if (!(walk.sources.first[source] == run_last && image == run_image)) {
        end_run();
        run_first = static_cast<int>(walk.sources.first[source]);
        run_image = image;
      }
      run_last = static_cast<int>(walk.sources.last[source]);
    };
    walk.template visit<1>(static_cast<int>(warp.task(item)), warp.lane(), warp.size(), add);
    end_run();
  }
};

/// Scans the counts, and records where each kind of list ends.
struct SumCounts {
  using value_type = std::int64_t;
  ScanInPlace<int> scan;
  std::int64_t* ends;

  KOKKOS_FUNCTION void operator()(std::int64_t i, std::int64_t& sum, bool final) const {
    for (int position = 0; position < list_kinds && final; ++position) {
      if (i == (position + 1) * (scan.count / list_kinds)) ends[position] = sum;
    }
    scan(i, sum, final);
  }
};

template <class Space, class T>
class Interactions {
 public:
  /// Waits for the counts, but not for the entries.
  void build(const Space& space, const Tree<Space, T>& targets, const Tree<Space, T>& sources,
             const WalkRules<T>& rules, const RootImages<T>& root) {
    root_ = root.list;
    boxes_ = targets.boxes();
    const bool is_plain = root.list.images == nullptr && rules.min_gap == 0;
    is_plain ? build(space, targets, TreeWalk<T, true>{targets.view(), sources.view(), rules, root, {}})
             : build(space, targets, TreeWalk<T, false>{targets.view(), sources.view(), rules, root, {}});
  }

  bool has_any(int kind) const {
    const int position = list_position(kind);
    return ends_[position] > (position > 0 ? ends_[position - 1] : 0);
  }

  ListRanges ranges(int kind) const { return {starts_.data() + list_position(kind) * boxes_, entries_.data()}; }

  /// Those of the entries of all kinds.
  ListImages<T> images() const {
    ListImages<T> own = root_;
    if (own.images != nullptr) own.images = images_.data();
    return own;
  }

 private:
  static constexpr const char* label = "perch::fmm::Solver::lists";

  template <bool Plain>
  void build(const Space& space, const Tree<Space, T>& targets, const TreeWalk<T, Plain>& walk) {
    using Kernel = ListSources<T, Plain>;
    int lanes = 32;
    while (lanes > 4 && lanes * boxes_ > 1 << 19) lanes /= 2;
    const SubWarp warp = SubWarp::of<Space>(lanes);
    const std::int64_t counts = list_kinds * boxes_;
    Kernel kernel{walk, warp, boxes_, starts_.reserve(space, counts + 1), offsets_.reserve(space, warp.items(counts))};
    // Uniform points defer about 8 sources for each box. If there are more than fit, the walk is repeated.
    for (std::int64_t room = 12 * boxes_ + 4096;; room = 4 * ends_[list_kinds]) {
      std::int64_t* const ends = totals_.zeroed(space, list_kinds + 1);
      const int capacity = list_deferred(space, targets, kernel.walk, room, ends + list_kinds);
      run_step<typename Kernel::Count>(label, space, warp.items(boxes_), kernel);
      Kokkos::parallel_scan(label, Range<Space>(space, 0, counts + 1), SumCounts{{kernel.starts, counts}, ends});
      ends_ = totals_.read(space, list_kinds + 1);
      if (checked_count(ends_[list_kinds]) <= capacity) break;
    }
    const int entries = checked_count(ends_[list_kinds - 1]);
    kernel.entries = entries_.reserve(space, entries);
    if (root_.images != nullptr) kernel.images = images_.reserve(space, entries);
    run_step<typename Kernel::Write>(label, space, warp.items(boxes_), kernel);
  }

  /// Fills `walk.inherited`, and returns its capacity, which is at least `room` or as much as an int can count.
  template <bool Plain>
  int list_deferred(const Space& space, const Tree<Space, T>& targets, TreeWalk<T, Plain>& walk, std::int64_t room,
                    std::int64_t* total) {
    using Kernel = ListDeferred<Space, T, Plain>;
    constexpr std::int64_t most = std::numeric_limits<int>::max();
    walk.inherited = {deferred_ranges_.reserve(space, 2 * boxes_), deferred_.reserve(space, std::min(room, most)),
                      nullptr};
    Kernel kernel{walk, total, std::min(deferred_.capacity(), most)};
    if (root_.images != nullptr)
      kernel.walk.inherited.images = walk.inherited.images = deferred_images_.reserve(space, kernel.capacity);
    for (int level = 0; level + 1 < targets.levels(); ++level) {
      kernel.first_box = targets.level_start(level);
      const int teams = targets.level_start(level + 1) - kernel.first_box;
      Kokkos::parallel_for(label, typename Kernel::Policy(space, teams, Kernel::team_size), kernel);
    }
    return static_cast<int>(kernel.capacity);
  }

  ListImages<T> root_;
  std::int64_t boxes_ = 0;
  std::vector<std::int64_t> ends_;  ///< By list_position, and then the number of deferred entries.
  GrowingArray<Space, int> starts_{"lists"}, offsets_{"lists"}, entries_{"lists"};
  GrowingArray<Space, int> deferred_ranges_{"lists"}, deferred_{"lists"};
  GrowingArray<Space, Image> images_{"lists"}, deferred_images_{"lists"};
  GrowingArray<Space, std::int64_t> totals_{"lists"};
};

}  // namespace perch::fmm::detail
