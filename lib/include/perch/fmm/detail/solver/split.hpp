#pragma once

// One level of a tree: a pass of a stable radix sort over the points of the boxes that split.

#include <perch/fmm/detail/solver/tree_view.hpp>

namespace perch::fmm::detail {

/// A task of the sort is a block of one box's points. A box that is too small to split has no blocks.
struct BlockRule {
  int max_points;
  int block_size;

  PERCH_INLINE int blocks(int points) const { return points > max_points ? (points - 1) / block_size + 1 : 0; }
};

template <class T>
struct SplitLevel {
  TreeView<T> tree;             ///< Its particles are sorted up to this level.
  Particle<T>* next_particles;  ///< The sort's output. The two buffers swap at each level.
  Cell* cells;
  int first_box;
  int boxes;
  int blocks;
  BlockRule rule;           ///< For the children.
  SubWarp warp;             ///< Divides a block's points.
  const int* block_starts;  ///< By box.
  int* next_block_starts;

  /// The points by box, then octant, then block. After those, for each block: 1 if it has a point that differs from its
  /// box's first.
  int* counts;

  struct CountPoints {};
  struct MovePoints {};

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

  KOKKOS_FUNCTION void operator()(MovePoints /*step*/, std::int64_t item) const {
    const Block block = block_at(warp.task(item));
    int next[8];
    for (int octant = 0; octant < 8; ++octant)
      next[octant] = place(block.box, count_index(block.box, octant) + block.number);
    count_octants(block, next, [&](const Particle<T>& particle, int to) { next_particles[to] = particle; });
  }

  /// Makes the children, in a scan over the boxes and one more item. The sum holds the number of children, and above
  /// its 32nd bit that of their blocks.
  KOKKOS_FUNCTION void make_children(std::int64_t i, std::int64_t& sum, bool final) const {
    const int box = first_box + static_cast<int>(i);
    const auto child = [&] { return first_box + boxes + static_cast<int>(sum & 0xFFFFFFFF); };
    const auto start_blocks = [&] { next_block_starts[sum & 0xFFFFFFFF] = static_cast<int>(sum >> 32); };
    if (final) tree.first_child[box] = child();
    if (final && i == boxes) start_blocks();
    // Points that all coincide stay in one leaf, however many they are.
    const int* differs = counts + 8 * std::int64_t{blocks};
    if (i == boxes || differs[block_starts[i + 1]] == differs[block_starts[i]]) return;

    const Cell cell = cells[box];
    int starts[9];
    PERCH_EACH
    for (int octant = 0; octant < 9; ++octant) starts[octant] = place(i, count_index(i, octant));
    PERCH_EACH
    for (int octant = 0; octant < 8; ++octant) {
      const int points = starts[octant + 1] - starts[octant];
      if (points == 0) continue;
      if (final) {
        tree.first[child()] = starts[octant];
        tree.last[child()] = starts[octant + 1];
        tree.parent[child()] = box;
        const double half = cell.half_side / 2;
        const auto along = [&](int axis) { return cell.centre[axis] + ((octant >> axis & 1) != 0 ? half : -half); };
        cells[child()] = {{along(0), along(1), along(2)}, half, cell.level + 1};
        start_blocks();
      }
      sum += 1 + (std::int64_t{rule.blocks(points)} << 32);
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
    const std::int64_t first = tree.first[first_box + box] + number * rule.block_size;
    return {box, number, first, min(first + rule.block_size, tree.last[first_box + box])};
  }

  /// Calls `use(particle, found[octant]++)` for each of a block's points.
  template <class Use>
  PERCH_INLINE void count_octants(const Block& block, int (&found)[8], const Use& use) const {
    const Cell cell = cells[first_box + block.box];
    for (std::int64_t first = block.first; first < block.last; first += warp.size()) {
      const std::int64_t point = first + warp.lane();
      const Particle<T> particle = tree.particles[min(point, block.last - 1)];
      int octant = 0;
      for (int axis = 0; axis < 3; ++axis) octant |= int{particle.at[axis] >= cell.centre[axis]} << axis;
      const int before = warp.count(found, point < block.last ? octant : -1);
      if (point < block.last) use(particle, before);
    }
  }

  PERCH_INLINE std::int64_t count_index(std::int64_t box, int octant) const {
    return 8 * std::int64_t{block_starts[box]} + std::int64_t{octant} * (block_starts[box + 1] - block_starts[box]);
  }

  /// Reads `counts` after its scan.
  PERCH_INLINE int place(std::int64_t box, std::int64_t index) const {
    return static_cast<int>(tree.first[first_box + box]) + (counts[index] - counts[count_index(box, 0)]);
  }
};

template <class T>
struct MakeChildren {
  using value_type = std::int64_t;
  SplitLevel<T> level;

  KOKKOS_FUNCTION void operator()(std::int64_t i, std::int64_t& sum, bool final) const {
    level.make_children(i, sum, final);
  }
};

}  // namespace perch::fmm::detail
