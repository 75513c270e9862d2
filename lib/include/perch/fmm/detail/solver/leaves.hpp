#pragma once

// The field at the targets: the near field, M2P and L2P in one kernel. A work item is a vector of one leaf's points.

#include <perch/fmm/detail/solver/far_images.hpp>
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

template <class Space, class T, bool Gradient, PairForm Form>
struct EvaluateLeaves {
  using Of = LanesOf<Space, T>;
  using Shape = GroupShape<Space, T>;

  const Group* groups;
  TreeView<T> targets;
  Spheres<T> source_boxes;
  PairSources<T> sources;
  PairRuns<T> pairs;
  ListRanges expansions;
  PeriodicTerms periodic;
  const T* multipoles;
  const T* locals;
  int order;
  int row_size;
  FieldOutput output;

  template <class Steps>
  KOKKOS_FUNCTION void operator()(std::int64_t item, const Steps& steps) const {
    const SubWarp warp = SubWarp::of<Space>(Shape::threads);
    const Group group = groups[warp.task(item)];
    const std::int64_t last = targets.last[group.leaf];
    const std::int64_t first = group.first + warp.lane() * Of::width;
    const auto at = PointLanes<Space, T>::load(targets.points().position, first, last);
    // The images of a net charge add up to many times the potential, so it is summed in double.
    FieldLanes<Space, T> field{};
    double potentials[Of::width] = {};
    const auto carry = [&] {
      PERCH_EACH
      for (int lane = 0; lane < Of::width; ++lane) potentials[lane] += field.potential[lane];
      field.potential = typename Of::Type{};
    };
    // The near field comes first: added after the larger far field, each term would be rounded at that size.
    NearField<Space, T, Gradient, Form>(sources, pairs, targets, group).sum(at, [&](const auto& sums) {
      field.potential = sums.of[sum_of_potential];
      if constexpr (Form != PairForm::plain) carry();
      if constexpr (Gradient) {
        const auto* along = sums.of + sum_of_gradient;
        field.gradient = field.gradient + PointLanes<Space, T>{along[0], along[1], along[2]};
      }
    });
    // M2P for each entry, and then L2P, in one loop so that add_expansion is inlined once.
    const int end = expansions.starts[group.leaf + 1];
    for (int entry = expansions.starts[group.leaf]; entry <= end; ++entry) {
      const bool multipole = entry < end;
      const std::int64_t box = multipole ? expansions.sources[entry] : group.leaf;
      const T* row = (multipole ? multipoles : locals) + box * row_size;
      const Spheres<T> boxes = multipole ? source_boxes : targets.spheres();
      const HalfShift<T> half = Form != PairForm::plain && multipole ? pairs.images.shift(entry) : HalfShift<T>{};
      add_expansion<Gradient>(field, at.from(boxes, box, half), boxes.unit(box), multipole, row, order, steps);
      if constexpr (Form != PairForm::plain) carry();
    }
    if constexpr (Form == PairForm::plain) carry();
    store(potentials, field.gradient, at, group.leaf, first, last);
  }

 private:
  PERCH_INLINE void store(const double* potentials, const PointLanes<Space, T>& gradient,
                          const PointLanes<Space, T>& at, int leaf, std::int64_t first, std::int64_t last) const {
    const bool is_periodic = Form != PairForm::plain && periodic.quadratic != nullptr;
    double constant = is_periodic ? periodic.constants[0] : 0;
    for (int box = leaf; is_periodic && box > 0; box = targets.parent[box]) constant += periodic.constants[box];
    PERCH_EACH
    for (int lane = 0; lane < Of::width; ++lane) {
      if (first + lane >= last) break;
      double values[4] = {potentials[lane] + constant, gradient.x[lane], gradient.y[lane], gradient.z[lane]};
      if (is_periodic) periodic.quadratic->add(periodic.quadratic_factor, {at.x[lane], at.y[lane], at.z[lane]}, values);
      output.template store<Gradient>(output.user_rows[first + lane], values);
    }
  }
};

}  // namespace PERCH_ISA
}  // namespace perch::fmm::detail
