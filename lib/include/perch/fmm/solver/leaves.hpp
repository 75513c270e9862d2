#pragma once

// The field at the targets: the near field, M2P and L2P in one kernel. A task is a group of one leaf's points. On a GPU
// each thread of a sub-warp takes all of them and some of the sources, so that one load serves many pairs.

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

template <class Space, class T>
struct GroupShape {
  static constexpr int vectors = is_cuda<Space> ? 4 : 1;  ///< And as many threads.
  static constexpr int width = vectors * LanesOf<Space, T>::width;
};

template <bool Gradient, int N, class Space, class T, class Use>
PERCH_INLINE void add_sources(FieldLanes<Space, T>& field, const PointLanes<Space, T>& at, const Particle<T>* sources,
                              const Use& use) {
  using Of = LanesOf<Space, T>;
  PointLanes<Space, T> towards[N];
  typename Of::Type inverse[N];
  PERCH_UNROLL
  for (int i = 0; i < N; ++i) {
    const Particle<T>& from = sources[i];
    towards[i] = {Of::all(from.at[0]) - at.x, Of::all(from.at[1]) - at.y, Of::all(from.at[2]) - at.z};
    inverse[i] = towards[i].dot(towards[i]);
  }
  invert_roots<Space, T>(inverse);
  PERCH_UNROLL
  for (int i = 0; i < N; ++i) {
    const auto potential = inverse[i] * sources[i].charge;
    field.potential = potential + field.potential;
    if constexpr (Gradient) field.gradient = towards[i] * (potential * (inverse[i] * inverse[i])) + field.gradient;
    use(inverse[i]);
  }
}

/// Adds the field of the sources from `first` up to `last`. One at distance 0 adds nothing. `use` gets each 1 / r.
template <bool Gradient, class Space, class T, class Use>
PERCH_INLINE void add_pairs(FieldLanes<Space, T>& field, const PointLanes<Space, T>& at, const Particle<T>* sources,
                            int first, int last, const Use& use) {
  const auto add = [&](auto count) {
    constexpr int in_step = decltype(count)::value;
    for (; first + in_step <= last; first += in_step) {
      if constexpr (is_host<Space>) {
        add_sources<Gradient, in_step>(field, at, sources + first, use);
      } else {
        Particle<T> loaded[in_step];
        PERCH_UNROLL
        for (int i = 0; i < in_step; ++i) loaded[i] = load_read_only(sources + first + i);
        add_sources<Gradient, in_step>(field, at, loaded, use);
      }
    }
  };
  add(std::integral_constant<int, (is_host<Space> ? 4 : 8)>());
  add(std::integral_constant<int, 1>());
}

template <class Space, class T, bool Gradient>
struct EvaluateLeaves {
  using Of = LanesOf<Space, T>;
  using Shape = GroupShape<Space, T>;
  using Field = FieldLanes<Space, T>;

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
    const SubWarp warp = SubWarp::of<Space>(Shape::vectors);
    const Group group = groups[warp.task(item)];
    const std::int64_t last = targets.last[group.leaf];
    const std::int64_t first = group.first + warp.lane() * Of::width;
    const auto at = PointLanes<Space, T>::load(targets.points().position, first, last);
    Field field{};
    // The list's multipole expansions, and then the leaf's own local one.
    const int end = expansions.starts[group.leaf + 1];
    for (int entry = expansions.starts[group.leaf]; entry <= end; ++entry) {
      const bool multipole = entry < end;
      const std::int64_t box = multipole ? expansions.sources[entry] : group.leaf;
      const T* row = (multipole ? multipoles : locals) + box * row_size;
      add_expansion<Gradient>(field, at, (multipole ? sources : targets).spheres(), box, multipole, row, order, steps);
    }
    if constexpr (Shape::vectors == 1) {
      for (int entry = pairs.starts[group.leaf]; entry < pairs.starts[group.leaf + 1]; entry += 2)
        add_pairs<Gradient>(field, at, sources.particles, pairs.sources[entry], pairs.sources[entry + 1], Ignore());
    } else {
      add_shared_pairs(field, warp, group);
    }
    store(field, first, last, item * Of::width);
  }

 private:
  struct Ignore {
    PERCH_INLINE void operator()(const typename Of::Type& /*inverse*/) const {}
  };

  /// Adds the near field to `own`, which is that at the lane's vector.
  PERCH_INLINE void add_shared_pairs(Field& own, const SubWarp& warp, const Group& group) const {
    PointLanes<Space, T> at[Shape::vectors];
    Field fields[Shape::vectors];
    PERCH_UNROLL
    for (int i = 0; i < Shape::vectors; ++i) {
      at[i] = PointLanes<Space, T>::load(targets.points().position, group.first + i * Of::width, targets.last[group.leaf]);
      fields[i] = i == warp.lane() ? own : Field{};
    }
    // One loop over all runs, so that a warp with groups of several leaves waits only at the end. A lane takes a few
    // neighbouring sources in each turn, and those past a run's end have no charge.
    constexpr int in_step = 16 / sizeof(T);
    int entry = pairs.starts[group.leaf];
    const int end = pairs.starts[group.leaf + 1];
    int next = warp.lane() * in_step;
    int last = 0;
    int padded_last = 0;
    PERCH_NO_UNROLL
    for (;; next += Shape::vectors * in_step) {
      for (; next >= last && entry < end; entry += 2) {
        const auto run = load_pack<2>(pairs.sources + entry);
        next += run[0] - padded_last;
        last = run[1];
        padded_last = last + ((run[0] - last) & (in_step - 1));
      }
      if (next >= last) break;
      Particle<T> loaded[in_step];
      PERCH_UNROLL
      for (int i = 0; i < in_step; ++i) {
        loaded[i] = load_read_only(sources.particles + min(next + i, last - 1));
        if (next + i >= last) loaded[i].charge = 0;
      }
      PERCH_UNROLL
      for (int i = 0; i < Shape::vectors; ++i) add_sources<Gradient, in_step>(fields[i], at[i], loaded, Ignore());
    }
    const auto sum = [&](const typename Of::Type& part) {
      return Of::from([&](int lane) { return warp.sum(part[lane]); });
    };
    PERCH_UNROLL
    for (int i = 0; i < Shape::vectors; ++i) {
      Field whole{sum(fields[i].potential), {}};
      const PointLanes<Space, T>& part = fields[i].gradient;
      if constexpr (Gradient) whole.gradient = {sum(part.x), sum(part.y), sum(part.z)};
      if (i == warp.lane()) own = whole;
    }
  }

  PERCH_INLINE void store(const Field& field, std::int64_t first, std::int64_t last, std::int64_t first_row) const {
    const double charge_unit = output.origins != nullptr ? *output.charge_unit : 1;
    const double factor = output.length_factor;
    PERCH_EACH
    for (int lane = 0; lane < Of::width; ++lane) {
      if (output.origins != nullptr && first + lane >= last) break;
      const std::int64_t row = output.origins != nullptr ? output.origins[first + lane] : first_row + lane;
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
