#pragma once

// The dual tree traversal, for one target box. The box inherits the sources that its parent deferred, and opens those
// that are too large. In a periodic box the root starts with its near images, and each entry has an image.

#include <limits>

#include <perch/fmm/detail/solver/tree_view.hpp>

namespace perch::fmm::detail {

/// What a target box does with a source box. M2L has three bands of distance, and the further ones use lower orders.
enum Interaction : int { m2l_near, m2l_middle, m2l_far, by_m2p, by_p2l, by_pairs, deferred, opened, ignored };
inline constexpr int list_kinds = by_pairs + 1;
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

template <class T>
struct WalkRules {
  T rates[m2l_bands];
  int min_expanded_points;   ///< Below this many points, direct sums are cheaper than M2P or P2L.
  int min_translated_pairs;  ///< Below this many pairs, direct sums are cheaper than M2L.
  T min_gap = 0;             ///< Boxes that are closer are summed directly: expansions do not hold softened terms.

  /// Targets of at least this many points get `strict_factor` times the rates.
  std::int64_t strict_points = std::numeric_limits<std::int64_t>::max();
};

/// The sources that each box leaves to its children.
struct DeferredLists {
  int* ranges;  ///< A start and an end for each box.
  int* sources;
  Image* images;  ///< Null in open space.
};

/// `Plain` leaves out images and softening, which would cost a GPU registers.
template <class T, bool Plain>
struct TreeWalk {
  TreeView<T> targets;
  TreeView<T> sources;
  WalkRules<T> rules;
  RootImages<T> root;
  DeferredLists inherited;

  /// Calls `use(kind, source, image)` for one of `parts` consecutive shares of a box's walk. With 8 `Ways`, the shares
  /// also divide the children of an inherited source. Depth first, without a stack, since siblings are consecutive.
  template <int Ways, class Use>
  PERCH_INLINE void visit(int box, int part, int parts, const Use& use) const {
    const Target target{targets.bounds[box], targets.count(box), targets.is_leaf(box)};
    const int* range = inherited.ranges + 2 * std::int64_t{targets.parent[box]};
    const int first = box == 0 ? 0 : range[0];
    const std::int64_t tasks = std::int64_t{Ways} * (box == 0 ? root.count : range[1] - first);
    std::int64_t task = part * tasks / parts;
    const std::int64_t end = (part + 1) * tasks / parts;
    if (task == end) return;

    int top = 0;
    int siblings_end = 0;
    bool is_shared = false;  // Other tasks decide on this source too.
    Image image{};
    const auto start_task = [&] {
      const std::int64_t entry = first + task / Ways;
      if constexpr (!Plain) image = ListImages<T>{box == 0 ? root.list.images : inherited.images}.at(entry);
      is_shared = Ways > 1;
      return top = box == 0 ? 0 : inherited.sources[entry];
    };
    // One flat loop, so that a warp's lanes stay together.
    for (int source = start_task();;) {
      const Interaction kind = decide(target, source, root.list.shift(image));
      const int way = is_shared ? static_cast<int>(task % Ways) : 0;
      if (kind == opened && sources.first_child[source] + way < sources.first_child[source + 1]) {
        siblings_end = sources.first_child[source + 1];
        source = sources.first_child[source] + way;
        if (is_shared) top = source;
        is_shared = false;
        continue;
      }
      if (kind <= deferred && way == 0) use(kind, source, image);
      while (source != top && source + 1 == siblings_end) {
        source = sources.parent[source];
        if (source != top) siblings_end = sources.first_child[sources.parent[source] + 1];
      }
      if (source != top) {
        ++source;
      } else if (++task < end) {
        source = start_task();
      } else {
        return;
      }
    }
  }

 private:
  struct Target {
    BoxBounds<T> bounds;
    std::int64_t points;
    bool is_leaf;
  };

  PERCH_INLINE Interaction decide(const Target& target, int source, const HalfShift<T>& half) const {
    const BoxBounds<T>& to = target.bounds;
    const BoxBounds<T> from = sources.bounds[source];
    // Squares of distances: between the centres, from each centre to the other box, and between the boxes.
    T between_centres = 0, to_target = 0, to_source = 0, between_boxes = 0, sides = 0;
    for (int axis = 0; axis < 3; ++axis) {
      const T along =
          abs(Plain ? from.centre[axis] - to.centre[axis] : half.between(to.centre[axis], from.centre[axis], axis));
      const T target_gap = max(T{0}, along - to.half_side[axis]);
      const T source_gap = max(T{0}, along - from.half_side[axis]);
      const T gap = max(T{0}, target_gap - from.half_side[axis]);
      between_centres += along * along;
      between_boxes += gap * gap;
      to_target += target_gap * target_gap;
      to_source += source_gap * source_gap;
      sides += to.half_side[axis] + from.half_side[axis];
    }
    if (between_centres == 0 && sides == 0 && rules.min_gap == 0) return ignored;
    const bool is_apart = Plain || between_boxes >= rules.min_gap * rules.min_gap;
    const T factor = !Plain && target.points >= rules.strict_points ? static_cast<T>(strict_factor) : 1;
    const T a = from.radius;
    const T b = to.radius;
    const auto multipole_converges = [&](T rate) { return is_apart && a * a < rate * rate * to_target; };
    const auto local_converges = [&](T rate) { return is_apart && b * b < rate * rate * to_source; };

    const bool source_is_leaf = sources.is_leaf(source);
    if (target.is_leaf && target.points * sources.count(source) < rules.min_translated_pairs) return by_pairs;
    for (int band = m2l_bands - 1; band >= 0; --band) {
      // Terms of high degree in both expansions converge as 4ab / d^2. Few pairs of points reach that, so 3 is enough.
      const T rate = factor * rules.rates[band];
      if (multipole_converges(rate) && local_converges(rate) && 3 * a * b <= rate * between_centres)
        return static_cast<Interaction>(band);
    }
    const bool many_sources = sources.count(source) >= rules.min_expanded_points;
    const T rate = factor * rules.rates[0];
    if (target.is_leaf && many_sources && multipole_converges(rate)) return by_m2p;
    if (source_is_leaf && target.points >= rules.min_expanded_points && local_converges(rate)) return by_p2l;
    if (target.is_leaf) return source_is_leaf || !many_sources ? by_pairs : opened;
    return !source_is_leaf && a > T{1.3} * b ? opened : deferred;
  }
};

}  // namespace perch::fmm::detail
