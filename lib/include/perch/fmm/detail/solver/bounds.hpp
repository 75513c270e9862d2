#pragma once

// The bounds of a tree's boxes, from the leaves up, for a new tree or for points that have moved a little.

#include <perch/fmm/detail/solver/tree_view.hpp>

namespace perch::fmm::detail {

/// Fits either the leaves among some boxes, or the others. A sub-warp divides a box's points or children.
template <class T>
struct FitBounds {
  TreeView<T> tree;
  const Particle<T>*
      by_parity[2];  ///< The points of the leaves of even and of odd levels. They are copied to the tree.
  const Cell* cells;
  BoxBounds<T> root;  ///< If given, the root's bounds in place of its points'.
  SubWarp warp;
  bool fits_leaves = true;
  int first_box = 0;

  KOKKOS_FUNCTION void operator()(std::int64_t item) const {
    const int box = first_box + static_cast<int>(warp.task(item));
    if (tree.is_leaf(box) != fits_leaves) return;
    const Particle<T>* const particles = cells[box].level % 2 == 0 ? by_parity[0] : by_parity[1];
    const auto greatest = [&](double value) {
      return warp.reduce(value, [](double a, double b) { return max(a, b); });
    };
    double low[3] = {DBL_MAX, DBL_MAX, DBL_MAX};
    double high[3] = {-DBL_MAX, -DBL_MAX, -DBL_MAX};
    each_part(box, particles, [&](const BoxBounds<T>& part) {
      for (int axis = 0; axis < 3; ++axis) {
        low[axis] = min(low[axis], double{part.centre[axis]} - part.half_side[axis]);
        high[axis] = max(high[axis], double{part.centre[axis]} + part.half_side[axis]);
      }
    });
    BoxBounds<T> own{};
    double corner = 0;
    for (int axis = 0; axis < 3; ++axis) {
      low[axis] = -greatest(-low[axis]);
      high[axis] = greatest(high[axis]);
      own.centre[axis] = static_cast<T>((low[axis] + high[axis]) / 2);
      const double half = max(high[axis] - own.centre[axis], own.centre[axis] - low[axis]);
      own.half_side[axis] = static_cast<T>(half);
      corner += half * half;
    }
    double radius = 0;
    each_part(box, particles, [&](const BoxBounds<T>& part) {
      double square = 0;
      for (int axis = 0; axis < 3; ++axis) {
        const double offset = double{part.centre[axis]} - own.centre[axis];
        square += offset * offset;
      }
      radius = max(radius, sqrt(square) + part.radius);
    });
    // M2M forms the powers of its shift over this radius, which must stay within a float's range.
    own.radius = static_cast<T>(max(min(greatest(radius), sqrt(corner)), cells[box].half_side / 8));
    if (warp.lane() == 0) tree.bounds[box] = box == 0 && root.radius > 0 ? root : own;

    for (std::int64_t i = tree.first[box] + warp.lane(); fits_leaves && i < tree.last[box]; i += warp.size()) {
      const Particle<T> particle = particles[i];
      tree.user_rows[i] = particle.user_row;
      if (particles != tree.particles) tree.particles[i] = particle;
    }
  }

 private:
  /// Calls `use(bounds)` for a lane's share of the children, or of a leaf's points.
  template <class Use>
  PERCH_INLINE void each_part(int box, const Particle<T>* particles, const Use& use) const {
    for (int child = tree.first_child[box] + warp.lane(); child < tree.first_child[box + 1]; child += warp.size())
      use(tree.bounds[child]);
    for (std::int64_t i = tree.first[box] + warp.lane(); fits_leaves && i < tree.last[box]; i += warp.size()) {
      const T* at = particles[i].at;
      use(BoxBounds<T>{{at[0], at[1], at[2]}, 0, {}, 0});
    }
  }
};

/// Copies the points' new positions in the tree's order, and counts those that have left their leaf's cell. One that is
/// more than a side away counts as all of them, since its leaf would meet too many others. So does one of a leaf that
/// is overfull because its points coincided.
template <class T>
struct GatherMovedPoints {
  using value_type = std::int64_t;
  TreeView<T> tree;
  const Cell* cells;
  Positions positions;
  Scaling scaling;
  Particle<T>* moved;
  int max_points;
  int threads;  ///< For each box.

  KOKKOS_FUNCTION void operator()(std::int64_t item, std::int64_t& strays) const {
    const auto box = static_cast<int>(item / threads);
    if (!tree.is_leaf(box)) return;
    const Cell cell = cells[box];
    bool is_lost = tree.count(box) > max_points;
    for (std::int64_t i = tree.first[box] + item % threads; i < tree.last[box] && !is_lost; i += threads) {
      const Particle<T> particle = particle_at<T>(positions, scaling, tree.user_rows[i]);
      moved[i] = particle;
      double distance = 0;
      for (int axis = 0; axis < 3; ++axis) distance = max(distance, abs(particle.at[axis] - cell.centre[axis]));
      strays += distance > cell.half_side ? 1 : 0;
      is_lost = distance > 3 * cell.half_side;
    }
    strays += is_lost ? positions.count : 0;
  }
};

}  // namespace perch::fmm::detail
