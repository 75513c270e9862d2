#pragma once

// An adaptive octree, built a level at a time, so that no Morton key limits its depth.

#include <algorithm>
#include <cmath>
#include <vector>

#include <perch/fmm/detail/backend/kernel_parameters.hpp>
#include <perch/fmm/detail/solver/bounds.hpp>
#include <perch/fmm/detail/solver/split.hpp>
#include <perch/fmm/detail/solver/workspace.hpp>

namespace perch::fmm::detail {

/// Copies the points in working coordinates, and makes the root if there is to be one.
template <class T>
struct LoadPoints {
  TreeView<T> tree;
  Positions positions;
  Scaling scaling;
  Cell* cells = nullptr;
  Cell root = {};
  int* block_starts = nullptr;
  int blocks = 0;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    tree.particles[i] = particle_at<T>(positions, scaling, static_cast<int>(i));
    if (cells == nullptr) tree.user_rows[i] = static_cast<int>(i);
    if (cells == nullptr || i > 0) return;
    tree.first[0] = 0;
    tree.last[0] = positions.count;
    tree.parent[0] = 0;
    cells[0] = root;
    block_starts[0] = 0;
    block_starts[1] = blocks;
  }
};

/// Gives the last level's boxes no children.
struct EndTree {
  int* first_child;
  int boxes;

  KOKKOS_FUNCTION void operator()(std::int64_t box) const { first_child[box] = boxes; }
};

template <class Space, class T>
class Tree {
 public:
  /// Holds the points in their given order, with no boxes.
  void load(const Space& space, const Positions& positions, const Scaling& scaling) {
    reserve_points(space, positions.count);
    level_starts_ = {0};
    run_step<void>(label, space, points_, LoadPoints<T>{view(), positions, scaling});
  }

  /// Needs at least one point. Uniformly distributed points get leaves of about `leaf_points`. In a periodic box, the
  /// root's bounds are the box, about whose centre the far images are expanded.
  void build(const Space& space, const Positions& positions, const PointExtent& extent, const Scaling& scaling,
             int leaf_points) {
    reserve_points(space, positions.count);
    odd_particles_.reserve(space, points_);
    reserve_boxes(space, 1 + 2 * points_ / leaf_points, 0);
    Cell root{{}, root_half_side(extent, scaling, leaf_points), 0};
    for (int axis = 0; axis < 3; ++axis) root.centre[axis] = scaling(extent.low[axis], axis) + root.half_side;
    // Leaves then hold from a third of leaf_points to 2.5 times as many.
    max_points_ = 5 * leaf_points / 2;
    BlockRule rule{max_points_, KernelParameters<Space>::sort_block_size(points_, is_host<Space>, is_cuda<Space>)};
    int blocks = rule.blocks(static_cast<int>(points_));
    run_step<void>(
        label, space, points_,
        LoadPoints<T>{view(), positions, scaling, cells_.data(), root, block_starts_[0].reserve(space, 2), blocks});

    level_starts_ = {0, 1};
    while (blocks > 0) {
      if (levels() == deepest_level) rule.max_points = std::numeric_limits<int>::max();
      blocks = split_last_level(space, rule, blocks);
    }
    Kokkos::parallel_for(label, Range<Space>(space, level_start(levels() - 1), std::int64_t{boxes()} + 1),
                         EndTree{first_child_.data(), boxes()});
    fit_bounds(space, particles_.data(), scaling.is_periodic() ? bounds_of_box<T>(scaling.sides()) : BoxBounds<T>{});
  }

  /// Whether as many new positions, in the same scaling, suit the boxes so well that `refit` is faster than a new tree.
  /// It changes nothing that `view` shows. Fences.
  bool may_refit(const Space& space, const Positions& positions, const Scaling& scaling) {
    constexpr int threads = is_host<Space> ? 1 : 8;
    std::int64_t strays = 0;
    Kokkos::parallel_reduce(
        label, Range<Space>(space, 0, std::int64_t{threads} * boxes()),
        GatherMovedPoints<T>{view(), cells_.data(), positions, scaling, odd_particles_.data(), max_points_, threads},
        strays);
    return static_cast<double>(strays) <= KernelParameters<Space>::max_stray_share * static_cast<double>(points_);
  }

  /// Takes the positions that `may_refit` was given. Each point stays in its box, whose bounds follow it.
  void refit(const Space& space) { fit_bounds(space, odd_particles_.data(), {}); }

  std::int64_t points() const { return points_; }
  int levels() const { return static_cast<int>(level_starts_.size()) - 1; }
  int level_start(int level) const { return level_starts_[level]; }
  int boxes() const { return level_starts_.back(); }

  TreeView<T> view() const {
    return {particles_.data(), user_rows_.data(),   first_.data(), last_.data(),
            parent_.data(),    first_child_.data(), bounds_.data()};
  }

 private:
  static constexpr const char* label = "perch::fmm::Solver::tree";

  /// At deeper levels the square of a cell's side is no longer a normal float.
  static constexpr int deepest_level = working_side_bits + 63;

  /// Leaf volumes differ by factors of eight. So the root is enlarged until the longest side of the points' bounding
  /// box spans a whole number of leaves of the best size.
  double root_half_side(const PointExtent& extent, const Scaling& scaling, int leaf_points) const {
    double sides[3];
    for (int axis = 0; axis < 3; ++axis)
      sides[axis] = scaling(extent.high[axis], axis) - scaling(extent.low[axis], axis);
    const double longest = *std::max_element(sides, sides + 3);
    if (const double least = std::ldexp(1.0, -working_side_bits); longest < least) return least;
    const double leaves = static_cast<double>(points_) / leaf_points;
    const double best_side = std::cbrt(sides[0] * sides[1] * sides[2] / leaves);
    const bool is_solid = best_side > 0 && best_side <= *std::min_element(sides, sides + 3);
    const double along = is_solid ? std::round(longest / best_side) : 1;
    return longest / 2 * (1 + 1e-6) * std::exp2(std::ceil(std::log2(along))) / along;
  }

  void reserve_points(const Space& space, std::int64_t count) {
    points_ = count;
    particles_.reserve(space, count);
    user_rows_.reserve(space, count);
  }

  void reserve_boxes(const Space& space, std::int64_t count, int kept) {
    first_.reserve(space, count, kept);
    last_.reserve(space, count, kept);
    parent_.reserve(space, count, kept);
    first_child_.reserve(space, count + 1, kept);
    cells_.reserve(space, count, kept);
    bounds_.reserve(space, count);
  }

  /// Returns the number of blocks in the new level. Fences.
  int split_last_level(const Space& space, const BlockRule& rule, int blocks) {
    using Kernel = SplitLevel<T>;
    const int level = levels() - 1;
    const int level_boxes = boxes() - level_start(level);
    const std::int64_t most_children = std::min(8 * std::int64_t{std::min(level_boxes, blocks)}, points_);
    reserve_boxes(space, checked_count(boxes() + most_children), boxes());
    Kernel kernel{view(),
                  odd_particles_.data(),
                  cells_.data(),
                  level_start(level),
                  level_boxes,
                  blocks,
                  rule,
                  SubWarp::of<Space>(32),
                  block_starts_[level % 2].data(),
                  block_starts_[1 - level % 2].reserve(space, most_children + 1),
                  counts_.reserve(space, 9 * std::int64_t{blocks} + 1)};
    if (level % 2 == 1) std::swap(kernel.tree.particles, kernel.next_particles);
    run_step<typename Kernel::CountPoints>(label, space, kernel.warp.items(blocks), kernel);
    scan_in_place(space, kernel.counts, 9 * std::int64_t{blocks});
    std::int64_t sum = 0;
    Kokkos::parallel_scan(label, Range<Space>(space, 0, level_boxes + 1), MakeChildren<T>{kernel}, sum);
    fence(space, label);
    if (sum == 0) return 0;
    run_step<typename Kernel::MovePoints>(label, space, kernel.warp.items(blocks), kernel);
    level_starts_.push_back(boxes() + static_cast<int>(sum & 0xFFFFFFFF));
    return static_cast<int>(sum >> 32);
  }

  void fit_bounds(const Space& space, const Particle<T>* even_particles, const BoxBounds<T>& root) {
    const char* name = "perch::fmm::Solver::bounds";
    FitBounds<T> kernel{view(), {even_particles, odd_particles_.data()}, cells_.data(), root, SubWarp::of<Space>(8)};
    run_step<void>(name, space, kernel.warp.items(boxes()), kernel);
    kernel.fits_leaves = false;
    for (int level = levels() - 2; level >= 0; --level) {
      kernel.first_box = level_start(level);
      run_step<void>(name, space, kernel.warp.items(level_start(level + 1) - kernel.first_box), kernel);
    }
  }

  std::int64_t points_ = 0;
  int max_points_ = 0;  ///< Of a leaf.
  std::vector<int> level_starts_{0};
  GrowingArray<Space, Particle<T>> particles_{"points"}, odd_particles_{"points"};
  GrowingArray<Space, int> user_rows_{"points"};
  GrowingArray<Space, std::int64_t> first_{"boxes"}, last_{"boxes"};
  GrowingArray<Space, int> parent_{"boxes"}, first_child_{"boxes"}, counts_{"boxes"};
  GrowingArray<Space, int> block_starts_[2] = {GrowingArray<Space, int>("boxes"), GrowingArray<Space, int>("boxes")};
  GrowingArray<Space, Cell> cells_{"boxes"};
  GrowingArray<Space, BoxBounds<T>> bounds_{"boxes"};
};

}  // namespace perch::fmm::detail
