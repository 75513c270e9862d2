#pragma once

// The sums over all sources at a sample of the targets. In a periodic box they are the short-range part of an
// EwaldSplit.

#include <perch/fmm/detail/solver/sample.hpp>

namespace perch::fmm::detail {

/// An EwaldSplit::Screen and its box, in Real. The default is open space.
template <class Real>
struct ShortRange {
  Real sides[3] = {};
  Real inverse_periods[3] = {};  ///< A period is `copies` sides.
  int copies[3] = {1, 1, 1};
  Real inverse_cutoff = 0;
  Real cutoff_square = 0;
  int degree = 0;
  Real coefficients[EwaldSplit::max_degree + 1] = {};

  ShortRange() = default;

  ShortRange(const PeriodicBox::Sides& box, const EwaldSplit::Screen& screen)
      : inverse_cutoff(static_cast<Real>(1 / screen.cutoff)),
        cutoff_square(static_cast<Real>(screen.cutoff * screen.cutoff)),
        degree(screen.degree) {
    for (int axis = 0; axis < 3; ++axis) {
      sides[axis] = static_cast<Real>(box[axis]);
      copies[axis] = screen.copies[axis];
      inverse_periods[axis] = static_cast<Real>(1 / (box[axis] * copies[axis]));
    }
    for (int k = 0; k <= degree; ++k) coefficients[k] = static_cast<Real>(screen.coefficients[k]);
  }

  PERCH_INLINE int images() const { return copies[0] * copies[1] * copies[2]; }
};

inline namespace PERCH_ISA {

/// A task sums one part of the sources at `width` sampled targets, in Real. On CUDA a warp's lanes divide that part.
/// Its softened form is for open space only.
template <class Space, class T, class Real, bool Gradient, PairForm Form>
struct SumDirectly {
  using Of = LanesOf<Space, Real>;
  using Lanes = typename Of::Type;
  static constexpr int width = is_host<Space> ? Of::width : 4;
  static constexpr int vectors = width / Of::width;
  static constexpr int run = 128;  ///< A thread sums this many sources in Real, and such runs in double.

  PairSources<T> sources;
  std::int64_t source_count;
  const Particle<T>* targets;
  TargetSample sample;
  int parts;
  double* partial_sums;  ///< By target, then part, then DirectSum.
  ShortRange<Real> box;

  PERCH_INLINE static constexpr SubWarp warp() { return SubWarp::of<Space>(32); }

  PERCH_INLINE int tasks_per_part() const { return static_cast<int>(divide_up(sample.count, width)); }

  KOKKOS_FUNCTION void operator()(std::int64_t item) const {
    const auto task = static_cast<int>(warp().task(item));
    const std::int64_t part = task / tasks_per_part();
    Targets own{task % tasks_per_part() * width, {}, {}};
    PERCH_UNROLL
    for (int v = 0; v < vectors; ++v)
      own.at[v] = sampled_points<Space, Real>(targets, sample, own.first + v * Of::width);

    constexpr int unroll = (sizeof(Real) == 8 || Form == PairForm::dipoles) && !is_host<Space> ? 2 : 4;
    const auto begin = static_cast<int>(part * source_count / parts);
    const auto end = static_cast<int>((part + 1) * source_count / parts);
    for (int image = 0; image < (is_periodic() ? box.images() : 1); ++image) {
      own.image[0] = static_cast<Real>(image % box.copies[0]);
      const int row = image / box.copies[0], layer = row / box.copies[1];
      own.image[1] = static_cast<Real>(row % box.copies[1]);
      own.image[2] = static_cast<Real>(layer);
      for (int first = begin; first < end; first += run * warp().size()) {
        Lanes sums[vectors][direct_sum_kinds] = {};
        const int last = min(first + run * warp().size(), end);
        int next = first + warp().lane();
        PERCH_NO_UNROLL
        for (; next + (unroll - 1) * warp().size() < last; next += unroll * warp().size()) add<unroll>(own, next, sums);
        PERCH_NO_UNROLL
        for (; next < last; next += warp().size()) add<1>(own, next, sums);
        warp().template sum_each<width * direct_sum_kinds>(
            [&](int i) {
              return sums[i / direct_sum_kinds / Of::width][i % direct_sum_kinds][i / direct_sum_kinds % Of::width];
            },
            [&](int i, double sum) {
              const std::int64_t target = own.first + i / direct_sum_kinds;
              double& out = partial_sums[(target * parts + part) * direct_sum_kinds + i % direct_sum_kinds];
              out = sum + (first > begin || image > 0 ? out : 0);
            });
      }
    }
  }

 private:
  struct Targets {
    int first;
    PointLanes<Space, Real> at[vectors];
    Real image[3];  ///< The sources are displaced by this many sides, and then by whole periods.
  };

  PERCH_INLINE bool is_periodic() const {
    return Form == PairForm::periodic || (Form == PairForm::dipoles && box.degree > 0);
  }

  /// From the targets to the nearest such image of a source, along one axis. In float it may be rounded at the size of
  /// the box, which can only add to the measured error.
  PERCH_INLINE Lanes nearest(const Lanes& target, Real source, Real image, int axis) const {
    const auto copies = static_cast<Real>(box.copies[axis]);
    const Lanes apart = Of::all(source + image * box.sides[axis]) - target;
    const Lanes periods = nearest_integer<Of>(apart * box.inverse_periods[axis]);
    if constexpr (sizeof(Real) == 4) {
      return apart - periods * (copies * box.sides[axis]);
    } else {
      const Lanes half = (Of::all(image) - periods * copies) * (box.sides[axis] / 2);  // See HalfShift.
      return (Of::all(source) + half) - (target - half);
    }
  }

  PERCH_INLINE PointLanes<Space, Real> towards(const Targets& own, int v, const T* from) const {
    const PointLanes<Space, Real>& at = own.at[v];
    if (!is_periodic()) return at.all({from[0], from[1], from[2]}) - at;
    return {nearest(at.x, from[0], own.image[0], 0), nearest(at.y, from[1], own.image[1], 1),
            nearest(at.z, from[2], own.image[2], 2)};
  }

  template <int N>
  PERCH_INLINE void add(const Targets& own, int first, Lanes (&sums)[vectors][direct_sum_kinds]) const {
    LoadedSources<T, N> loaded;
    PERCH_UNROLL
    for (int i = 0; i < N; ++i) loaded.template set<Space, Form>(i, sources, first + i * warp().size());
    [[maybe_unused]] bool is_within = false;
    PERCH_UNROLL
    for (int v = 0; v < vectors; ++v) {
      PairTerms<Space, Real, N, Form> terms;
      PERCH_UNROLL
      for (int i = 0; i < N; ++i) terms.towards[i] = towards(own, v, loaded.at[i]);
      terms.measure();
      if constexpr (Form >= PairForm::softened) is_within |= any_below(terms.square, Real{sources.softening.square});
      // The magnitudes, in double, bound the solver's rounding. The squares stand for that of these sums.
      if constexpr (sizeof(Real) == 8) {
        terms.template invert<true>(sources.softening);
        terms.template add_sizes<Gradient>(loaded, sums[v]);
      }
      if (is_periodic() && !any_below(terms.square, box.cutoff_square)) continue;
      if constexpr (sizeof(Real) == 4) terms.template invert<true>(sources.softening);
      if (is_periodic()) terms.screen(box);
      if constexpr (sizeof(Real) == 4) terms.template add_sizes<Gradient>(loaded, sums[v]);
      terms.template add_field<Gradient>(loaded, sums[v]);
    }
    if constexpr (Form >= PairForm::softened) {
      PERCH_NO_UNROLL
      for (int i = 0; i < N && is_within; ++i) add_excess(own, first + i * warp().size(), sums);
    }
  }

  PERCH_INLINE void add_excess(const Targets& own, int source, Lanes (&sums)[vectors][direct_sum_kinds]) const {
    LoadedSources<T, 1> loaded;
    loaded.template set<Space, Form>(0, sources, source);
    PERCH_UNROLL
    for (int v = 0; v < vectors; ++v) {
      PairTerms<Space, Real, 1, Form> terms;
      terms.towards[0] = towards(own, v, loaded.at[0]);
      const auto target = [&](int lane) {
        return sample[min(own.first + v * Of::width + lane, sample.count - 1)].point;
      };
      if (!terms.set_excess(sources.softening, source, target)) continue;
      terms.template add_sizes<Gradient>(loaded, sums[v]);
      terms.template add_field<Gradient>(loaded, sums[v]);
    }
  }
};

/// The inputs of SumDirectly.
template <class T>
struct DirectJob {
  PairSources<T> sources;
  std::int64_t source_count;
  const Particle<T>* targets;
  TargetSample sample;
  int parts;
  bool gradient;
};

/// Returns the partial sums, which it keeps in `memory`.
template <class Real, class Space, class T>
double* sum_directly(const Space& space, const DirectJob<T>& job, GrowingArray<Space, double>& memory,
                     const ShortRange<Real>& box = {}) {
  constexpr int width = SumDirectly<Space, T, Real, false, PairForm::plain>::width;
  double* const sums = memory.reserve(space, round_up(job.sample.count, width) * job.parts * direct_sum_kinds);
  const PairForm form = job.sources.form(box.degree > 0);
  with_pair_form(
      form == PairForm::softened && box.degree > 0 ? PairForm::dipoles : form, job.gradient,
      [&](auto given, auto gradient) {
        // Rare cases take the most general kernel, which saves compiling theirs.
        constexpr PairForm asked = decltype(given)::value;
        constexpr PairForm known = asked == PairForm::plain || std::is_same_v<Real, T> ? asked : PairForm::dipoles;
        const SumDirectly<Space, T, Real, decltype(gradient)::value || known != PairForm::plain, known> sum{
            job.sources, job.source_count, job.targets, job.sample, job.parts, sums, box};
        run_step<void, PairBounds<known, Real>>("perch::fmm::Solver::direct", space,
                                                sum.warp().items(std::int64_t{job.parts} * sum.tasks_per_part()), sum);
      });
  return sums;
}

}  // namespace PERCH_ISA
}  // namespace perch::fmm::detail
