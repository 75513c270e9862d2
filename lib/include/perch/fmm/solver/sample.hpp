#pragma once

// The targets at which an evaluation is checked. At high orders nearly all of the error can lie at one target in ten
// thousand, in the corner of a box that faces a strong source. So each target is drawn with a chance that follows an
// estimate of its error, and is weighted by the inverse of that chance. A poor estimate adds noise, but no bias.

#include <perch/fmm/solver/accuracy.hpp>
#include <perch/fmm/solver/passes.hpp>

namespace perch::detail {

struct SampledTarget {
  int point;      ///< In the targets' tree.
  double weight;  ///< How many targets it stands for.
};

struct TargetSample {
  const SampledTarget* targets;
  int count;
};

/// Reads the computed field in the solver's units.
template <class T>
struct FoundField {
  FieldOutput<T> output;
  double length_unit = 1 / output.length_factor;

  PERCH_INLINE int columns() const { return output.gradients.data != nullptr ? 4 : 1; }

  PERCH_INLINE double converted(double value, int column) const {
    const double charge_unit = *output.charge_unit > 0 ? *output.charge_unit : 1;
    return value * (column > 0 ? length_unit : 1) / charge_unit * length_unit;
  }

  PERCH_INLINE double operator()(std::int64_t row, int column) const {
    return converted(column == 0 ? output.potentials(row) : output.gradients(row, column - 1), column);
  }

  /// Of a row's potential and of its gradient.
  PERCH_INLINE Pack<double, 2> squares(std::int64_t row) const {
    const auto square = [&](int column) {
      const double value = (*this)(row, column);
      return value * value;
    };
    return {{square(0), columns() > 1 ? square(1) + square(2) + square(3) : 0}};
  }
};

/// The sums of the squares of a multipole expansion's coefficients.
struct SourcePower {
  double total;
  double tail[m2l_bands];  ///< Of the last two degrees that a band translates.
};

/// The squared error that a box's lists add, other than by M2P, times its Importance.
struct BoxError {
  double local;  ///< Of its local expansion, at its radius R. At a distance r from the centre: times (r / R)^2p.
  double flat;   ///< Of the sources' expansions and of the pairs' rounding, anywhere in it.
  double inverse_radius_squared;
};

/// From 0 to 1, and the same on every run.
PERCH_INLINE double hashed_fraction(std::uint64_t x) {
  x = (x + 1) * 0x9E3779B97F4A7C15;
  x = (x ^ (x >> 32)) * 0xD6E8FEB86659FD93;
  return static_cast<double>((x ^ (x >> 32)) * 0xD6E8FEB86659FD93 >> 32) * 0x1p-32;
}

/// Raises each value to a power.
template <int N>
PERCH_INLINE void raise_all(double (&values)[N], int exponent) {
  double squared[N];
  for (int i = 0; i < N; ++i) {
    squared[i] = values[i];
    values[i] = 1;
  }
  for (; exponent > 0; exponent /= 2) {
    for (int i = 0; i < N; ++i) {
      values[i] *= exponent % 2 == 1 ? squared[i] : 1;
      squared[i] *= squared[i];
    }
  }
}

/// What a squared error of the potential counts for, in the squared relative errors of the potentials and gradients.
struct Importance {
  const double* field_squares;  ///< Of the potentials and of the gradients, over all targets.
  int order;

  struct Loaded {
    double of_potentials;  ///< The inverse of each squared norm, or 0.
    double of_gradients;
    double slope;

    /// For a term of degree p that varies over a length l: its gradient is p / l times as large.
    PERCH_INLINE double operator()(double inverse_length_squared) const {
      return of_potentials + of_gradients * slope * slope * inverse_length_squared;
    }
  };

  PERCH_INLINE Loaded load() const {
    return {field_squares[0] > 0 ? 1 / field_squares[0] : 0, field_squares[1] > 0 ? 1 / field_squares[1] : 0,
            order * (1 / gradient_allowance)};
  }
};

/// Estimates the first terms that each box's expansions leave out, from the last ones that they hold.
template <class T>
struct EstimateErrors {
  TreeView<T> sources;
  TreeView<T> targets;
  TreeExpansions<T> expansions;
  ListRanges lists[m2l_bands];
  ListRanges pairs;
  int orders[m2l_bands];
  Importance weights;
  SourcePower* powers;
  BoxError* errors;
  SubWarp warp;

  static constexpr double rounding = term_rounding(sizeof(T) == 8);

  struct OfSources {};
  struct OfTargets {};

  KOKKOS_FUNCTION void operator()(OfSources /*step*/, std::int64_t item) const {
    const T* row = expansions.multipoles + warp.task(item) * expansions.row_size;
    SourcePower found{power(row, 0, orders[0]), {}};
    // Symmetry can empty the last degrees and not the next, so a tail gets at least some of that of random charges.
    const double least = 0.01 * squared_charges(static_cast<int>(warp.task(item)));
    for (int band = 0; band < m2l_bands; ++band) found.tail[band] = least + power(row, orders[band] - 1, orders[band]);
    if (warp.lane() == 0) powers[warp.task(item)] = found;
  }

  KOKKOS_FUNCTION void operator()(OfTargets /*step*/, std::int64_t item) const {
    const std::int64_t box = warp.task(item);
    const BoxBounds<T> to = targets.bounds[box];
    const double radius_squared = double{to.radius} * to.radius;
    const auto importance = weights.load();
    BoxError sum{};
    PERCH_UNROLL
    for (int band = 0; band < m2l_bands; ++band) {
      const int end = lists[band].starts[box + 1];
      for (int entry = lists[band].starts[box] + warp.lane(); entry < end; entry += warp.size()) {
        const int source = lists[band].sources[entry];
        const BoxBounds<T> from = sources.bounds[source];
        double distance_squared = 0;
        for (int axis = 0; axis < 3; ++axis) {
          const double along = double{to.centre[axis]} - from.centre[axis];
          distance_squared += along * along;
        }
        const double inverse = 1 / distance_squared;
        double ratios[2] = {double{from.radius} * from.radius * inverse, radius_squared * inverse};
        raise_all(ratios, orders[band] + 1);
        sum.flat += powers[source].tail[band] * inverse * ratios[0] * importance(inverse);
        // The other bands stop below the last degree of the local expansion, so that does not show their error.
        if (band != m2l_near) sum.local += powers[source].total * inverse * ratios[1];
      }
    }
    // As if each of the pairs had the largest charge, at the leaf's own distance.
    const double of_a_pair = rounding * rounding / radius_squared * importance(1 / radius_squared);
    for (int run = pairs.starts[box] + 2 * warp.lane(); run < pairs.starts[box + 1]; run += 2 * warp.size())
      sum.flat += (pairs.sources[run + 1] - pairs.sources[run]) * of_a_pair;
    constexpr double next_degree = band_rates[m2l_near] * band_rates[m2l_near] / 2;
    const double last_degree = power(expansions.locals + box * expansions.row_size, orders[0], orders[0]);
    const double local = warp.sum(sum.local) + next_degree * last_degree / radius_squared;
    sum = {local * importance(1 / radius_squared), warp.sum(sum.flat), 1 / radius_squared};
    if (warp.lane() == 0) errors[box] = sum;
  }

 private:
  /// From a few of the box's points.
  PERCH_INLINE double squared_charges(int box) const {
    constexpr int taken = 8;
    double sum = 0;
    for (int i = warp.lane(); i < taken; i += warp.size()) {
      const double charge =
          sources.particles[sources.first[box] + (2 * i + 1) * sources.count(box) / (2 * taken)].charge;
      sum += charge * charge;
    }
    return warp.sum(sum) * static_cast<double>(sources.count(box)) / taken;
  }

  PERCH_INLINE double power(const T* row, int first_degree, int last_degree) const {
    double sum = 0;
    for (int slot = first_degree * first_degree + warp.lane(); slot <= slot_of(last_degree, last_degree);
         slot += warp.size())
      sum += double{row[slot]} * row[slot];
    return warp.sum(sum);
  }
};

/// What a target's chance follows.
struct alignas(8) Score {
  float error;  ///< The estimate and not its square, which would leave too little chance where it is too low.
  float field;  ///< Its part of the squared norm of the potentials, plus that of the gradients.
};

/// A work item is `Width` points of a group.
template <class T, int Width>
struct ScoreTargets {
  TreeView<T> tree;
  Groups groups;
  const BoxBounds<T>* source_bounds;
  ListRanges m2p;
  FoundField<T> found;
  Importance weights;
  const SourcePower* powers;
  const BoxError* errors;
  Score* scores;
  double* sums;  ///< Score::error of each group, and then Score::field of each.
  SubWarp warp;

  KOKKOS_FUNCTION void operator()(std::int64_t item) const {
    const Group group = groups.groups[warp.task(item)];
    const int first = group.first + warp.lane() * Width;
    const auto last = static_cast<int>(tree.last[group.leaf]);
    const Importance::Loaded importance = weights.load();
    double at[3][Width];
    double fields[Width];
    for (int lane = 0; lane < Width; ++lane) {
      const int point = min(first + lane, last - 1);
      const Particle<T> particle = tree.particles[point];
      for (int axis = 0; axis < 3; ++axis) at[axis][lane] = particle.at[axis];
      const Pack<double, 2> squares = found.squares(tree.origins[point]);
      fields[lane] = squares[0] * importance.of_potentials + squares[1] * importance.of_gradients;
    }
    double squared_errors[Width] = {};
    add_errors(group.leaf, at, importance, squared_errors);

    double error_sum = 0, field_sum = 0;
    for (int lane = 0; lane < Width && first + lane < last; ++lane) {
      const Score score{sqrt(static_cast<float>(squared_errors[lane])), static_cast<float>(fields[lane])};
      scores[first + lane] = score;
      error_sum += score.error;
      field_sum += score.field;
    }
    error_sum = warp.sum(error_sum);
    field_sum = warp.sum(field_sum);
    if (warp.lane() > 0) return;
    sums[warp.task(item)] = error_sum;
    sums[groups.count + warp.task(item)] = field_sum;
  }

 private:
  PERCH_INLINE void add_errors(int leaf, const double (&at)[3][Width], const Importance::Loaded& importance,
                               double (&squares)[Width]) const {
    const auto squared_distances = [&](const BoxBounds<T>& from, double(&distances)[Width]) {
      for (int lane = 0; lane < Width; ++lane) {
        const double x = at[0][lane] - from.centre[0];
        const double y = at[1][lane] - from.centre[1];
        const double z = at[2][lane] - from.centre[2];
        distances[lane] = x * x + y * y + z * z;
      }
    };
    double ratios[Width];
    for (int box = leaf;; box = tree.parent[box]) {
      const BoxError error = errors[box];
      squared_distances(tree.bounds[box], ratios);
      for (double& ratio : ratios) ratio *= error.inverse_radius_squared;
      raise_all(ratios, weights.order);
      for (int lane = 0; lane < Width; ++lane) squares[lane] += error.local * ratios[lane] + error.flat;
      if (box == 0) break;
    }
    // A leaf can be much larger than its distance to the sources of an M2P, so that error is taken point by point.
    for (int entry = m2p.starts[leaf]; entry < m2p.starts[leaf + 1]; ++entry) {
      const BoxBounds<T> bounds = source_bounds[m2p.sources[entry]];
      const double tail = powers[m2p.sources[entry]].tail[m2l_near];
      double inverse[Width];
      squared_distances(bounds, inverse);
      for (int lane = 0; lane < Width; ++lane) {
        inverse[lane] = 1 / inverse[lane];
        ratios[lane] = double{bounds.radius} * bounds.radius * inverse[lane];
      }
      raise_all(ratios, weights.order + 1);
      for (int lane = 0; lane < Width; ++lane)
        squares[lane] += tail * inverse[lane] * ratios[lane] * importance(inverse[lane]);
    }
  }
};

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
    using Estimate = EstimateErrors<T>;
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
                      errors_.reserve(space, targets.boxes()),
                      SubWarp::of<Space>(8)};
    for (int band = 0; band < m2l_bands; ++band) {
      estimate.lists[band] = lists.ranges(band);
      estimate.orders[band] = band_order(order, band);
    }
    run_step<typename Estimate::OfSources>(label, space, 0, estimate.warp.items(sources.boxes()), estimate);
    run_step<typename Estimate::OfTargets>(label, space, 0, estimate.warp.items(targets.boxes()), estimate);

    constexpr int width = GroupShape<Space, T>::width;
    const ScoreTargets<T, is_cuda<Space> ? 1 : width> score{targets.view(),
                                                            groups,
                                                            sources.view().bounds,
                                                            lists.ranges(by_m2p),
                                                            found,
                                                            weights,
                                                            estimate.powers,
                                                            estimate.errors,
                                                            scores_.reserve(space, targets.points()),
                                                            sums_.reserve(space, 2 * groups.count + 1),
                                                            SubWarp::of<Space>(width)};
    Kokkos::parallel_for(label, Range<Space>(space, 0, score.warp.items(groups.count)), score);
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
}  // namespace perch::detail
