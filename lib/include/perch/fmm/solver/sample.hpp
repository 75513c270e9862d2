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

  /// A function of 1 / l^2 for a term of degree p that varies over a length l: its gradient is p / l times as large.
  PERCH_INLINE auto load() const {
    const double slope = order / gradient_allowance;
    const double of_potentials = field_squares[0] > 0 ? 1 / field_squares[0] : 0;
    const double of_gradients = field_squares[1] > 0 ? slope * slope / field_squares[1] : 0;
    return [=](double inverse_length_squared) { return of_potentials + of_gradients * inverse_length_squared; };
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
    sum = {local * importance(1 / radius_squared), warp.sum(sum.flat)};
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

/// Draws one target from each of `count` stretches of equal chance. `Width` is that of a Group.
template <class T, int Width>
struct DrawTargets {
  TreeView<T> tree;
  Groups groups;
  const BoxBounds<T>* source_bounds;
  ListRanges m2p;
  FoundField<T> found;
  Importance weights;
  const SourcePower* powers;
  const BoxError* errors;
  double* sums;  ///< For each group its scores, and then for each its share of the field. After a scan, all before it.
  SampledTarget* sample;
  int count;

  struct All {};
  struct Score {};
  struct Pick {};

  KOKKOS_FUNCTION void operator()(All /*step*/, std::int64_t i) const { sample[i] = {static_cast<int>(i), 1}; }

  KOKKOS_FUNCTION void operator()(Score /*step*/, std::int64_t i) const {
    double scores[Width];
    const int size = score(groups.groups[i], scores);
    double sum = 0, share = 0;
    for (int lane = 0; lane < Width; ++lane) {
      sum += lane < size ? scores[lane] : 0;
      share += lane < size ? field_share(groups.groups[i].first + lane) : 0;
    }
    sums[i] = sum;
    sums[groups.count + i] = share;
  }

  KOKKOS_FUNCTION void operator()(Pick /*step*/, std::int64_t i) const {
    // Half of the chance follows the scores. For the errors that they do not see, a quarter follows the field, as
    // rounding does, and the rest is spread evenly over the groups.
    const double* shares = sums + groups.count;
    const auto inverse = [](double total) { return total > 0 && total <= DBL_MAX ? 1 / total : 0; };
    const double per_score = 0.5 * inverse(shares[0]);
    const double per_share = 0.25 * inverse(shares[groups.count] - shares[0]);
    const double per_group = (1 - 0.5 * (per_score > 0) - 0.25 * (per_share > 0)) / static_cast<double>(groups.count);
    const auto before = [&](std::int64_t group) {
      return per_group * static_cast<double>(group) + per_score * sums[group] + per_share * (shares[group] - shares[0]);
    };
    double drawn = (static_cast<double>(i) + hashed_fraction(i)) / count;
    const std::int64_t group = last_not_above(groups.count, drawn, before);
    drawn -= before(group);
    double scores[Width];
    const int size = score(groups.groups[group], scores);
    for (int lane = 0; lane < size && (lane == 0 || drawn >= 0); ++lane) {
      const int point = groups.groups[group].first + lane;
      const double chance = per_group / size + per_score * scores[lane] + per_share * field_share(point);
      sample[i] = {point, 1 / (count * chance)};
      drawn -= chance;
    }
  }

 private:
  /// A point's part of the squared norm of the potentials, plus that of the gradients.
  PERCH_INLINE double field_share(int point) const {
    double squares[2] = {};
    for (int column = 0; column < found.columns(); ++column) {
      const double value = found(tree.origins[point], column);
      (column == 0 ? squares[0] : squares[1]) += value * value;
    }
    const auto part = [&](int kind) { return squares[kind] > 0 ? squares[kind] / weights.field_squares[kind] : 0; };
    return part(0) + part(1);
  }

  /// Returns the number of the group's points. A score is the estimated error and not its square, which would leave
  /// too little chance where the estimate is too low.
  PERCH_INLINE int score(const Group& group, double (&scores)[Width]) const {
    const auto size = static_cast<int>(min<std::int64_t>(Width, tree.last[group.leaf] - group.first));
    double at[3][Width];
    for (int lane = 0; lane < Width; ++lane) {
      const Particle<T> point = tree.particles[group.first + min(lane, size - 1)];
      for (int axis = 0; axis < 3; ++axis) at[axis][lane] = point.at[axis];
      scores[lane] = 0;
    }
    const auto squared_distances = [&](const BoxBounds<T>& from, double(&squares)[Width]) {
      for (int lane = 0; lane < Width; ++lane) {
        const double x = at[0][lane] - from.centre[0], y = at[1][lane] - from.centre[1],
                     z = at[2][lane] - from.centre[2];
        squares[lane] = x * x + y * y + z * z;
      }
    };
    double ratios[Width];
    for (int box = group.leaf;; box = tree.parent[box]) {
      const BoxBounds<T> bounds = tree.bounds[box];
      const BoxError error = errors[box];
      const double inverse = 1 / (double{bounds.radius} * bounds.radius);
      squared_distances(bounds, ratios);
      for (double& ratio : ratios) ratio *= inverse;
      raise_all(ratios, weights.order);
      for (int lane = 0; lane < Width; ++lane) scores[lane] += error.local * ratios[lane] + error.flat;
      if (box == 0) break;
    }
    // A leaf can be much larger than its distance to the sources of an M2P, so that error is taken point by point.
    const auto importance = weights.load();
    for (int entry = m2p.starts[group.leaf]; entry < m2p.starts[group.leaf + 1]; ++entry) {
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
        scores[lane] += tail * inverse[lane] * ratios[lane] * importance(inverse[lane]);
    }
    for (double& each : scores) each = sqrt(each);
    return size;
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
    using Draw = DrawTargets<T, GroupShape<Space, T>::width>;
    using Estimate = EstimateErrors<T>;
    const char* label = "perch::fmm::Solver::sample";
    const auto& [sources, targets, groups, lists, order] = evaluation;
    // The higher the order, the more uneven the error is, and the less the direct sums cost beside an evaluation.
    const int usual = order <= 10 ? 256 : 512;
    const bool takes_all = targets.points() <= 512;
    const int count = takes_all ? static_cast<int>(targets.points()) : usual;
    const Importance weights{field_squares, order};
    Draw draw{targets.view(),
              groups,
              sources.view().bounds,
              lists.ranges(by_m2p),
              found,
              weights,
              nullptr,
              nullptr,
              nullptr,
              sample_.reserve(space, count),
              count};
    if (takes_all) {
      run_step<typename Draw::All>(label, space, 0, count, draw);
      return {draw.sample, count};
    }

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
    draw.powers = estimate.powers;
    draw.errors = estimate.errors;
    draw.sums = sums_.reserve(space, 2 * groups.count + 1);
    run_step<typename Draw::Score>(label, space, 0, groups.count, draw);
    Kokkos::parallel_scan(label, Range<Space>(space, 0, 2 * groups.count + 1), SumScores{draw.sums, 2 * groups.count});
    run_step<typename Draw::Pick>(label, space, 0, count, draw);
    return {draw.sample, count};
  }

 private:
  GrowingArray<Space, SourcePower> powers_{"check"};
  GrowingArray<Space, BoxError> errors_{"check"};
  GrowingArray<Space, double> sums_{"check"};
  GrowingArray<Space, SampledTarget> sample_{"check"};
};

}  // namespace PERCH_ISA
}  // namespace perch::detail
