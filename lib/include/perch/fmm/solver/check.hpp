#pragma once

// The solver measures the error of the field that it has just computed, against direct sums at a sample of the targets.
// No formula would do, as the error at one order differs between inputs by a factor of a million.

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include <perch/fmm/solver/sample.hpp>

namespace perch::detail {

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
    for (int column = 0; column < found.columns(); ++column) {
      const double value = found(row, column);
      sums[column > 0] += value * value;
    }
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

/// A work item sums one part of the sources, in Real, at a vector of the sample's targets.
template <class Space, class T, class Real, bool Gradient>
struct SumDirectly {
  using Of = LanesOf<Space, Real>;
  using Lanes = typename Of::Type;

  const Particle<T>* sources;
  std::int64_t source_count;
  const Particle<T>* targets;
  TargetSample sample;
  int parts;
  int stride;
  double* parts_of_sums;

  PERCH_INLINE std::int64_t vectors() const { return divide_up(sample.count, Of::width); }

  KOKKOS_FUNCTION void operator()(std::int64_t item) const {
    const std::int64_t part = item / vectors();
    const auto first_target = static_cast<int>(item % vectors() * Of::width);
    const auto along = [&](int axis) {
      return Of::from([&](int lane) {
        return Real{targets[sample.targets[min(first_target + lane, sample.count - 1)].point].at[axis]};
      });
    };
    const PointLanes<Space, Real> at{along(0), along(1), along(2)};

    constexpr int run = 128;  // Each is summed in Real, and the runs in double.
    constexpr int in_step = 4;
    double totals[Of::width][direct_sum_kinds] = {};
    const auto end = static_cast<int>((part + 1) * source_count / parts);
    for (auto next = static_cast<int>(part * source_count / parts); next < end;) {
      Lanes sums[direct_sum_kinds] = {};
      const int last = min(next + run, end);
      for (; next + in_step <= last; next += in_step) add<in_step>(at, sources + next, sums);
      for (; next < last; ++next) add<1>(at, sources + next, sums);
      PERCH_EACH
      for (int i = 0; i < Of::width * direct_sum_kinds; ++i)
        totals[i / direct_sum_kinds][i % direct_sum_kinds] += sums[i % direct_sum_kinds][i / direct_sum_kinds];
    }
    double* const out = parts_of_sums + part * stride + first_target * direct_sum_kinds;
    PERCH_EACH
    for (int i = 0; i < Of::width * direct_sum_kinds; ++i) out[i] = totals[i / direct_sum_kinds][i % direct_sum_kinds];
  }

 private:
  template <int N>
  PERCH_INLINE static void add(const PointLanes<Space, Real>& at, const Particle<T>* from,
                               Lanes (&sums)[direct_sum_kinds]) {
    PointLanes<Space, Real> towards[N];
    Real charges[N];
    Lanes inverse[N];
    PERCH_UNROLL
    for (int i = 0; i < N; ++i) {
      const Particle<T> source = load_read_only(from + i);
      towards[i] = {Of::all(source.at[0]) - at.x, Of::all(source.at[1]) - at.y, Of::all(source.at[2]) - at.z};
      charges[i] = source.charge;
      inverse[i] = towards[i].dot(towards[i]);
    }
    invert_roots<Space, Real, true>(inverse);
    const auto add_product = [&](int kind, const Lanes& a, const auto& b) { sums[kind] = a * b + sums[kind]; };
    PERCH_UNROLL
    for (int i = 0; i < N; ++i) {
      const Lanes potential = inverse[i] * charges[i];
      const Lanes magnitude = inverse[i] * abs(charges[i]);
      sums[sum_of_field] = potential + sums[sum_of_field];
      sums[sum_of_magnitudes] = magnitude + sums[sum_of_magnitudes];
      add_product(sum_of_squares, potential, potential);
      if constexpr (Gradient) {
        const Lanes slope = potential * inverse[i];
        const Lanes strength = slope * inverse[i];
        add_product(sum_of_field + 1, towards[i].x, strength);
        add_product(sum_of_field + 2, towards[i].y, strength);
        add_product(sum_of_field + 3, towards[i].z, strength);
        add_product(sum_of_magnitudes + 1, magnitude, inverse[i]);
        add_product(sum_of_squares + 1, slope, slope);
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
    const auto parts = static_cast<int>(is_host<Space> ? 8 : std::clamp<std::int64_t>(sources / 64, 1, 1024));
    const auto stride = static_cast<int>(round_up(sample.count, LanesOf<Space, Real>::width) * direct_sum_kinds);
    double* const parts_of_sums = parts_of_sums_.reserve(space, std::int64_t{parts} * stride);
    const auto sum_parts = [&](auto gradient) {
      const SumDirectly<Space, T, Real, decltype(gradient)::value> kernel{evaluation.sources.view().particles,
                                                                          sources,
                                                                          evaluation.targets.view().particles,
                                                                          sample,
                                                                          parts,
                                                                          stride,
                                                                          parts_of_sums};
      Kokkos::parallel_for(label, Range<Space>(space, 0, parts * kernel.vectors()), kernel);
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
}  // namespace perch::detail
