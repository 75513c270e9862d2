#pragma once

// The field at the targets: the near field, M2P and L2P in one kernel. A work item is a group, a vector of one leaf's
// points. Its threads on a GPU read the same source at once, which the L1 cache serves in one turn.

#include <perch/backend/inverse_root.hpp>
#include <perch/fmm/solver/tree.hpp>

namespace perch::detail {

struct alignas(8) Group {
  int leaf;
  int first;
};

template <class T>
struct MakeGroups {
  TreeView<T> tree;
  int width;
  int* starts;
  Group* groups = nullptr;
  struct Count {};
  struct Write {};

  KOKKOS_FUNCTION void operator()(Count /*step*/, std::int64_t box) const {
    const auto own = static_cast<int>(box);
    starts[box] = tree.is_leaf(own) ? static_cast<int>(divide_up(tree.count(own), width)) : 0;
  }

  KOKKOS_FUNCTION void operator()(Write /*step*/, std::int64_t box) const {
    for (int i = starts[box]; i < starts[box + 1]; ++i)
      groups[i] = {static_cast<int>(box), static_cast<int>(tree.first[box]) + (i - starts[box]) * width};
  }
};

/// Where the field goes. With `origins` that is the user's rows, in the user's units; without, a row for each lane.
template <class T>
struct FieldOutput {
  Strided<T> potentials = {};
  Strided<T> gradients = {};
  const int* origins = nullptr;
  const T* charge_unit = nullptr;
  double length_factor = 1;
};

inline namespace PERCH_ISA {

template <bool Gradient, int N, class Space, class T, class Use>
PERCH_INLINE void add_sources(FieldLanes<Space, T>& field, const PointLanes<Space, T>& at, const Particle<T>* sources,
                              const Use& use) {
  using Of = LanesOf<Space, T>;
  // A GPU loads a source in one access, and a CPU broadcasts each number straight from memory.
  const auto source = [&](int i) -> std::conditional_t<is_host<Space>, const Particle<T>&, Particle<T>> {
    if constexpr (is_host<Space>) {
      return sources[i];
    } else {
      return load_read_only(sources + i);
    }
  };
  PointLanes<Space, T> towards[N];
  typename Of::Type inverse[N];
  PERCH_UNROLL
  for (int i = 0; i < N; ++i) {
    const Particle<T>& from = source(i);
    towards[i] = {Of::all(from.at[0]) - at.x, Of::all(from.at[1]) - at.y, Of::all(from.at[2]) - at.z};
    inverse[i] = towards[i].dot(towards[i]);
  }
  invert_roots<Space, T>(inverse);
  PERCH_UNROLL
  for (int i = 0; i < N; ++i) {
    const auto potential = inverse[i] * source(i).charge;
    field.potential = potential + field.potential;
    if constexpr (Gradient) field.gradient = towards[i] * (potential * (inverse[i] * inverse[i])) + field.gradient;
    use(inverse[i]);
  }
}

/// Adds the field of the sources from `first` up to `last`. One at distance 0 adds nothing. `use` gets each 1 / r.
template <bool Gradient, class Space, class T, class Use>
PERCH_INLINE void add_pairs(FieldLanes<Space, T>& field, const PointLanes<Space, T>& at, const Particle<T>* sources,
                            int first, int last, const Use& use) {
  constexpr int in_step = 4;
  for (; first + in_step <= last; first += in_step) add_sources<Gradient, in_step>(field, at, sources + first, use);
  PERCH_NO_UNROLL
  for (; first < last; ++first) add_sources<Gradient, 1>(field, at, sources + first, use);
}

template <class Space, class T, bool Gradient>
struct EvaluateLeaves {
  static constexpr int width = LanesOf<Space, T>::width;
  const Group* groups;
  TreeView<T> targets;
  TreeView<T> sources;
  ListRanges pairs;
  ListRanges expansions;
  const T* multipoles;
  const T* locals;
  int order;
  FieldOutput<T> output;

  template <class Steps>
  KOKKOS_FUNCTION void operator()(std::int64_t item, const Steps& steps) const {
    const Group group = groups[item];
    const std::int64_t last = targets.last[group.leaf];
    const auto at = PointLanes<Space, T>::load(targets.points().position, group.first, last);
    FieldLanes<Space, T> field{};
    for (int entry = pairs.starts[group.leaf]; entry < pairs.starts[group.leaf + 1]; entry += 2)
      add_pairs<Gradient>(field, at, sources.particles, pairs.sources[entry], pairs.sources[entry + 1],
                          [](const auto& /*inverse*/) {});

    // The list's multipole expansions, and then the leaf's own local one.
    for (int entry = expansions.starts[group.leaf], end = expansions.starts[group.leaf + 1]; entry <= end; ++entry) {
      const bool multipole = entry < end;
      const std::int64_t box = multipole ? expansions.sources[entry] : group.leaf;
      const T* row = (multipole ? multipoles : locals) + box * (order + 1) * (order + 1);
      add_expansion<Gradient>(field, at, (multipole ? sources : targets).spheres(), box, multipole, row, order, steps);
    }

    const double charge_unit = output.origins != nullptr ? *output.charge_unit : 1;
    const double factor = output.length_factor;
    PERCH_EACH
    for (int lane = 0; lane < width; ++lane) {
      if (output.origins != nullptr && group.first + lane >= last) break;
      const std::int64_t row = output.origins != nullptr ? output.origins[group.first + lane] : item * width + lane;
      output.potentials(row) = static_cast<T>(field.potential[lane] * factor * charge_unit);
      if constexpr (Gradient) {
        output.gradients(row, 0) = static_cast<T>(field.gradient.x[lane] * factor * charge_unit * factor);
        output.gradients(row, 1) = static_cast<T>(field.gradient.y[lane] * factor * charge_unit * factor);
        output.gradients(row, 2) = static_cast<T>(field.gradient.z[lane] * factor * charge_unit * factor);
      }
    }
  }
};

}  // namespace PERCH_ISA
}  // namespace perch::detail
