#pragma once

// Importance sampling of the targets at which an evaluation is checked. At high orders one target in ten thousand can
// hold nearly all of the error. So a target's probability follows an estimate of its error, and its weight is the
// inverse of that probability. A poor estimate adds variance, but no bias.

#include <perch/fmm/detail/solver/estimate.hpp>

namespace perch::fmm::detail {

struct SampledTarget {
  int point;      ///< Its index in the targets' tree.
  double weight;  ///< The number of targets that it represents.
};

struct TargetSample {
  const SampledTarget* targets;  ///< If null, the sample is every target.
  int count;

  PERCH_INLINE SampledTarget operator[](std::int64_t i) const {
    return targets != nullptr ? targets[i] : SampledTarget{static_cast<int>(i), 1};
  }
};

/// A pseudo-random number in [0, 1) that depends only on x.
PERCH_INLINE double hashed_fraction(std::uint64_t x) {
  x = (x + 1) * 0x9E3779B97F4A7C15;
  x = (x ^ (x >> 32)) * 0xD6E8FEB86659FD93;
  return static_cast<double>((x ^ (x >> 32)) * 0xD6E8FEB86659FD93 >> 32) * 0x1p-32;
}

/// Draws one target from each of `count` strata of equal probability.
struct DrawTargets {
  SubWarp warp;
  SampledTarget* sample;
  int count;
  const Score* scores;
  const double* sums;  ///< ScoreTargets::sums, after an exclusive scan.
  Groups groups;
  int group_width;
  const std::int64_t* leaf_ends;

  KOKKOS_FUNCTION void operator()(std::int64_t item) const {
    const std::int64_t i = warp.task(item);
    const SampledTarget target = draw(i);
    if (warp.lane() == 0) sample[i] = target;
  }

 private:
  /// Half of the probability follows the estimated error, and a quarter the field, as rounding errors do. The rest is
  /// uniform over the groups, for errors that neither predicts.
  PERCH_INLINE SampledTarget draw(std::int64_t i) const {
    const double* fields = sums + groups.count;
    const auto inverse = [](double total) { return total > 0 && total <= DBL_MAX ? 1 / total : 0; };
    const double per_error = 0.5 * inverse(fields[0]);
    const double per_field = 0.25 * inverse(fields[groups.count] - fields[0]);
    const double per_group = (1 - 0.5 * (per_error > 0) - 0.25 * (per_field > 0)) / static_cast<double>(groups.count);
    const auto probability_of = [&](double error, double field) {
      return (per_error > 0 ? per_error * error : 0) + (per_field > 0 ? per_field * field : 0);
    };
    const auto cumulative = [&](std::int64_t group) {
      return per_group * static_cast<double>(group) + probability_of(sums[group], fields[group] - fields[0]);
    };
    double drawn = (static_cast<double>(i) + hashed_fraction(i)) / count;
    // A binary search on a CPU. A warp probes 32 places at once, so that it waits for fewer loads in a row.
    std::int64_t number = 0;
    for (std::int64_t end = groups.count; end - number > 1;) {
      const std::int64_t step = divide_up(end - number, warp.size() + 1);
      const std::int64_t probe = number + (warp.lane() + 1) * step;
      number += step * warp.sum(probe < end && cumulative(probe) <= drawn ? 1 : 0);
      end = min(end, number + step);
    }
    drawn -= cumulative(number);
    const Group group = groups.groups[number];
    const auto size = static_cast<int>(min<std::int64_t>(group_width, leaf_ends[group.leaf] - group.first));
    for (int point = group.first;; ++point) {
      const double probability = per_group / size + probability_of(scores[point].error, scores[point].field);
      drawn -= probability;
      if (drawn < 0 || point + 1 == group.first + size) return {point, 1 / (count * probability)};
    }
  }
};

inline namespace PERCH_ISA {

/// A vector of the sampled targets from `first` on. Lanes past the end repeat the last.
template <class Space, class Real, class T>
PERCH_INLINE PointLanes<Space, Real> sampled_points(const Particle<T>* targets, const TargetSample& sample, int first) {
  const auto along = [&](int axis) {
    return LanesOf<Space, Real>::from(
        [&](int lane) { return Real{targets[sample[min(first + lane, sample.count - 1)].point].at[axis]}; });
  };
  return {along(0), along(1), along(2)};
}

template <class Space, class T>
class TargetSampler {
 public:
  /// `field_squares` holds the squared norms of the potentials and of the gradients, in the space's memory.
  TargetSample draw(const Space& space, const Evaluation<Space, T>& evaluation, const TreeExpansions<T>& expansions,
                    const ComputedField& field, const double* field_squares) {
    using Estimate = EstimateErrors<Space, T>;
    const char* label = "perch::fmm::Solver::sample";
    const auto& [sources, targets, groups, lists, order, strengths, far_images] = evaluation;
    if (targets.points() <= 512) return {nullptr, static_cast<int>(targets.points())};
    // At high orders the error is less uniform, and the direct sums are a smaller share of an evaluation's time.
    // Ewald's sums take three times as long.
    const int count = (order <= 12 ? 256 : 512) / (far_images != nullptr ? 2 : 1);
    SourcePower<T>* const powers = powers_.reserve(space, sources.boxes());
    BoxError<T>* const errors = errors_.reserve(space, targets.boxes());
    Estimate estimate{sources.view(), targets.view(),         expansions,    field_squares, powers,
                      errors,         lists.ranges(by_pairs), lists.images()};
    for (int band = 0; band < m2l_bands; ++band) {
      estimate.lists[band] = lists.ranges(band);
      estimate.orders[band] = band_order(order, band);
    }
    run_step<typename Estimate::OfSources>(label, space, estimate.warp().items(sources.boxes()), estimate);
    run_step<typename Estimate::OfTargets, Kokkos::LaunchBounds<256, 8>>(
        label, space, estimate.warp().items(targets.boxes()), estimate);

    Score* const scores = scores_.reserve(space, targets.points());
    double* const sums = sums_.reserve(space, 2 * groups.count + 1);
    const ScoreTargets<Space, T> score{targets.view(),
                                       groups,
                                       sources.view().spheres(),
                                       lists.ranges(by_m2p),
                                       lists.images(),
                                       field,
                                       field_squares,
                                       order,
                                       powers,
                                       errors,
                                       scores,
                                       sums};
    Kokkos::parallel_for(label, Range<Space>(space, 0, score.warp().items(groups.count)), score);
    scan_in_place(space, sums, 2 * groups.count);
    const DrawTargets draw{
        SubWarp::of<Space>(32), sample_.reserve(space, count), count, scores, sums, groups, GroupShape<Space, T>::width,
        targets.view().last};
    run_step<void>(label, space, draw.warp.items(count), draw);
    return {draw.sample, count};
  }

 private:
  GrowingArray<Space, SourcePower<T>> powers_{"check"};
  GrowingArray<Space, BoxError<T>> errors_{"check"};
  GrowingArray<Space, Score> scores_{"check"};
  GrowingArray<Space, double> sums_{"check"};
  GrowingArray<Space, SampledTarget> sample_{"check"};
};

}  // namespace PERCH_ISA
}  // namespace perch::fmm::detail
