#pragma once

// Measures the error of an evaluation against direct sums, or Ewald's, at a sample of the targets. An a priori bound
// would not do: at one order, the error differs between inputs by a factor of a million.

#include <algorithm>

#include <perch/fmm/detail/solver/error_norms.hpp>
#include <perch/fmm/detail/solver/waves.hpp>

namespace perch::fmm::detail {

struct SumFieldSquares {
  using value_type = double[];
  ComputedField field;
  int value_count = 2;

  KOKKOS_FUNCTION void operator()(std::int64_t row, value_type sums) const {
    const Pack<double, 2> squares = field.squares(row);
    sums[0] += squares[0];
    sums[1] += squares[1];
  }
};

/// A warp adds up the partial sums at one sampled target.
struct JoinParts {
  SubWarp warp;
  const double* partial_sums;
  int parts;
  double* sums;

  KOKKOS_FUNCTION void operator()(std::int64_t item) const {
    const std::int64_t i = warp.task(item);
    double own[direct_sum_kinds] = {};
    for (int part = warp.lane(); part < parts; part += warp.size()) {
      for (int kind = 0; kind < direct_sum_kinds; ++kind)
        own[kind] += partial_sums[(i * parts + part) * direct_sum_kinds + kind];
    }
    for (double& sum : own) sum = warp.sum(sum);
    for (int kind = 0; kind < direct_sum_kinds && warp.lane() == 0; ++kind)
      sums[i * direct_sum_kinds + kind] = own[kind];
  }
};

inline namespace PERCH_ISA {

template <class Space, class T>
class FieldCheck {
 public:
  /// Measures the errors of the field in `output`, and returns whether the search accepts them. Fences.
  bool passes(const Space& space, const Evaluation<Space, T>& evaluation, const TreeExpansions<T>& expansions,
              const FieldOutput& output, OrderSearch& search) {
    using Sums = Kokkos::View<double*, typename Space::memory_space, Kokkos::MemoryTraits<Kokkos::Unmanaged>>;
    Kokkos::parallel_reduce(label, Range<Space>(space, 0, evaluation.targets.points()), SumFieldSquares{{output}},
                            Sums(field_squares_.reserve(space, 2), 2));
    const TargetSample sample = sampler_.draw(space, evaluation, expansions, {output}, field_squares_.data());
    FieldErrors errors = measure<T>(space, evaluation, sample, output, search.tolerance() / 10, quick_waves_);
    // Sums in T, to a tenth of the tolerance, are enough to accept a field. Telling truncation from rounding takes
    // exact ones.
    if ((sizeof(T) == 4 || evaluation.far_images != nullptr) && !search.meets_tolerance(errors))
      errors = measure<double>(space, evaluation, sample, output, term_rounding(sizeof(T) == 8) / 500, exact_waves_);
    return search.accepts(errors);
  }

 private:
  static constexpr const char* label = "perch::fmm::Solver::check";

  /// `accuracy` and `waves` are for Ewald's sum, in a periodic box.
  template <class Real>
  FieldErrors measure(const Space& space, const Evaluation<Space, T>& evaluation, const TargetSample& sample,
                      const FieldOutput& output, double accuracy, WaveSums<Space, T>& waves) {
    const std::int64_t count = evaluation.sources.points();
    using Shape = SumDirectly<Space, T, Real, false, PairForm::plain>;
    // A GPU gets many short tasks, so that its last, partly filled wave is short too.
    const std::int64_t wanted =
        is_host<Space> ? 8 : std::min<std::int64_t>(divide_up(count, (is_cuda<Space> ? 32 : 1) * Shape::run), 1024);
    const auto parts = static_cast<int>(std::min(wanted, count));
    const FarImages<Space, T>* const images = evaluation.far_images;
    ShortRange<Real> box;
    if (images != nullptr) box = {images->sides(), waves.split(space, images->sides(), accuracy)};
    const DirectJob<T> job{evaluation.strengths,
                           count,
                           evaluation.targets.view().particles,
                           sample,
                           parts,
                           output.gradients.data != nullptr};
    double* const partial_sums = sum_directly<Real>(space, job, partial_sums_, box);
    const JoinParts join{Shape::warp(), partial_sums, parts,
                         sums_.reserve(space, std::int64_t{sample.count} * direct_sum_kinds)};
    CompareSample compare = CompareSample::of<T, Real>(output, sample, join.sums);
    compare.field_squares = field_squares_.data();
    if (images != nullptr) {
      waves.template add<Real>(space, evaluation, sample, parts, partial_sums);
      const auto& [x, y, z] = images->sides();
      compare.quadratic = images->quadratic();
      std::copy_n(near_image_sizes({x, y, z}).data(), 2, compare.near_images);
    }
    run_step<void>(label, space, join.warp.items(sample.count), join);
    return compare.errors(space);
  }

  TargetSampler<Space, T> sampler_;
  WaveSums<Space, T> quick_waves_, exact_waves_;
  GrowingArray<Space, double> field_squares_{"check"}, partial_sums_{"check"}, sums_{"check"};
};

}  // namespace PERCH_ISA
}  // namespace perch::fmm::detail
