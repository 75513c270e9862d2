#pragma once

// The field at the targets: the near field, M2P and L2P in one kernel. A work item is a vector of one leaf's points.

#include <perch/fmm/detail/solver/pairs.hpp>

namespace perch::fmm::detail {

/// A scan over the boxes that cuts each leaf into groups of `width` points.
template <class T>
struct MakeGroups {
  using value_type = std::int64_t;
  TreeView<T> tree;
  int width;
  Group* groups;

  KOKKOS_FUNCTION void operator()(std::int64_t box, std::int64_t& count, bool final) const {
    if (!tree.is_leaf(static_cast<int>(box))) return;
    for (std::int64_t first = tree.first[box]; first < tree.last[box]; first += width, ++count) {
      if (final) groups[count] = {static_cast<int>(box), static_cast<int>(first)};
    }
  }
};

/// The user's output arrays, and what converts the solver's order of points and units to the user's.
template <class T>
struct FieldOutput {
  Strided<T> potentials = {};
  Strided<T> gradients = {};
  const int* user_rows = nullptr;
  const T* charge_unit = nullptr;
  double length_factor = 1;
};

inline namespace PERCH_ISA {

/// Fences.
template <class Space, class T>
Groups make_groups(const Space& space, const Tree<Space, T>& tree, GrowingArray<Space, Group>& memory) {
  const char* label = "perch::fmm::Solver::groups";
  constexpr int width = GroupShape<Space, T>::width;
  const MakeGroups<T> kernel{tree.view(), width, memory.reserve(space, tree.points() / width + tree.boxes())};
  std::int64_t count = 0;
  Kokkos::parallel_scan(label, Range<Space>(space, 0, tree.boxes()), kernel, count);
  fence(space, label);
  return {kernel.groups, count};
}

template <class Space, class T, bool Gradient>
struct EvaluateLeaves {
  using Of = LanesOf<Space, T>;
  using Shape = GroupShape<Space, T>;

  const Group* groups;
  TreeView<T> targets;
  TreeView<T> sources;
  ListRanges pairs;
  ListRanges expansions;
  const T* multipoles;
  const T* locals;
  int order;
  int row_size;
  FieldOutput<T> output;

  template <class Steps>
  KOKKOS_FUNCTION void operator()(std::int64_t item, const Steps& steps) const {
    const SubWarp warp = SubWarp::of<Space>(Shape::threads);
    const Group group = groups[warp.task(item)];
    const std::int64_t last = targets.last[group.leaf];
    const std::int64_t first = group.first + warp.lane() * Of::width;
    const auto at = PointLanes<Space, T>::load(targets.points().position, first, last);
    // The near field comes first: added after the larger far field, each term would be rounded at that size.
    PairSums<Space, T, Gradient> sums{};
    sums.add(at, sources.particles, pairs.starts[group.leaf] / 2, pairs.starts[group.leaf + 1] / 2,
             [&](int run) { return load_pack<2>(pairs.sources + 2 * run); });
    FieldLanes<Space, T> field{sums.of[sum_of_potential], {}};
    if constexpr (Gradient)
      field.gradient = {sums.of[sum_of_gradient], sums.of[sum_of_gradient + 1], sums.of[sum_of_gradient + 2]};
    // M2P for each entry, and then L2P, in one loop so that add_expansion is inlined once.
    const int end = expansions.starts[group.leaf + 1];
    for (int entry = expansions.starts[group.leaf]; entry <= end; ++entry) {
      const bool multipole = entry < end;
      const std::int64_t box = multipole ? expansions.sources[entry] : group.leaf;
      const T* row = (multipole ? multipoles : locals) + box * row_size;
      add_expansion<Gradient>(field, at, (multipole ? sources : targets).spheres(), box, multipole, row, order, steps);
    }
    store(field, first, last);
  }

 private:
  PERCH_INLINE void store(const FieldLanes<Space, T>& field, std::int64_t first, std::int64_t last) const {
    const double charge_unit = *output.charge_unit;
    const double factor = output.length_factor;
    PERCH_EACH
    for (int lane = 0; lane < Of::width; ++lane) {
      if (first + lane >= last) break;
      const std::int64_t row = output.user_rows[first + lane];
      output.potentials(row) = static_cast<T>(field.potential[lane] * factor * charge_unit);
      if constexpr (Gradient) {
        const T gradient[3] = {field.gradient.x[lane], field.gradient.y[lane], field.gradient.z[lane]};
        PERCH_UNROLL
        for (int axis = 0; axis < 3; ++axis)
          output.gradients(row, axis) = static_cast<T>(gradient[axis] * factor * charge_unit * factor);
      }
    }
  }
};

}  // namespace PERCH_ISA
}  // namespace perch::fmm::detail
