#pragma once

// The solver measures the error of the field that it has just computed, against direct sums at a sample of the targets.
// No formula would do, as the error at one order differs between inputs by a factor of a million.

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include <perch/fmm/detail/solver/sample.hpp>

namespace perch::fmm::detail {

/// The sums over the sources at one target. Those of the terms' magnitudes and squares come in pairs: of q / r, and of
/// q / r^2.
enum DirectSum : int { sum_of_field, sum_of_magnitudes = 4, sum_of_squares = 6, direct_sum_kinds = 8 };

/// Sums over the targets, each for the potentials and then for the gradients.
enum CheckTotal : int {
  found_squares = 0,     ///< Of the computed field. This one alone is over all targets, and the rest from the sample.
  exact_less_found = 2,  ///< The squares of the exact field, less those of the computed one.
  error_squares = 4,
  rounding_squares = 6,
  check_totals = 8
};

template <class T>
struct SumFoundSquares {
  using value_type = double[];
  FoundField<T> found;
  int value_count = 2;

  KOKKOS_FUNCTION void operator()(std::int64_t row, value_type sums) const {
    const Pack<double, 2> squares = found.squares(row);
    sums[0] += squares[0];
    sums[1] += squares[1];
  }
};

/// Gives the totals from exact_less_found on.
template <class T>
struct CompareSample {
  using value_type = double[];
  FoundField<T> found;
  const SampledTarget* sample;
  const double* direct_sums;
  double reference_noise;  ///< The reference's error, over the root of the sum of its terms' squares.
  double least_number = std::numeric_limits<T>::min();
  double term_error = term_rounding(sizeof(T) == 8);
  int value_count = check_totals - exact_less_found;

  KOKKOS_FUNCTION void operator()(std::int64_t i, value_type sums) const {
    const SampledTarget target = sample[i];
    const double* exact = direct_sums + i * direct_sum_kinds;
    for (int column = 0; column < found.columns(); ++column) {
      const auto add = [&](CheckTotal total, double value) {
        sums[total - exact_less_found + (column > 0)] += target.weight * value;
      };
      const double value = found(found.output.origins[target.point], column);
      add(exact_less_found, (exact[column] - value) * (exact[column] + value));
      add(error_squares, (value - exact[column]) * (value - exact[column]));
      if (column > 1) continue;
      // The near field and the reference may round alike, and then their difference does not show it.
      add(error_squares, reference_noise * reference_noise * exact[sum_of_squares + column]);
      const double rounding = term_error * exact[sum_of_magnitudes + column] + found.converted(least_number, column);
      add(rounding_squares, rounding * rounding);
    }
  }
};

/// Adds up the parts of each direct sum.
struct JoinParts {
  const double* parts_of_sums;
  int parts;
  int stride;
  double* sums;
  SubWarp warp;

  KOKKOS_FUNCTION void operator()(std::int64_t item) const {
    double sum = 0;
    for (std::int64_t part = warp.lane(); part < parts; part += warp.size())
      sum += parts_of_sums[part * stride + warp.task(item)];
    sum = warp.sum(sum);
    if (warp.lane() == 0) sums[warp.task(item)] = sum;
  }
};

inline namespace PERCH_ISA {

/// A task sums one part of the sources, in Real, at a few of the sample's targets. A GPU's warp shares out the sources.
template <class Space, class T, class Real, bool Gradient>
struct SumDirectly {
  using Of = LanesOf<Space, Real>;
  using Lanes = typename Of::Type;
  static constexpr int vectors = is_host<Space> ? 1 : 2;
  static constexpr int width = vectors * Of::width;  ///< A task's targets.
  static constexpr int run = 128;  ///< A thread sums this many sources in Real, and the runs in double.

  const Particle<T>* sources;
  std::int64_t source_count;
  const Particle<T>* targets;
  TargetSample sample;
  int parts;
  double* parts_of_sums;  ///< By part, then target, then DirectSum.

  PERCH_INLINE static constexpr SubWarp warp() { return SubWarp::of<Space>(32); }

  PERCH_INLINE int tasks_of_a_part() const { return static_cast<int>(divide_up(sample.count, width)); }

  KOKKOS_FUNCTION void operator()(std::int64_t item) const {
    const auto task = static_cast<int>(warp().task(item));
    const std::int64_t part = task / tasks_of_a_part();
    PointLanes<Space, Real> at[vectors];
    PERCH_UNROLL
    for (int v = 0; v < vectors; ++v) {
      const int first = task % tasks_of_a_part() * width + v * Of::width;
      const auto along = [&](int axis) {
        return Of::from([&](int lane) {
          return Real{targets[sample.targets[min(first + lane, sample.count - 1)].point].at[axis]};
        });
      };
      at[v] = {along(0), along(1), along(2)};
    }

    constexpr int in_step = is_host<Space> ? 4 : 2;
    double* const out = parts_of_sums + std::int64_t{task} * width * direct_sum_kinds;
    const auto begin = static_cast<int>(part * source_count / parts);
    const auto end = static_cast<int>((part + 1) * source_count / parts);
    for (int first = begin; first < end; first += run * warp().size()) {
      Lanes sums[vectors][direct_sum_kinds] = {};
      const int last = min(first + run * warp().size(), end);
      int next = first + warp().lane();
      for (; next + (in_step - 1) * warp().size() < last; next += in_step * warp().size()) add<in_step>(at, next, sums);
      for (; next < last; next += warp().size()) add<1>(at, next, sums);
      PERCH_EACH
      for (int i = 0; i < width * direct_sum_kinds; ++i) {
        const int target = i / direct_sum_kinds;
        const double sum = warp().sum(sums[target / Of::width][i % direct_sum_kinds][target % Of::width]);
        if (warp().lane() == i % warp().size()) out[i] = sum + (first > begin ? out[i] : 0);
      }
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
    for (int v = 0; v < vectors; ++v) add(at[v], from, sums[v]);
  }

  template <int N>
  PERCH_INLINE static void add(const PointLanes<Space, Real>& at, const Particle<T> (&from)[N],
                               Lanes (&sums)[direct_sum_kinds]) {
    PointLanes<Space, Real> towards[N];
    Lanes inverse[N];
    PERCH_UNROLL
    for (int i = 0; i < N; ++i) {
      towards[i] = {Of::all(from[i].at[0]) - at.x, Of::all(from[i].at[1]) - at.y, Of::all(from[i].at[2]) - at.z};
      inverse[i] = towards[i].dot(towards[i]);
    }
    invert_roots<Space, Real, true>(inverse);
    const auto add_product = [&](int kind, const Lanes& a, const auto& b) { sums[kind] = a * b + sums[kind]; };
    PERCH_UNROLL
    for (int i = 0; i < N; ++i) {
      const Real charge = from[i].charge;
      const Lanes potential = inverse[i] * charge;
      add_product(sum_of_field, inverse[i], charge);
      add_product(sum_of_magnitudes, inverse[i], abs(charge));
      add_product(sum_of_squares, potential, potential);
      if constexpr (Gradient) {
        const Lanes inverse_square = inverse[i] * inverse[i];
        const Lanes strength = potential * inverse_square;
        add_product(sum_of_field + 1, towards[i].x, strength);
        add_product(sum_of_field + 2, towards[i].y, strength);
        add_product(sum_of_field + 3, towards[i].z, strength);
        add_product(sum_of_magnitudes + 1, inverse_square, abs(charge));
        add_product(sum_of_squares + 1, potential, strength);
      }
    }
  }
};

template <class Space, class T>
class FieldCheck {
 public:
  /// Measures the errors of what `evaluation` has written to `output`, and gives them to the search. Fences.
  bool passes(const Space& space, const Evaluation<Space, T>& evaluation, const TreeExpansions<T>& expansions,
              const FieldOutput<T>& output, OrderSearch& search) {
    double* const totals = totals_.reserve(space, check_totals);
    reduce(space, evaluation.targets.points(), SumFoundSquares<T>{{output}}, totals + found_squares);
    const TargetSample sample = sampler_.draw(space, evaluation, expansions, {output}, totals + found_squares);
    FieldErrors errors = measure<T>(space, evaluation, sample, output);
    if (sizeof(T) < sizeof(double) && search.needs_better_reference(errors))
      errors = measure<double>(space, evaluation, sample, output);
    return search.accepts(errors);
  }

 private:
  static constexpr const char* label = "perch::fmm::Solver::check";

  template <class Kernel>
  static void reduce(const Space& space, std::int64_t count, const Kernel& kernel, double* sums) {
    using Sums = Kokkos::View<double*, typename Space::memory_space, Kokkos::MemoryTraits<Kokkos::Unmanaged>>;
    Kokkos::parallel_reduce(label, Range<Space>(space, 0, count), kernel, Sums(sums, kernel.value_count));
  }

  template <class Real>
  FieldErrors measure(const Space& space, const Evaluation<Space, T>& evaluation, const TargetSample& sample,
                      const FieldOutput<T>& output) {
    const std::int64_t sources = evaluation.sources.points();
    using Shape = SumDirectly<Space, T, Real, false>;
    // A GPU gets many short tasks, so that its last wave is short too.
    const std::int64_t wanted =
        is_host<Space> ? 8 : std::min<std::int64_t>(divide_up(sources, (is_cuda<Space> ? 32 : 1) * Shape::run), 1024);
    const auto parts = static_cast<int>(std::min(wanted, sources));
    const auto stride = static_cast<int>(round_up(sample.count, Shape::width) * direct_sum_kinds);
    double* const parts_of_sums = parts_of_sums_.reserve(space, std::int64_t{parts} * stride);
    const auto sum_parts = [&](auto gradient) {
      const SumDirectly<Space, T, Real, decltype(gradient)::value> kernel{evaluation.sources.view().particles,
                                                                          sources,
                                                                          evaluation.targets.view().particles,
                                                                          sample,
                                                                          parts,
                                                                          parts_of_sums};
      Kokkos::parallel_for(
          label, Range<Space>(space, 0, kernel.warp().items(std::int64_t{parts} * kernel.tasks_of_a_part())), kernel);
    };
    output.gradients.data != nullptr ? sum_parts(std::true_type()) : sum_parts(std::false_type());
    const JoinParts join{parts_of_sums, parts, stride, sums_.reserve(space, stride), SubWarp::of<Space>(32)};
    Kokkos::parallel_for(label, Range<Space>(space, 0, join.warp.items(stride)), join);
    reduce(space, sample.count,
           CompareSample<T>{{output}, sample.targets, join.sums, 16.0 * std::numeric_limits<Real>::epsilon()},
           totals_.data() + exact_less_found);

    const std::vector<double> totals = totals_.read(space, check_totals);
    const auto norms = [&](int kind) {
      const double field = totals[found_squares + kind] + totals[exact_less_found + kind];
      return ErrorNorms{std::sqrt(totals[error_squares + kind]), std::sqrt(std::max(field, 0.0)),
                        std::sqrt(totals[rounding_squares + kind])};
    };
    return {norms(0), norms(1)};
  }

  TargetSampler<Space, T> sampler_;
  GrowingArray<Space, double> parts_of_sums_{"check"}, sums_{"check"}, totals_{"check"};
};

}  // namespace PERCH_ISA
}  // namespace perch::fmm::detail
