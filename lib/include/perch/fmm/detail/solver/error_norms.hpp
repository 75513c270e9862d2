#pragma once

// The errors of a field against its direct sums at a sample of the targets.

#include <algorithm>
#include <cmath>
#include <limits>

#include <perch/fmm/detail/solver/direct_sums.hpp>

namespace perch::fmm::detail {

/// Sums the squares of the ErrorNorms' members, for the potentials and then for the gradients.
struct CompareSample {
  using value_type = double[];
  ComputedField field;
  TargetSample sample;
  const double* sums;      ///< By target, then DirectSum.
  double reference_noise;  ///< The rounding error of a direct sum, over the root of the sum of its terms' squares.
  double term_error;
  const double* field_squares = nullptr;     ///< Of the computed field over all targets. Null if they are the sample.
  const QuadraticTerm* quadratic = nullptr;  ///< In a periodic box. It has the net charge.
  double near_images[2] = {};                ///< See near_image_sizes.
  int value_count = 6;

  KOKKOS_FUNCTION void operator()(std::int64_t i, value_type squares) const {
    const SampledTarget target = sample[i];
    const double* const exact = sums + i * direct_sum_kinds;
    // The net charge, and the largest charge, which is from 1 to 2 in these units.
    const double charge = quadratic != nullptr ? abs(quadratic->charge) + 1 : 0;
    const double least_normal = field.output.potentials.is_float ? FLT_MIN : DBL_MIN;
    for (int kind = 0; kind < (field.columns() > 1 ? 2 : 1); ++kind) {
      // The near field and the reference may round alike, and their difference would then hide that error.
      double error = reference_noise * reference_noise * exact[sum_of_squares + kind];
      // The exact field's squared norm is the computed one's over all targets, plus a correction from the sample.
      double size = 0;
      for (int column = kind; column < (kind == 0 ? 1 : 4); ++column) {
        const double value = field(field.output.user_rows[target.point], column);
        const double counted = field_squares != nullptr ? value : 0;
        error += (exact[column] - value) * (exact[column] - value);
        size += (exact[column] - counted) * (exact[column] + counted);
      }
      const double rounding = term_error * (exact[sum_of_magnitudes + kind] + charge * near_images[kind]) +
                              field.converted(least_normal, kind);
      double* const own = squares + 3 * kind;
      own[0] += target.weight * error;
      own[1] += target.weight * size + (field_squares != nullptr ? field_squares[kind] / sample.count : 0);
      own[2] += target.weight * rounding * rounding;
    }
  }

  /// For a solver in T, and sums in Real.
  template <class T, class Real>
  static CompareSample of(const FieldOutput& output, const TargetSample& sample, const double* sums) {
    return {{output}, sample, sums, 16.0 * std::numeric_limits<Real>::epsilon(), term_rounding(sizeof(T) == 8)};
  }

  /// Fences.
  template <class Space>
  FieldErrors errors(const Space& space) const {
    const char* label = "perch::fmm::Solver::check";
    double squares[6] = {};
    Kokkos::parallel_reduce(label, Range<Space>(space, 0, sample.count), *this, HostSpan<double>(squares, 6));
    fence(space, label);
    const auto root = [&](int i) { return std::sqrt(std::max(squares[i], 0.0)); };
    return {{{root(0), root(1), root(2)}, {root(3), root(4), root(5)}}};
  }
};

}  // namespace perch::fmm::detail
