#pragma once

// The targets at which an evaluation is checked. At high orders nearly all of the error can lie at one target in ten
// thousand, in the corner of a box that faces a strong source. So each target is drawn with a chance that follows an
// estimate of its error, and is weighted by the inverse of that chance. A poor estimate adds noise, but no bias.

#include <perch/fmm/detail/solver/estimate.hpp>

namespace perch::fmm::detail {

struct SampledTarget {
  int point;      ///< In the targets' tree.
  double weight;  ///< How many targets it stands for.
};

struct TargetSample {
  const SampledTarget* targets;
  int count;
};

/// From 0 to 1, and the same on every run.
PERCH_INLINE double hashed_fraction(std::uint64_t x) {
  x = (x + 1) * 0x9E3779B97F4A7C15;
  x = (x ^ (x >> 32)) * 0xD6E8FEB86659FD93;
  return static_cast<double>((x ^ (x >> 32)) * 0xD6E8FEB86659FD93 >> 32) * 0x1p-32;
}

/// Draws one target from each of `count` stretches of equal chance; or, without `scores`, takes every target.
struct DrawTargets {
  SampledTarget* sample;
  int count;
  const Score* scores = nullptr;
  const double* sums = nullptr;  ///< Those of ScoreTargets, after an exclusive scan.
  Groups groups = {};
  int group_width = 0;
  const std::int64_t* leaf_ends = nullptr;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    sample[i] = scores != nullptr ? draw(i) : SampledTarget{static_cast<int>(i), 1};
  }

 private:
  /// Half of the chance follows the estimated errors. For those that the estimate does not see, a quarter follows the
  /// field, as rounding does, and the rest is spread evenly over the groups.
  PERCH_INLINE SampledTarget draw(std::int64_t i) const {
    const double* fields = sums + groups.count;
    const auto inverse = [](double total) { return total > 0 && total <= DBL_MAX ? 1 / total : 0; };
    const double per_error = 0.5 * inverse(fields[0]);
    const double per_field = 0.25 * inverse(fields[groups.count] - fields[0]);
    const double per_group = (1 - 0.5 * (per_error > 0) - 0.25 * (per_field > 0)) / static_cast<double>(groups.count);
    const auto chance_of = [&](double error, double field) {
      return (per_error > 0 ? per_error * error : 0) + (per_field > 0 ? per_field * field : 0);
    };
    const auto before = [&](std::int64_t group) {
      return per_group * static_cast<double>(group) + chance_of(sums[group], fields[group] - fields[0]);
    };
    double drawn = (static_cast<double>(i) + hashed_fraction(i)) / count;
    const std::int64_t number = last_not_above(groups.count, drawn, before);
    drawn -= before(number);
    const Group group = groups.groups[number];
    const auto size = static_cast<int>(min<std::int64_t>(group_width, leaf_ends[group.leaf] - group.first));
    for (int point = group.first;; ++point) {
      const double chance = per_group / size + chance_of(scores[point].error, scores[point].field);
      drawn -= chance;
      if (drawn < 0 || point + 1 == group.first + size) return {point, 1 / (count * chance)};
    }
  }
};

/// An exclusive scan in place, which writes the total after the last value.
struct SumScores {
  using value_type = double;
  double* values;
  std::int64_t count;

  KOKKOS_FUNCTION void operator()(std::int64_t i, double& sum, bool final) const {
    const double own = i < count ? values[i] : 0;
    if (final) values[i] = sum;
    sum += own;
  }
};

inline namespace PERCH_ISA {

template <class Space, class T>
class TargetSampler {
 public:
  /// `field_squares` is in the space's memory.
  TargetSample draw(const Space& space, const Evaluation<Space, T>& evaluation, const TreeExpansions<T>& expansions,
                    const FoundField<T>& found, const double* field_squares) {
    using Estimate = EstimateErrors<Space, T>;
    const char* label = "perch::fmm::Solver::sample";
    const auto& [sources, targets, groups, lists, order] = evaluation;
    const bool takes_all = targets.points() <= 512;
    // The higher the order, the more uneven the error is, and the less the direct sums cost beside an evaluation.
    const int count = takes_all ? static_cast<int>(targets.points()) : order <= 12 ? 256 : 512;
    SampledTarget* const sample = sample_.reserve(space, count);
    const auto drawn = [&](const DrawTargets& kernel) {
      Kokkos::parallel_for(label, Range<Space>(space, 0, count), kernel);
      return TargetSample{sample, count};
    };
    if (takes_all) return drawn({sample, count});

    const Importance weights{field_squares, order};
    Estimate estimate{sources.view(),
                      targets.view(),
                      expansions,
                      {},
                      lists.ranges(by_pairs),
                      {},
                      weights,
                      powers_.reserve(space, sources.boxes()),
                      errors_.reserve(space, targets.boxes())};
    for (int band = 0; band < m2l_bands; ++band) {
      estimate.lists[band] = lists.ranges(band);
      estimate.orders[band] = band_order(order, band);
    }
    run_step<typename Estimate::OfSources>(label, space, 0, estimate.warp().items(sources.boxes()), estimate);
    run_step<typename Estimate::OfTargets>(label, space, 0, estimate.warp().items(targets.boxes()), estimate);

    constexpr int width = GroupShape<Space, T>::width;
    const ScoreTargets<Space, T, width> score{targets.view(),
                                              groups,
                                              sources.view().bounds,
                                              lists.ranges(by_m2p),
                                              found,
                                              weights,
                                              estimate.powers,
                                              estimate.errors,
                                              scores_.reserve(space, targets.points()),
                                              sums_.reserve(space, 2 * groups.count + 1)};
    Kokkos::parallel_for(label, Range<Space>(space, 0, score.warp().items(groups.count)), score);
    Kokkos::parallel_scan(label, Range<Space>(space, 0, 2 * groups.count + 1), SumScores{score.sums, 2 * groups.count});
    return drawn({sample, count, score.scores, score.sums, groups, width, targets.view().last});
  }

 private:
  GrowingArray<Space, SourcePower> powers_{"check"};
  GrowingArray<Space, BoxError> errors_{"check"};
  GrowingArray<Space, Score> scores_{"check"};
  GrowingArray<Space, double> sums_{"check"};
  GrowingArray<Space, SampledTarget> sample_{"check"};
};

}  // namespace PERCH_ISA
}  // namespace perch::fmm::detail
