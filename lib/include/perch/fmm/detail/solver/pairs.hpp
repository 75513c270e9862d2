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

/// Finds whether any of some pairs may need PairTerms::set_excess. A GPU looks for a slope that is at its limit, or 0:
/// given the distances, nvcc would compute them all first, and run out of registers.
template <class Space, class T>
class WithinSource {
 public:
  PERCH_INLINE WithinSource(const Softening<T>& softening, bool may_skip_zeros)
      : softening_(softening), offset_(may_skip_zeros ? 0 : ~0U) {}

  template <int N, PairForm Form>
  PERCH_INLINE void add(const PairTerms<Space, T, N, Form>& terms) {
    if constexpr (is_host<Space>) {
      greatest_ |= any_below(terms.square, softening_.square) ? 1 : 0;
    } else {
      constexpr int width = LanesOf<Space, T>::width;
      PERCH_UNROLL
      for (int i = 0; i < N * width; ++i)
        greatest_ = max(high_word(terms.slope[i / width][i % width]) + offset_, greatest_);
    }
  }

  PERCH_INLINE bool found() const {
    if (is_host<Space>) return greatest_ != 0;
    const T unit = softening_.inverse_radius;
    return greatest_ >= high_word(unit * unit * unit) - 2 && softening_.square > 0;
  }

 private:
  const Softening<T>& softening_;
  std::uint32_t offset_;  ///< -1 makes a slope of 0 the greatest.
  std::uint32_t greatest_ = 0;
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

  PERCH_INLINE NearField(const PairSources<T>& sources, const PairRuns<T>& runs, const TreeView<T>& targets,
                         const Group& group)
      : sources_(sources), runs_(runs), targets_(targets), group_(group) {}

  /// Calls `use(sums)` for each periodic image. All of a group's threads must call it, each with its own targets.
  template <class Use>
  PERCH_INLINE void sum(const Targets& at, const Use& use) const {
    const int first_run = runs_.lists.starts[group_.leaf] / 2;
    const int last_run = runs_.lists.starts[group_.leaf + 1] / 2;
    if constexpr (Form == PairForm::plain) {
      use(sum_runs<false>(at, {first_run, last_run, {}}));
    } else {
      Runs runs{first_run, first_run, {}};
      if constexpr (Form >= PairForm::softened && threads > 1) find_own_sources(at, runs);
      for (; runs.first < last_run; runs.first = runs.last) {
        // The runs of an image are consecutive.
        const Image image = runs_.images.at(2 * runs.first);
        runs.last = image == runs_.images.at(2 * last_run - 2) ? last_run : runs.first + 1;
        while (runs.last < last_run && runs_.images.at(2 * runs.last) == image) ++runs.last;
        runs.half = runs_.images.shift(image);
        const bool is_shifted = Form == PairForm::dipoles || !(image == Image{});
        use(is_shifted ? sum_runs<true>(at - Targets::all(runs.half.along), runs) : sum_runs<false>(at, runs));
      }
    }
  }

 private:
  using Lanes = typename Of::Type;
  static constexpr int threads = GroupShape<Space, T>::threads;

  /// Those of one image.
  struct Runs {
    int first;
    int last;
    HalfShift<T> half;

    /// A load of sources that starts in this range has no distance of 0 but a target's to itself.
    int own_first = 0;
    unsigned own_count = 0;
  };

  PERCH_INLINE Pack<int, 2> run_at(int index) const { return load_pack<2>(runs_.lists.sources + 2 * index); }

  /// In one tree, each target meets itself among its group's points. Taking set_excess for that would double a warp's
  /// time, since it waits for each of its threads.
  PERCH_INLINE void find_own_sources(const Targets& at, Runs& runs) const {
    if (sources_.softening.square == 0 || sources_.particles != targets_.particles) return;
    constexpr int longest_load = 4;
    const int first = max(0, group_.first - (longest_load - 1));
    const int last = group_.first + GroupShape<Space, T>::width;
    int met = 0;
    for (int i = first; i < min<std::int64_t>(last + longest_load - 1, targets_.last[0]); ++i) {
      const Targets towards = Targets::all(load_read_only(sources_.particles + i).at) - at;
      const Lanes square = towards.dot(towards);
      PERCH_EACH
      for (int lane = 0; lane < Of::width; ++lane) met += square[lane] < FLT_MIN ? 1 : 0;
    }
    runs.own_first = first;
    runs.own_count = SubWarp::of<Space>(threads).sum(met) == threads * Of::width ? last - first : 0;
  }

  template <bool Shifted>
  PERCH_INLINE Sums sum_runs(const Targets& own, const Runs& runs) const {
    if constexpr (threads > 1) {
      return sum_together<Shifted>(own, runs);
    } else {
      const Targets at[1] = {own};
      Sums sums[1] = {};
      for (int i = runs.first; i < runs.last; ++i) {
        const Pack<int, 2> run = run_at(i);
        int next = run[0];
        for (; next + 4 <= run[1]; next += 4) add<4, Shifted>(at, next, next + 4, runs, sums);
        for (; next < run[1]; ++next) add<1, Shifted>(at, next, next + 1, runs, sums);
      }
      return sums[0];
    }
  }

  /// Those from `last` on have no strength.
  template <int N, bool Shifted>
  PERCH_INLINE LoadedSources<T, N> load(int first, int last, const HalfShift<T>& half) const {
    LoadedSources<T, N> loaded;
    PERCH_UNROLL
    for (int i = 0; i < N; ++i) {
      const bool is_past = threads > 1 && first + i >= last;
      loaded.template set<Space, Form>(i, sources_, is_past ? last - 1 : first + i, is_past);
      for (int axis = 0; axis < 3 && Shifted; ++axis) loaded.at[i][axis] += half.along[axis];
    }
    return loaded;
  }

  /// Adds N sources from `first` on. at[i] holds the targets of the thread whose lane differs from this one's by i.
  template <int N, bool Shifted>
  PERCH_INLINE void add(const Targets (&at)[threads], int first, int last, const Runs& runs,
                        Sums (&sums)[threads]) const {
    const Softening<T>& softening = sources_.softening;
    const LoadedSources<T, N> loaded = load<N, Shifted>(first, last, runs.half);
    WithinSource<Space, T> within(softening, static_cast<unsigned>(first - runs.own_first) < runs.own_count);
    PERCH_UNROLL
    for (int i = 0; i < threads; ++i) {
      PairTerms<Space, T, N, Form> terms;
      PERCH_UNROLL
      for (int j = 0; j < N; ++j) terms.towards[j] = Targets::all(loaded.at[j]) - at[i];
      terms.measure();
      terms.template invert<false>(softening);
      terms.template add_field<Gradient>(loaded, sums[i].of);
      if constexpr (Form >= PairForm::softened) within.add(terms);
    }
    if constexpr (Form >= PairForm::softened) {
      if (!within.found()) return;
      PERCH_NO_UNROLL
      for (int source = first; source < min(first + N, last); ++source) add_excess<Shifted>(at, source, runs, sums);
    }
  }

  template <bool Shifted>
  PERCH_INLINE void add_excess(const Targets (&at)[threads], int source, const Runs& runs,
                               Sums (&sums)[threads]) const {
    const LoadedSources<T, 1> loaded = load<1, Shifted>(source, source + 1, runs.half);
    PERCH_UNROLL
    for (int i = 0; i < threads; ++i) {
      PairTerms<Space, T, 1, Form> terms;
      terms.towards[0] = Targets::all(loaded.at[0]) - at[i];
      const auto target = [&](int lane) {
        const int first = group_.first + (SubWarp::of<Space>(threads).lane() ^ i) * Of::width;
        return min<std::int64_t>(first + lane, targets_.last[group_.leaf] - 1);
      };
      if (terms.set_excess(sources_.softening, source, target)) terms.template add_field<Gradient>(loaded, sums[i].of);
    }
  }

  template <bool Shifted>
  PERCH_INLINE Sums sum_together(const Targets& own, const Runs& runs) const {
    const SubWarp warp = SubWarp::of<Space>(threads);
    const auto exchange = [&](const Lanes& value, int distance) {
      return Of::from([&](int lane) { return warp.exchange(value[lane], distance); });
    };
    Targets at[threads] = {own};
    Sums sums[threads] = {};
    PERCH_UNROLL
    for (int i = 1; i < threads; ++i) at[i] = {exchange(own.x, i), exchange(own.y, i), exchange(own.z, i)};

    // One flat loop over all runs, so that the groups of a warp diverge only at its end. A lane takes `unroll`
    // consecutive sources at a time, as many as it has registers to load at once.
    constexpr int unroll = Form == PairForm::softened ? 2 : (Form == PairForm::dipoles ? 8 : 16) / sizeof(T);
    int run_index = runs.first;
    int last = 0;
    int padded_last = 0;
    PERCH_NO_UNROLL
    for (int next = warp.lane() * unroll;; next += threads * unroll) {
      for (; next >= last && run_index < runs.last; ++run_index) {
        const Pack<int, 2> run = run_at(run_index);
        next += run[0] - padded_last;
        last = run[1];
        padded_last = last + ((run[0] - last) & (unroll - 1));
      }
      if (next >= last) break;
      add<unroll, Shifted>(at, next, last, runs, sums);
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
  const TreeView<T>& targets_;
  Group group_;
};

}  // namespace PERCH_ISA
}  // namespace perch::fmm::detail
