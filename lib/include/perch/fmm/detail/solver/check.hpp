#pragma once

// Measures the error of an evaluation against direct sums at a sample of the targets. An a priori bound would not do:
// at one order, the error differs between inputs by a factor of a million.

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include <perch/fmm/detail/solver/sample.hpp>

namespace perch::fmm::detail {

template <class T>
struct SumFieldSquares {
  using value_type = double[];
  ComputedField<T> field;
  int value_count = 2;

  KOKKOS_FUNCTION void operator()(std::int64_t row, value_type sums) const {
    const Pack<double, 2> squares = field.squares(row);
    sums[0] += squares[0];
    sums[1] += squares[1];
  }
};

/// A warp adds up the partial sums at one sampled target, and writes that target's share of the squared ErrorNorms.
template <class T>
struct CompareSample {
  SubWarp warp;
  ComputedField<T> field;
  const double* field_squares;
  TargetSample sample;
  const double* partial_sums;
  int parts;
  ErrorNorms* shares;      ///< Two for each target: for the potentials, and for the gradients.
  double reference_noise;  ///< The rounding error of a direct sum, over the root of the sum of its terms' squares.
  double least_normal = std::numeric_limits<T>::min();
  double term_error = term_rounding(sizeof(T) == 8);

  KOKKOS_FUNCTION void operator()(std::int64_t item) const {
    const std::int64_t i = warp.task(item);
    double exact[direct_sum_kinds] = {};
    for (int part = warp.lane(); part < parts; part += warp.size()) {
      for (int kind = 0; kind < direct_sum_kinds; ++kind)
        exact[kind] += partial_sums[(i * parts + part) * direct_sum_kinds + kind];
    }
    for (double& sum : exact) sum = warp.sum(sum);
    if (warp.lane() > 0) return;

    const SampledTarget target = sample.targets[i];
    PERCH_UNROLL
    for (int kind = 0; kind < 2; ++kind) {
      // The near field and the reference may round alike, and their difference would then hide that error.
      double error = reference_noise * reference_noise * exact[sum_of_squares + kind];
      // The exact field's squared norm is the computed one's over all targets, plus this correction from the sample.
      double correction = 0;
      for (int column = kind; column < (kind == 0 ? 1 : 4) && column < field.columns(); ++column) {
        const double value = field(field.output.user_rows[target.point], column);
        error += (exact[column] - value) * (exact[column] - value);
        correction += (exact[column] - value) * (exact[column] + value);
      }
      const double rounding = term_error * exact[sum_of_magnitudes + kind] + field.converted(least_normal, kind);
      shares[2 * i + kind] = {target.weight * error, target.weight * correction + field_squares[kind] / sample.count,
                              target.weight * rounding * rounding};
    }
  }
};

inline namespace PERCH_ISA {

/// A task sums one part of the sources at `width` sampled targets, in Real. On CUDA a warp's lanes divide that part.
template <class Space, class T, class Real, bool Gradient>
struct SumDirectly {
  using Of = LanesOf<Space, Real>;
  using Lanes = typename Of::Type;
  static constexpr int width = is_host<Space> ? Of::width : 4;
  static constexpr int vectors = width / Of::width;
  static constexpr int run = 128;  ///< A thread sums this many sources in Real, and such runs in double.

  const Particle<T>* sources;
  std::int64_t source_count;
  const Particle<T>* targets;
  TargetSample sample;
  int parts;
  double* partial_sums;  ///< By target, then part, then DirectSum.

  PERCH_INLINE static constexpr SubWarp warp() { return SubWarp::of<Space>(32); }

  PERCH_INLINE int tasks_per_part() const { return static_cast<int>(divide_up(sample.count, width)); }

  KOKKOS_FUNCTION void operator()(std::int64_t item) const {
    const auto task = static_cast<int>(warp().task(item));
    const std::int64_t part = task / tasks_per_part();
    const int first_target = task % tasks_per_part() * width;
    PointLanes<Space, Real> at[vectors];
    PERCH_UNROLL
    for (int v = 0; v < vectors; ++v) {
      const auto along = [&](int axis) {
        return Of::from([&](int lane) {
          const int target = min(first_target + v * Of::width + lane, sample.count - 1);
          return Real{targets[sample.targets[target].point].at[axis]};
        });
      };
      at[v] = {along(0), along(1), along(2)};
    }

    constexpr int unroll = sizeof(Real) == 8 && !is_host<Space> ? 2 : 4;
    const auto begin = static_cast<int>(part * source_count / parts);
    const auto end = static_cast<int>((part + 1) * source_count / parts);
    for (int first = begin; first < end; first += run * warp().size()) {
      Lanes sums[vectors][direct_sum_kinds] = {};
      const int last = min(first + run * warp().size(), end);
      int next = first + warp().lane();
      PERCH_NO_UNROLL
      for (; next + (unroll - 1) * warp().size() < last; next += unroll * warp().size()) add<unroll>(at, next, sums);
      PERCH_NO_UNROLL
      for (; next < last; next += warp().size()) add<1>(at, next, sums);
      warp().template sum_each<width * direct_sum_kinds>(
          [&](int i) {
            return sums[i / direct_sum_kinds / Of::width][i % direct_sum_kinds][i / direct_sum_kinds % Of::width];
          },
          [&](int i, double sum) {
            const std::int64_t target = first_target + i / direct_sum_kinds;
            double& out = partial_sums[(target * parts + part) * direct_sum_kinds + i % direct_sum_kinds];
            out = sum + (first > begin ? out : 0);
          });
    }
  }

 private:
  template <int N>
  PERCH_INLINE void add(const PointLanes<Space, Real> (&at)[vectors], int first,
                        Lanes (&sums)[vectors][direct_sum_kinds]) const {
    Particle<T> from[N];
    PERCH_UNROLL
    for (int i = 0; i < N; ++i) from[i] = load_read_only(sources + first + i * warp().size());
    PERCH_UNROLL
    for (int v = 0; v < vectors; ++v) add_pairs<N, Gradient, true>(at[v], from, sums[v]);
  }
};

template <class Space, class T>
class FieldCheck {
 public:
  /// Measures the errors of the field in `output`, and returns whether the search accepts them. Fences.
  bool passes(const Space& space, const Evaluation<Space, T>& evaluation, const TreeExpansions<T>& expansions,
              const FieldOutput<T>& output, OrderSearch& search) {
    using Sums = Kokkos::View<double*, typename Space::memory_space, Kokkos::MemoryTraits<Kokkos::Unmanaged>>;
    Kokkos::parallel_reduce(label, Range<Space>(space, 0, evaluation.targets.points()), SumFieldSquares<T>{{output}},
                            Sums(field_squares_.reserve(space, 2), 2));
    const TargetSample sample = sampler_.draw(space, evaluation, expansions, {output}, field_squares_.data());
    FieldErrors errors = measure<T>(space, evaluation, sample, output);
    // Float sums are enough to accept a field. Telling truncation from rounding takes the double ones.
    if (sizeof(T) == 4 && !search.meets_tolerance(errors)) errors = measure<double>(space, evaluation, sample, output);
    return search.accepts(errors);
  }

 private:
  static constexpr const char* label = "perch::fmm::Solver::check";

  template <class Real>
  FieldErrors measure(const Space& space, const Evaluation<Space, T>& evaluation, const TargetSample& sample,
                      const FieldOutput<T>& output) {
    const std::int64_t count = evaluation.sources.points();
    using Shape = SumDirectly<Space, T, Real, false>;
    // A GPU gets many short tasks, so that its last, partly filled wave is short too.
    const std::int64_t wanted =
        is_host<Space> ? 8 : std::min<std::int64_t>(divide_up(count, (is_cuda<Space> ? 32 : 1) * Shape::run), 1024);
    const auto parts = static_cast<int>(std::min(wanted, count));
    double* const sums = partial_sums_.reserve(space, round_up(sample.count, Shape::width) * parts * direct_sum_kinds);
    const Particle<T>* sources = evaluation.sources.view().particles;
    const Particle<T>* targets = evaluation.targets.view().particles;
    const SubWarp warp = Shape::warp();
    const auto launch = [&](auto gradient) {
      const SumDirectly<Space, T, Real, decltype(gradient)::value> sum{sources, count, targets, sample, parts, sums};
      Kokkos::parallel_for(label, Range<Space>(space, 0, warp.items(parts * sum.tasks_per_part())), sum);
    };
    output.gradients.data != nullptr ? launch(std::true_type()) : launch(std::false_type());
    ErrorNorms* const on_device = shares_.reserve(space, 2 * sample.count);
    const double noise = 16.0 * std::numeric_limits<Real>::epsilon();
    Kokkos::parallel_for(
        label, Range<Space>(space, 0, warp.items(sample.count)),
        CompareSample<T>{warp, {output}, field_squares_.data(), sample, sums, parts, on_device, noise});

    const std::vector<ErrorNorms> shares = shares_.read(space, 2 * sample.count);
    FieldErrors norms;
    for (std::size_t i = 0; i < shares.size(); ++i) {
      ErrorNorms& sum = norms[i % 2];
      sum = {sum.error + shares[i].error, sum.field + shares[i].field, sum.rounding + shares[i].rounding};
    }
    for (ErrorNorms& sum : norms)
      sum = {std::sqrt(sum.error), std::sqrt(std::max(sum.field, 0.0)), std::sqrt(sum.rounding)};
    return norms;
  }

  TargetSampler<Space, T> sampler_;
  GrowingArray<Space, double> field_squares_{"check"}, partial_sums_{"check"};
  GrowingArray<Space, ErrorNorms> shares_{"check"};
};

}  // namespace PERCH_ISA
}  // namespace perch::fmm::detail
