#pragma once

// Measures the error of an evaluation against direct sums, or Ewald's, at a sample of the targets. An a priori bound
// would not do: at one order, the error differs between inputs by a factor of a million.

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include <perch/fmm/detail/solver/direct_sums.hpp>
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

/// A warp adds up the partial sums at one sampled target, and writes that target's share of the squared ErrorNorms.
struct CompareSample {
  SubWarp warp;
  ComputedField field;
  const double* field_squares;
  TargetSample sample;
  const double* partial_sums;
  int parts;
  ErrorNorms* shares;      ///< Two for each target: for the potentials, and for the gradients.
  double reference_noise;  ///< The rounding error of a direct sum, over the root of the sum of its terms' squares.
  double term_error;
  const QuadraticTerm* quadratic = nullptr;  ///< In a periodic box. It has the net charge.
  double near_images[2] = {};                ///< See near_image_sizes.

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
    // The net charge, and the largest charge, which is 1 in these units.
    const double charge = quadratic != nullptr ? abs(quadratic->charge) + 1 : 0;
    for (int kind = 0; kind < 2; ++kind) exact[sum_of_magnitudes + kind] += charge * near_images[kind];
    if (field.columns() == 1) exact[sum_of_squares + 1] = 0;
    const double least_normal = field.output.potentials.is_float ? FLT_MIN : DBL_MIN;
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
    double* const sums = partial_sums_.reserve(space, round_up(sample.count, Shape::width) * parts * direct_sum_kinds);
    const SubWarp warp = Shape::warp();
    const FarImages<Space, T>* const images = evaluation.far_images;
    ShortRange<Real> box;
    if (images != nullptr) box = {images->sides(), waves.split(space, images->sides(), accuracy)};
    const bool is_softened_box = images != nullptr && evaluation.form() == PairForm::softened;
    with_pair_form(
        is_softened_box ? PairForm::dipoles : evaluation.form(), output.gradients.data != nullptr,
        [&](auto form, auto gradient) {
          // Rare cases take the most general kernel, which saves compiling theirs.
          constexpr PairForm asked = decltype(form)::value;
          constexpr PairForm known = asked == PairForm::plain || std::is_same_v<Real, T> ? asked : PairForm::dipoles;
          const SumDirectly<Space, T, Real, decltype(gradient)::value || known != PairForm::plain, known> sum{
              evaluation.strengths, count, evaluation.targets.view().particles, sample, parts, sums, box};
          run_step<void, PairBounds<known, Real>>(label, space, warp.items(parts * sum.tasks_per_part()), sum);
        });
    CompareSample compare{warp,
                          {output},
                          field_squares_.data(),
                          sample,
                          sums,
                          parts,
                          shares_.reserve(space, 2 * sample.count),
                          16.0 * std::numeric_limits<Real>::epsilon(),
                          term_rounding(sizeof(T) == 8)};
    if (images != nullptr) {
      waves.template add<Real>(space, evaluation, sample, parts, sums);
      const auto& [x, y, z] = images->sides();
      compare.quadratic = images->quadratic();
      std::copy_n(near_image_sizes({x, y, z}).data(), 2, compare.near_images);
    }
    Kokkos::parallel_for(label, Range<Space>(space, 0, warp.items(sample.count)), compare);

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
  WaveSums<Space, T> quick_waves_, exact_waves_;
  GrowingArray<Space, double> field_squares_{"check"}, partial_sums_{"check"};
  GrowingArray<Space, ErrorNorms> shares_{"check"};
};

}  // namespace PERCH_ISA
}  // namespace perch::fmm::detail
