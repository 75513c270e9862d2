#pragma once

// The near field. A group is a few points of one leaf, and a thread holds a vector of them. On CUDA a group's threads
// exchange their vectors and divide the sources, so that each load serves the whole group.

#include <perch/fmm/detail/solver/pair_terms.hpp>

namespace perch::fmm::detail {

struct alignas(8) Group {
  int leaf;
  int first;
};

struct Groups {
  const Group* groups = nullptr;
  std::int64_t count = 0;
};

/// The runs of consecutive sources that each leaf sums directly.
template <class T>
struct PairRuns {
  ListRanges lists;  ///< Two entries for each run: its start and its end.
  ListImages<T> images;
};

inline namespace PERCH_ISA {

template <class Space, class T>
struct GroupShape {
  static constexpr int threads = is_cuda<Space> ? 4 : 1;
  static constexpr int width = threads * LanesOf<Space, T>::width;
};

/// The near field at a thread's vector of a group's targets.
template <class Space, class T, bool Gradient, PairForm Form>
class NearField {
 public:
  using Of = LanesOf<Space, T>;
  using Targets = PointLanes<Space, T>;
  static constexpr int kinds = sum_of_gradient + (Gradient ? 3 : 0);

  struct Sums {
    typename Of::Type of[kinds];
  };

  PERCH_INLINE NearField(const PairSources<T>& sources, const PairRuns<T>& runs, const Group& group, int last_target)
      : sources_(sources), runs_(runs), group_(group), last_target_(last_target) {}

  /// Calls `use(sums)` for each periodic image. All of a group's threads must call it, each with its own targets.
  template <class Use>
  PERCH_INLINE void sum(const Targets& at, const Use& use) const {
    Cursor runs{runs_.lists.starts[group_.leaf] / 2, runs_.lists.starts[group_.leaf + 1] / 2, {}};
    if constexpr (plain) {
      use(sum_image<false>(at, runs, {}));
    } else {
      while (runs.next < runs.end) {
        runs.image = runs_.images.at(2 * runs.next);
        const HalfShift<T> half = runs_.images.shift(runs.image);
        // A CPU can broadcast a source from memory only if it need not move it.
        if (is_host<Space> && runs.image == Image{}) {
          use(sum_image<false>(at, runs, half));
        } else {
          use(sum_image<true>(at - Targets::all(half.along), runs, half));
        }
      }
    }
  }

 private:
  static constexpr int threads = GroupShape<Space, T>::threads;
  static constexpr bool plain = Form == PairForm::plain;

  /// A place in a leaf's runs. Those of an image are consecutive.
  struct Cursor {
    int next;
    int end;
    Image image;
  };

  PERCH_INLINE bool has_run(const Cursor& runs) const {
    return runs.next < runs.end && (plain || runs_.images.at(2 * runs.next) == runs.image);
  }

  PERCH_INLINE Pack<int, 2> take_run(Cursor& runs) const { return load_pack<2>(runs_.lists.sources + 2 * runs.next++); }

  template <bool Shifted>
  PERCH_INLINE Sums sum_image(const Targets& at, Cursor& runs, const HalfShift<T>& half) const {
    if constexpr (threads > 1) {
      return sum_together(at, runs, half);
    } else {
      Sums sums{};
      while (has_run(runs)) {
        const Pack<int, 2> run = take_run(runs);
        int next = run[0];
        for (; next + 4 <= run[1]; next += 4) add(at, 0, load<4, Shifted>(next, next + 4, half), sums);
        for (; next < run[1]; ++next) add(at, 0, load<1, Shifted>(next, next + 1, half), sums);
      }
      return sums;
    }
  }

  /// Those from `last` on have no strength.
  template <int N, bool Shifted>
  PERCH_INLINE LoadedSources<T, N> load(int first, int last, const HalfShift<T>& half) const {
    LoadedSources<T, N> loaded;
    PERCH_UNROLL
    for (int i = 0; i < N; ++i) {
      const bool is_past = threads > 1 && first + i >= last;
      loaded.template set<Form>(i, sources_, is_past ? last - 1 : first + i, is_past);
      for (int axis = 0; axis < 3 && Shifted; ++axis) loaded.particles[i].at[axis] += half.along[axis];
    }
    return loaded;
  }

  /// `at` holds the targets of the thread at `distance` from this one.
  template <int N>
  PERCH_INLINE void add(const Targets& at, int distance, const LoadedSources<T, N>& loaded, Sums& sums) const {
    PairTerms<Space, T, N, Form> terms;
    PERCH_UNROLL
    for (int i = 0; i < N; ++i) terms.towards[i] = Targets::all(loaded.particles[i].at) - at;
    const bool is_within = terms.measure(sources_.softening);
    // Where the two cases join, a CPU would keep the terms in memory. A GPU would run both for a warp.
    if (is_host<Space> && !is_within) {
      terms.template invert<false>();
      return terms.template add_field<Gradient>(loaded, sums.of);
    }
    terms.template invert<false>();
    if (is_within) {
      const int first = group_.first + (SubWarp::of<Space>(threads).lane() ^ distance) * Of::width;
      terms.soften(sources_.softening, loaded, [&](int lane) { return min(first + lane, last_target_); });
    }
    terms.template add_field<Gradient>(loaded, sums.of);
  }

  PERCH_INLINE Sums sum_together(const Targets& own, Cursor& runs, const HalfShift<T>& half) const {
    const SubWarp warp = SubWarp::of<Space>(threads);
    const auto exchange = [&](const typename Of::Type& value, int distance) {
      return Of::from([&](int lane) { return warp.exchange(value[lane], distance); });
    };
    Targets at[threads] = {own};
    Sums sums[threads] = {};
    PERCH_UNROLL
    for (int i = 1; i < threads; ++i) at[i] = {exchange(own.x, i), exchange(own.y, i), exchange(own.z, i)};

    // One flat loop over all runs, so that the groups of a warp diverge only at its end. A lane takes `unroll`
    // consecutive sources at a time.
    constexpr int unroll = (Form == PairForm::dipoles ? 8 : 16) / sizeof(T);
    int last = 0;
    int padded_last = 0;
    PERCH_NO_UNROLL
    for (int next = warp.lane() * unroll;; next += threads * unroll) {
      while (next >= last && has_run(runs)) {
        const Pack<int, 2> run = take_run(runs);
        next += run[0] - padded_last;
        last = run[1];
        padded_last = last + ((run[0] - last) & (unroll - 1));
      }
      if (next >= last) break;
      const LoadedSources<T, unroll> loaded = load<unroll, !plain>(next, last, half);
      PERCH_UNROLL
      for (int i = 0; i < threads; ++i) add(at[i], i, loaded, sums[i]);
    }

    PERCH_UNROLL
    for (int kind = 0; kind < kinds; ++kind) {
      PERCH_UNROLL
      for (int i = 1; i < threads; ++i) sums[0].of[kind] = sums[0].of[kind] + exchange(sums[i].of[kind], i);
    }
    return sums[0];
  }

  const PairSources<T>& sources_;
  const PairRuns<T>& runs_;
  Group group_;
  int last_target_;  ///< Of the leaf.
};

}  // namespace PERCH_ISA
}  // namespace perch::fmm::detail
