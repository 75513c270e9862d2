#pragma once

// Direct sums. A group is a few points of one leaf, and a thread holds a vector of them. On CUDA a group's threads
// exchange their vectors and divide the sources, so that each load serves the whole group.

#include <perch/fmm/detail/solver/tree.hpp>

namespace perch::fmm::detail {

struct alignas(8) Group {
  int leaf;
  int first;
};

struct Groups {
  const Group* groups = nullptr;
  std::int64_t count = 0;
};

/// Indices of the sums over sources at one target: the potential; its gradient; the squares of q / r and of q / r^2;
/// and the magnitudes of those two.
enum DirectSum : int {
  sum_of_potential,
  sum_of_gradient,
  sum_of_squares = 4,
  sum_of_magnitudes = 6,
  direct_sum_kinds = 8
};

inline namespace PERCH_ISA {

template <class Space, class T>
struct GroupShape {
  static constexpr int threads = is_cuda<Space> ? 4 : 1;
  static constexpr int width = threads * LanesOf<Space, T>::width;
};

/// Adds N sources to the DirectSums of a vector of targets. A source at distance 0 adds nothing. A `Reference` for the
/// solver's check also sums the squares, and in double the magnitudes.
template <int N, bool Gradient, bool Reference, class Space, class Real, class T>
PERCH_INLINE void add_pairs(const PointLanes<Space, Real>& at, const Particle<T>* sources,
                            typename LanesOf<Space, Real>::Type* sums) {
  using Of = LanesOf<Space, Real>;
  using Lanes = typename Of::Type;
  constexpr bool magnitudes = Reference && sizeof(Real) == 8;
  PointLanes<Space, Real> towards[N];
  Lanes inverse[N];
  PERCH_UNROLL
  for (int i = 0; i < N; ++i) {
    const Particle<T>& from = sources[i];
    towards[i] = {Of::all(from.at[0]) - at.x, Of::all(from.at[1]) - at.y, Of::all(from.at[2]) - at.z};
    inverse[i] = towards[i].dot(towards[i]);
  }
  invert_roots<Space, Real, Reference>(inverse);
  const auto add = [&](int kind, const Lanes& term) { sums[kind] = term + sums[kind]; };
  PERCH_UNROLL
  for (int i = 0; i < N; ++i) {
    const Real charge = sources[i].charge;
    const Lanes potential = inverse[i] * charge;
    add(sum_of_potential, potential);
    if constexpr (Reference) add(sum_of_squares, potential * potential);
    if constexpr (magnitudes) add(sum_of_magnitudes, inverse[i] * abs(charge));
    if constexpr (Gradient) {
      const Lanes inverse_square = inverse[i] * inverse[i];
      const Lanes q_over_r3 = potential * inverse_square;
      add(sum_of_gradient, towards[i].x * q_over_r3);
      add(sum_of_gradient + 1, towards[i].y * q_over_r3);
      add(sum_of_gradient + 2, towards[i].z * q_over_r3);
      if constexpr (Reference) add(sum_of_squares + 1, potential * q_over_r3);
      if constexpr (magnitudes) add(sum_of_magnitudes + 1, inverse_square * abs(charge));
    }
  }
}

/// The near field at a vector of targets.
template <class Space, class T, bool Gradient>
struct PairSums {
  using Of = LanesOf<Space, T>;
  using Targets = PointLanes<Space, T>;
  static constexpr int kinds = sum_of_gradient + (Gradient ? 3 : 0);
  typename Of::Type of[kinds];

  /// Adds runs of consecutive sources. `run_at(i)` gives a run's start and end. All of a group's threads must call it.
  template <class RunAt>
  PERCH_INLINE void add(const Targets& at, const Particle<T>* sources, int first_run, int last_run,
                        const RunAt& run_at) {
    if constexpr (threads > 1) {
      add_together(at, sources, first_run, last_run, run_at);
    } else {
      constexpr int unroll = 4;
      for (int i = first_run; i < last_run; ++i) {
        const Pack<int, 2> run = run_at(i);
        int next = run[0];
        for (; next + unroll <= run[1]; next += unroll) add_pairs<unroll, Gradient, false>(at, sources + next, of);
        for (; next < run[1]; ++next) add_pairs<1, Gradient, false>(at, sources + next, of);
      }
    }
  }

 private:
  static constexpr int threads = GroupShape<Space, T>::threads;

  template <class RunAt>
  PERCH_INLINE void add_together(const Targets& own, const Particle<T>* sources, int run_index, int last_run,
                                 const RunAt& run_at) {
    const SubWarp warp = SubWarp::of<Space>(threads);
    const auto exchange = [&](const typename Of::Type& value, int distance) {
      return Of::from([&](int lane) { return warp.exchange(value[lane], distance); });
    };
    Targets at[threads] = {own};
    PairSums sums[threads] = {*this};
    PERCH_UNROLL
    for (int i = 1; i < threads; ++i) at[i] = {exchange(own.x, i), exchange(own.y, i), exchange(own.z, i)};

    // One flat loop over all runs, so that the groups of a warp diverge only at its end. A lane takes `unroll`
    // consecutive sources at a time, and those past the end of a run get a charge of 0.
    constexpr int unroll = 16 / sizeof(T);
    int last = 0;
    int padded_last = 0;
    PERCH_NO_UNROLL
    for (int next = warp.lane() * unroll;; next += threads * unroll) {
      for (; next >= last && run_index < last_run; ++run_index) {
        const Pack<int, 2> run = run_at(run_index);
        next += run[0] - padded_last;
        last = run[1];
        padded_last = last + ((run[0] - last) & (unroll - 1));
      }
      if (next >= last) break;
      Particle<T> loaded[unroll];
      PERCH_UNROLL
      for (int i = 0; i < unroll; ++i) {
        loaded[i] = load_read_only(sources + min(next + i, last - 1));
        if (next + i >= last) loaded[i].charge = 0;
      }
      PERCH_UNROLL
      for (int i = 0; i < threads; ++i) add_pairs<unroll, Gradient, false>(at[i], loaded, sums[i].of);
    }

    PERCH_UNROLL
    for (int kind = 0; kind < kinds; ++kind) {
      of[kind] = sums[0].of[kind];
      PERCH_UNROLL
      for (int i = 1; i < threads; ++i) of[kind] = of[kind] + exchange(sums[i].of[kind], i);
    }
  }
};

}  // namespace PERCH_ISA
}  // namespace perch::fmm::detail
