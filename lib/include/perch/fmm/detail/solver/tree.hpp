#pragma once

// An adaptive octree, built a level at a time. Each level is one pass of a stable radix sort over the points of the
// boxes that split, so no Morton key limits the depth. Boxes are numbered by level, and a box's points are contiguous.

#include <algorithm>
#include <cmath>
#include <vector>

#include <perch/fmm/detail/particles/particle_kernels.hpp>
#include <perch/fmm/detail/solver/extent.hpp>
#include <perch/fmm/detail/solver/workspace.hpp>

namespace perch::fmm::detail {

template <class T>
struct alignas(16) Particle {
  T at[3];
  union {
    T charge;
    int user_row;  ///< Its row in the user's arrays, while the tree is built.
  };
};

/// The bounding box of some points, and a bounding sphere about its centre. The radius is the length unit of the box's
/// expansions, so it is kept above zero.
template <class T>
struct alignas(16) BoxBounds {
  T centre[3];
  T radius;
  T half_side[3];
  T unused;
};

template <class T>
BoxBounds<T> bounds_of_box(const PeriodicBox::Sides& sides) {
  const auto half = [](double length) { return static_cast<T>(length / 2); };
  return {{}, half(std::hypot(sides[0], sides[1], sides[2])), {half(sides[0]), half(sides[1]), half(sides[2])}, 0};
}

/// A tree as raw pointers, for kernels.
template <class T>
struct TreeView {
  Particle<T>* particles;
  int* user_rows;  ///< Each particle's row in the user's arrays.
  std::int64_t* first;
  std::int64_t* last;
  int* parent;
  int* first_child;  ///< A box's children end where the next one's begin.
  BoxBounds<T>* bounds;

  PERCH_INLINE bool is_leaf(int box) const { return first_child[box] == first_child[box + 1]; }
  PERCH_INLINE std::int64_t count(int box) const { return last[box] - first[box]; }

  PERCH_INLINE Points<T> points() const { return {{particles->at, 4}, {&particles->charge, 4}, first, last}; }
  PERCH_INLINE Spheres<T> spheres() const { return {{bounds->centre, 8}, {&bounds->radius, 8}}; }
};

struct CellCentre {
  double at[3];
};

/// The kernels that build one level. A task of the sort is a block of one box's points.
template <class T>
struct SplitLevel {
  TreeView<T> tree;             ///< Its particles are sorted up to this level.
  Particle<T>* next_particles;  ///< The sort's output. The two buffers swap at each level.
  CellCentre* centres;
  double half_side;
  int first_box;
  int boxes;
  int max_points;
  int block_size;
  SubWarp warp;                 ///< Divides a block's points, or a box's children.
  int* block_starts = nullptr;  ///< By box.
  int* child_starts = nullptr;

  /// The points by box, then octant, then block. After those, for each block: 1 if it has a point that differs from its
  /// box's first.
  int* counts = nullptr;
  int blocks = 0;

  /// If given, the bounds of this level's box in place of its points'.
  BoxBounds<T> fixed_bounds = {};

  struct CountBlocks {};
  struct CountPoints {};
  struct CountChildren {};
  struct MakeChildren {};
  struct MovePoints {};
  struct FitBounds {};

  KOKKOS_FUNCTION void operator()(CountBlocks /*step*/, std::int64_t i) const {
    const std::int64_t points = tree.count(first_box + static_cast<int>(i));
    block_starts[i] = points > max_points ? static_cast<int>(divide_up(points, block_size)) : 0;
  }

  KOKKOS_FUNCTION void operator()(CountPoints /*step*/, std::int64_t item) const {
    const Block block = block_at(warp.task(item));
    const Particle<T> reference = tree.particles[tree.first[first_box + block.box]];
    int found[8] = {};
    int differs = 0;
    count_octants(block, found, [&](const Particle<T>& particle, int /*place*/) {
      for (int axis = 0; axis < 3; ++axis) differs |= particle.at[axis] != reference.at[axis] ? 1 : 0;
    });
    differs = min(warp.sum(differs), 1);
    if (warp.lane() > 0) return;
    for (int octant = 0; octant < 8; ++octant) counts[count_index(block.box, octant) + block.number] = found[octant];
    counts[8 * std::int64_t{blocks} + warp.task(item)] = differs;
  }

  KOKKOS_FUNCTION void operator()(CountChildren /*step*/, std::int64_t i) const {
    int children = 0;
    for (int octant = 0; octant < 8; ++octant) children += has_child(i, octant) ? 1 : 0;
    child_starts[i] = children;
  }

  KOKKOS_FUNCTION void operator()(MakeChildren /*step*/, std::int64_t i) const {
    const int box = first_box + static_cast<int>(i);
    int child = first_box + boxes + child_starts[i];
    tree.first_child[box] = child;
    if (i == boxes) return;
    for (int octant = 0; octant < 8; ++octant) {
      if (!has_child(i, octant)) continue;
      tree.first[child] = place(i, count_index(i, octant));
      tree.last[child] = place(i, count_index(i, octant + 1));
      tree.parent[child] = box;
      for (int axis = 0; axis < 3; ++axis)
        centres[child].at[axis] = centres[box].at[axis] + ((octant >> axis & 1) != 0 ? half_side : -half_side) / 2;
      ++child;
    }
  }

  KOKKOS_FUNCTION void operator()(MovePoints /*step*/, std::int64_t item) const {
    const Block block = block_at(warp.task(item));
    int next[8];
    for (int octant = 0; octant < 8; ++octant)
      next[octant] = place(block.box, count_index(block.box, octant) + block.number);
    count_octants(block, next, [&](const Particle<T>& particle, int to) { next_particles[to] = particle; });
  }

  /// Runs from the deepest level up. It also copies each leaf's points to next_particles, here the tree's final buffer.
  KOKKOS_FUNCTION void operator()(FitBounds /*step*/, std::int64_t item) const {
    const int box = first_box + static_cast<int>(warp.task(item));
    const auto greatest = [&](double value) {
      return warp.reduce(value, [](double a, double b) { return max(a, b); });
    };
    double low[3] = {DBL_MAX, DBL_MAX, DBL_MAX};
    double high[3] = {-DBL_MAX, -DBL_MAX, -DBL_MAX};
    each_part(box, [&](const BoxBounds<T>& part) {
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
    each_part(box, [&](const BoxBounds<T>& part) {
      double square = 0;
      for (int axis = 0; axis < 3; ++axis) {
        const double offset = double{part.centre[axis]} - own.centre[axis];
        square += offset * offset;
      }
      radius = max(radius, sqrt(square) + part.radius);
    });
    // M2M forms the powers of its shift over this radius, which must stay within a float's range.
    own.radius = static_cast<T>(max(min(greatest(radius), sqrt(corner)), half_side / 8));
    if (warp.lane() == 0) tree.bounds[box] = fixed_bounds.radius > 0 ? fixed_bounds : own;

    if (!tree.is_leaf(box)) return;
    for (std::int64_t point = tree.first[box] + warp.lane(); point < tree.last[box]; point += warp.size()) {
      const Particle<T> particle = tree.particles[point];
      tree.user_rows[point] = particle.user_row;
      if (next_particles != tree.particles) next_particles[point] = particle;
    }
  }

 private:
  struct Block {
    std::int64_t box;     ///< Within the level.
    std::int64_t number;  ///< Within the box.
    std::int64_t first;
    std::int64_t last;
  };

  PERCH_INLINE Block block_at(std::int64_t index) const {
    const std::int64_t box = last_not_above(boxes, index, [&](std::int64_t i) { return block_starts[i]; });
    const std::int64_t number = index - block_starts[box];
    const std::int64_t first = tree.first[first_box + box] + number * block_size;
    return {box, number, first, min(first + block_size, tree.last[first_box + box])};
  }

  /// Calls `use(particle, found[octant]++)` for each of a block's points.
  template <class Use>
  PERCH_INLINE void count_octants(const Block& block, int (&found)[8], const Use& use) const {
    const CellCentre centre = centres[first_box + block.box];
    for (std::int64_t first = block.first; first < block.last; first += warp.size()) {
      const std::int64_t point = first + warp.lane();
      const Particle<T> particle = tree.particles[min(point, block.last - 1)];
      int octant = 0;
      for (int axis = 0; axis < 3; ++axis) octant |= int{particle.at[axis] >= centre.at[axis]} << axis;
      const int before = warp.count(found, point < block.last ? octant : -1);
      if (point < block.last) use(particle, before);
    }
  }

  PERCH_INLINE std::int64_t count_index(std::int64_t box, int octant) const {
    return 8 * std::int64_t{block_starts[box]} + std::int64_t{octant} * (block_starts[box + 1] - block_starts[box]);
  }

  // These two read `counts` after its scan.
  PERCH_INLINE int place(std::int64_t box, std::int64_t index) const {
    return static_cast<int>(tree.first[first_box + box]) + (counts[index] - counts[count_index(box, 0)]);
  }

  /// Points that all coincide stay in one leaf, however many they are.
  PERCH_INLINE bool has_child(std::int64_t box, int octant) const {
    const int* differs = counts + 8 * std::int64_t{blocks};
    return differs[block_starts[box + 1]] > differs[block_starts[box]] &&
           counts[count_index(box, octant + 1)] > counts[count_index(box, octant)];
  }

  /// Calls `use(bounds)` for a lane's share of the children, or of a leaf's points.
  template <class Use>
  PERCH_INLINE void each_part(int box, const Use& use) const {
    for (int child = tree.first_child[box] + warp.lane(); child < tree.first_child[box + 1]; child += warp.size())
      use(tree.bounds[child]);
    for (std::int64_t i = tree.first[box] + warp.lane(); tree.is_leaf(box) && i < tree.last[box]; i += warp.size()) {
      const T* at = tree.particles[i].at;
      use(BoxBounds<T>{{at[0], at[1], at[2]}, 0, {}, 0});
    }
  }
};

template <class T>
struct InitializeTree {
  TreeView<T> tree;
  CellCentre* centres;
  CellCentre root;
  Positions positions;
  Scaling scaling;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    Particle<T> particle{};
    for (int axis = 0; axis < 3; ++axis)
      particle.at[axis] = static_cast<T>(scaling.wrapped(positions.at(i, axis), axis));
    particle.user_row = static_cast<int>(i);
    tree.particles[i] = particle;
    if (i > 0) return;
    tree.first[0] = 0;
    tree.last[0] = positions.count;
    tree.parent[0] = 0;
    centres[0] = root;
  }
};

template <class Space, class T>
class Tree {
 public:
  /// Needs at least one point. Uniformly distributed points get leaves of about `leaf_points`. In a periodic box, the
  /// root's bounds are the box, about whose centre the far images are expanded.
  void build(const Space& space, const Positions& positions, const PointExtent& extent, const Scaling& scaling,
             int leaf_points) {
    points_ = positions.count;
    particles_.reserve(space, points_);
    user_rows_.reserve(space, points_);
    other_particles_.reserve(space, points_);
    reserve_boxes(space, 1 + 2 * points_ / leaf_points, 0);
    const double half_side = root_half_side(extent, scaling, leaf_points);
    CellCentre root{};
    for (int axis = 0; axis < 3; ++axis) root.at[axis] = scaling(extent.low[axis], axis) + half_side;
    Kokkos::parallel_for("perch::fmm::Solver::tree", Range<Space>(space, 0, points_),
                         InitializeTree<T>{view(), centres_.data(), root, positions, scaling});

    level_starts_ = {0, 1};
    const auto step = [&](int level) {
      constexpr int block_size = is_host<Space> ? 2048 : is_cuda<Space> ? 512 : 64;
      // Leaves then hold from a third of leaf_points to 2.5 times as many.
      const int max_points = level < deepest_level ? 5 * leaf_points / 2 : std::numeric_limits<int>::max();
      SplitLevel<T> kernel{view(),
                           other_particles_.data(),
                           centres_.data(),
                           std::ldexp(half_side, -level),
                           level_start(level),
                           level_start(level + 1) - level_start(level),
                           max_points,
                           block_size,
                           SubWarp::of<Space>(32)};
      if (level % 2 == 1) std::swap(kernel.tree.particles, kernel.next_particles);
      return kernel;
    };
    for (int level = 0; level < levels(); ++level) split(space, [&] { return step(level); });
    for (int level = levels() - 1; level >= 0; --level) {
      SplitLevel<T> kernel = step(level);
      kernel.next_particles = particles_.data();
      kernel.warp = SubWarp::of<Space>(8);
      if (level == 0 && scaling.is_periodic()) kernel.fixed_bounds = bounds_of_box<T>(scaling.sides());
      run_step<typename SplitLevel<T>::FitBounds>("perch::fmm::Solver::tree", space, kernel.warp.items(kernel.boxes),
                                                  kernel);
    }
  }

  std::int64_t points() const { return points_; }
  int levels() const { return static_cast<int>(level_starts_.size()) - 1; }
  int level_start(int level) const { return level_starts_[level]; }
  int boxes() const { return level_starts_.back(); }

  TreeView<T> view() const {
    return {particles_.data(), user_rows_.data(),   first_.data(), last_.data(),
            parent_.data(),    first_child_.data(), bounds_.data()};
  }

 private:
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

  void reserve_boxes(const Space& space, std::int64_t count, int kept) {
    first_.reserve(space, count, kept);
    last_.reserve(space, count, kept);
    parent_.reserve(space, count, kept);
    first_child_.reserve(space, count + 1, kept);
    centres_.reserve(space, count, kept);
    bounds_.reserve(space, count);
  }

  /// `step()` returns the level's kernel with the current pointers, which change when the arrays grow.
  template <class Step>
  void split(const Space& space, const Step& step) {
    using Kernel = SplitLevel<T>;
    const char* label = "perch::fmm::Solver::tree";
    Kernel kernel = step();
    kernel.block_starts = starts_.reserve(space, 2 * (std::int64_t{kernel.boxes} + 1));
    kernel.child_starts = kernel.block_starts + kernel.boxes + 1;
    run_step<typename Kernel::CountBlocks>(label, space, kernel.boxes, kernel);
    kernel.blocks = counts_to_starts(space, kernel.block_starts, kernel.boxes);
    kernel.counts = counts_.reserve(space, 9 * std::int64_t{kernel.blocks} + 1);
    run_step<typename Kernel::CountPoints>(label, space, kernel.warp.items(kernel.blocks), kernel);
    scan_in_place(space, kernel.counts, 9 * std::int64_t{kernel.blocks});
    run_step<typename Kernel::CountChildren>(label, space, kernel.boxes, kernel);
    const int children = counts_to_starts(space, kernel.child_starts, kernel.boxes);

    reserve_boxes(space, checked_count(std::int64_t{boxes()} + children), boxes());
    kernel.tree = step().tree;
    kernel.centres = centres_.data();
    run_step<typename Kernel::MakeChildren>(label, space, kernel.boxes + 1, kernel);
    run_step<typename Kernel::MovePoints>(label, space, kernel.warp.items(kernel.blocks), kernel);
    if (children > 0) level_starts_.push_back(boxes() + children);
  }

  std::int64_t points_ = 0;
  std::vector<int> level_starts_{0};
  GrowingArray<Space, Particle<T>> particles_{"points"}, other_particles_{"points"};
  GrowingArray<Space, int> user_rows_{"points"};
  GrowingArray<Space, std::int64_t> first_{"boxes"}, last_{"boxes"};
  GrowingArray<Space, int> parent_{"boxes"}, first_child_{"boxes"}, starts_{"boxes"}, counts_{"boxes"};
  GrowingArray<Space, CellCentre> centres_{"boxes"};
  GrowingArray<Space, BoxBounds<T>> bounds_{"boxes"};
};

}  // namespace perch::fmm::detail
