#pragma once

// The interaction lists, from a dual tree traversal that takes one level of targets at a time. A target box inherits
// the sources that its parent deferred, and opens those that are too large. Each level is traversed twice: to count the
// entries, and to write them. In a periodic box the root starts with its near images, and each entry has an image.

#include <array>

#include <perch/fmm/detail/solver/tree.hpp>

namespace perch::fmm::detail {

/// The lists of a target box. M2L has three bands of distance, and the further ones use lower orders.
enum Interaction : int { m2l_near, m2l_middle, m2l_far, by_m2p, by_p2l, by_pairs, deferred, interaction_kinds };
inline constexpr int m2l_bands = 3;

/// The largest convergence rate in each band: the error at order p + 1 over that at order p. Two cubes with one cube
/// between them have 0.58.
inline constexpr double band_rates[m2l_bands] = {0.61, 0.43, 0.3};

/// In a periodic box the potentials are several times smaller than in open space, and their errors are not. Most of
/// those errors come from the few largest boxes, so a lower rate for these is cheaper than a higher order.
inline constexpr double strict_factor = 0.7;
inline constexpr int strict_leaves = 24;  ///< The least size of such a box.

/// The images of the sources with which the root starts.
template <class T>
struct RootImages {
  ListImages<T> list;
  int count = 1;
};

struct WalkRules {
  double rates[m2l_bands];
  int min_expanded_points;   ///< Below this many points, direct sums are cheaper than M2P or P2L.
  int min_translated_pairs;  ///< Below this many pairs, direct sums are cheaper than M2L.
  double min_gap = 0;        ///< Boxes that are closer are summed directly: expansions do not hold softened terms.

  /// Targets of at least this many points get `strict_factor` times the rates.
  std::int64_t strict_points = std::numeric_limits<std::int64_t>::max();
};

/// Scans the counts, which are ordered by kind and then by item, and records the running total at the end of each kind.
struct SumCounts {
  using value_type = std::int64_t;
  ScanInPlace<int> scan;
  std::int64_t* totals;

  KOKKOS_FUNCTION void operator()(std::int64_t i, std::int64_t& sum, bool final) const {
    scan(i, sum, final);
    const std::int64_t items = scan.count / interaction_kinds;
    if (final && (i + 1) % items == 0) totals[i / items] = sum;
  }
};

/// `Plain` leaves out images and softening, which would cost a GPU registers.
template <class T, bool Plain>
struct WalkLevel {
  TreeView<T> targets;
  TreeView<T> sources;
  WalkRules rules;
  RootImages<T> root;
  int first_box;
  int boxes;
  int* starts[interaction_kinds] = {};
  int* entries[interaction_kinds] = {};   ///< An entry of by_pairs is two: the start and end of a run of points.
  Image* images[interaction_kinds] = {};  ///< Of each entry; null in open space.
  int listed[interaction_kinds] = {};     ///< The entries of the levels above.

  /// A box's inherited sources are divided among 2^part_bits work items.
  int part_bits = 0;
  int* counts = nullptr;  ///< By kind, then item.

  struct Count {};
  struct Write {};

  PERCH_INLINE std::int64_t items() const { return std::int64_t{boxes} << part_bits; }

  KOKKOS_FUNCTION void operator()(Count /*step*/, std::int64_t item) const {
    int found[interaction_kinds] = {};
    walk(item, [&](Interaction kind, int /*entry*/, Image /*image*/) { ++found[kind]; });
    for (int kind = 0; kind < interaction_kinds; ++kind) counts[kind * items() + item] = found[kind];
  }

  KOKKOS_FUNCTION void operator()(Write /*step*/, std::int64_t item) const {
    int next[interaction_kinds];
    for (int kind = 0; kind < interaction_kinds; ++kind) next[kind] = place(kind, item);
    for (int kind = 0; kind < interaction_kinds && first_box + item == 0; ++kind) starts[kind][0] = 0;
    walk(item, [&](Interaction kind, int entry, Image image) {
      if (!Plain && root.list.images != nullptr) images[kind][next[kind]] = image;
      entries[kind][next[kind]++] = entry;
    });
    if (((item + 1) & ((1 << part_bits) - 1)) != 0) return;
    for (int kind = 0; kind < interaction_kinds; ++kind)
      starts[kind][first_box + ((item + 1) >> part_bits)] = next[kind];
  }

 private:
  static constexpr auto open = interaction_kinds;
  static constexpr auto nothing = static_cast<Interaction>(-1);

  PERCH_INLINE int place(int kind, std::int64_t item) const {
    const int* own = counts + kind * items();
    return listed[kind] + (own[item] - own[0]);
  }

  /// Depth first, without a stack, since siblings have consecutive numbers.
  template <class List>
  PERCH_INLINE void walk(std::int64_t item, const List& list) const {
    const int target = first_box + static_cast<int>(item >> part_bits);
    const int* inherited = starts[deferred] + targets.parent[target];
    const std::int64_t first = target == 0 ? 0 : inherited[0];
    const std::int64_t count = target == 0 ? root.count : inherited[1] - first;
    const std::int64_t part = item & ((1 << part_bits) - 1);
    std::int64_t entry = first + (part * count >> part_bits);
    const std::int64_t end = first + ((part + 1) * count >> part_bits);
    if (entry == end) return;
    std::int64_t run_first = 0;  // Adjacent runs of points are merged.
    std::int64_t run_last = 0;
    Image run_image{};
    const auto end_run = [&] {
      if (run_first == run_last) return;
      list(by_pairs, static_cast<int>(run_first), run_image);
      list(by_pairs, static_cast<int>(run_last), run_image);
    };
    int top = 0;
    Image image{};
    const auto start_entry = [&] {
      if constexpr (!Plain) image = ListImages<T>{target == 0 ? root.list.images : images[deferred]}.at(entry);
      return top = target == 0 ? 0 : entries[deferred][entry];
    };
    for (int source = start_entry();;) {
      const Interaction kind = decide(target, source, root.list.shift(image));
      if (kind == open) {
        source = sources.first_child[source];
        continue;
      }
      if (kind == by_pairs) {
        if (!(sources.first[source] == run_last && image == run_image)) {
          end_run();
          run_first = sources.first[source];
          run_image = image;
        }
        run_last = sources.last[source];
      } else if (kind != nothing) {
        list(kind, source, image);
      }
      while (source != top && source + 1 == sources.first_child[sources.parent[source] + 1])
        source = sources.parent[source];
      if (source != top) {
        ++source;
      } else if (++entry < end) {
        source = start_entry();
      } else {
        return end_run();
      }
    }
  }

  PERCH_INLINE Interaction decide(int target, int source, const HalfShift<T>& half) const {
    const BoxBounds<T> to = targets.bounds[target];
    const BoxBounds<T> from = sources.bounds[source];
    // Squares of distances: between the centres, from each centre to the other box, and between the boxes.
    double between_centres = 0, to_target = 0, to_source = 0, between_boxes = 0, sides = 0;
    for (int axis = 0; axis < 3; ++axis) {
      const double along =
          abs(Plain ? from.centre[axis] - to.centre[axis] : half.between(to.centre[axis], from.centre[axis], axis));
      const double target_gap = max(0.0, along - to.half_side[axis]);
      const double source_gap = max(0.0, along - from.half_side[axis]);
      const double gap = max(0.0, target_gap - from.half_side[axis]);
      between_centres += along * along;
      between_boxes += gap * gap;
      to_target += target_gap * target_gap;
      to_source += source_gap * source_gap;
      sides += to.half_side[axis] + from.half_side[axis];
    }
    if (between_centres == 0 && sides == 0 && rules.min_gap == 0) return nothing;
    const bool is_apart = Plain || between_boxes >= rules.min_gap * rules.min_gap;
    const double factor = !Plain && targets.count(target) >= rules.strict_points ? strict_factor : 1;
    const double a = from.radius;
    const double b = to.radius;
    const auto multipole_converges = [&](double rate) { return is_apart && a * a <= rate * rate * to_target; };
    const auto local_converges = [&](double rate) { return is_apart && b * b <= rate * rate * to_source; };

    const bool target_is_leaf = targets.is_leaf(target);
    const bool source_is_leaf = sources.is_leaf(source);
    if (target_is_leaf && targets.count(target) * sources.count(source) < rules.min_translated_pairs) return by_pairs;
    for (int band = m2l_bands - 1; band >= 0; --band) {
      // Terms of high degree in both expansions converge as 4ab / d^2. Few pairs of points reach that, so 3 is enough.
      const double rate = factor * rules.rates[band];
      if (multipole_converges(rate) && local_converges(rate) && 3 * a * b <= rate * between_centres)
        return static_cast<Interaction>(band);
    }
    const bool many_sources = sources.count(source) >= rules.min_expanded_points;
    const double rate = factor * rules.rates[0];
    if (target_is_leaf && many_sources && multipole_converges(rate)) return by_m2p;
    if (source_is_leaf && targets.count(target) >= rules.min_expanded_points && local_converges(rate)) return by_p2l;
    if (target_is_leaf) return source_is_leaf || !many_sources ? by_pairs : open;
    return !source_is_leaf && a > 1.3 * b ? open : deferred;
  }
};

template <class Space, class T>
class Interactions {
 public:
  void build(const Space& space, const Tree<Space, T>& targets, const Tree<Space, T>& sources, const WalkRules& rules,
             const RootImages<T>& root) {
    const bool is_plain = root.list.images == nullptr && rules.min_gap == 0;
    is_plain ? walk<true>(space, targets, sources, rules, root) : walk<false>(space, targets, sources, rules, root);
  }

  int size(int kind) const { return lists_[kind].size; }

  ListRanges ranges(int kind) const { return {lists_[kind].starts.data(), lists_[kind].entries.data()}; }

  ListImages<T> images(int kind) const {
    ListImages<T> own = root_;
    if (own.images != nullptr) own.images = lists_[kind].images.data();
    return own;
  }

 private:
  template <bool Plain>
  void walk(const Space& space, const Tree<Space, T>& targets, const Tree<Space, T>& sources, const WalkRules& rules,
            const RootImages<T>& root) {
    using Kernel = WalkLevel<T, Plain>;
    const char* label = "perch::fmm::Solver::lists";
    Kernel kernel{targets.view(), sources.view(), rules, root, 0, 0};
    root_ = root.list;
    for (int kind = 0; kind < interaction_kinds; ++kind)
      kernel.starts[kind] = lists_[kind].starts.reserve(space, std::int64_t{targets.boxes()} + 1);
    for (int level = 0; level < targets.levels(); ++level) {
      kernel.first_box = targets.level_start(level);
      kernel.boxes = targets.level_start(level + 1) - kernel.first_box;
      kernel.part_bits = is_host<Space> ? 0 : 6;
      while (kernel.part_bits > 2 && kernel.items() > 1 << 18) --kernel.part_bits;
      const std::int64_t counts = interaction_kinds * kernel.items();
      kernel.counts = counts_.reserve(space, counts);
      run_step<typename Kernel::Count>(label, space, kernel.items(), kernel);
      Kokkos::parallel_scan(label, Range<Space>(space, 0, counts),
                            SumCounts{{kernel.counts, counts}, totals_.reserve(space, interaction_kinds)});
      const std::vector<std::int64_t> totals = totals_.read(space, interaction_kinds);
      for (int kind = 0; kind < interaction_kinds; ++kind) {
        const int added = checked_count(totals[kind]) - (kind > 0 ? checked_count(totals[kind - 1]) : 0);
        lists_[kind].size = checked_count(std::int64_t{kernel.listed[kind]} + added);
        kernel.entries[kind] = lists_[kind].entries.reserve(space, lists_[kind].size, kernel.listed[kind]);
        if (root_.images != nullptr)
          kernel.images[kind] = lists_[kind].images.reserve(space, lists_[kind].size, kernel.listed[kind]);
      }
      run_step<typename Kernel::Write>(label, space, kernel.items(), kernel);
      for (int kind = 0; kind < interaction_kinds; ++kind) kernel.listed[kind] = lists_[kind].size;
    }
  }

  struct List {
    GrowingArray<Space, int> starts{"lists"}, entries{"lists"};
    GrowingArray<Space, Image> images{"lists"};
    int size = 0;
  };

  ListImages<T> root_;
  std::array<List, interaction_kinds> lists_;
  GrowingArray<Space, int> counts_{"lists"};
  GrowingArray<Space, std::int64_t> totals_{"lists"};
};

}  // namespace perch::fmm::detail
