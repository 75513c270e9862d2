#pragma once

// A rough estimate of each target's error, from the last terms of the expansions that reach it.

#include <perch/fmm/detail/solver/accuracy.hpp>
#include <perch/fmm/detail/solver/passes.hpp>

namespace perch::fmm::detail {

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
            order * (1 / gradient_tolerance_factor)};
  }
};

/// Estimates the first terms that each box's expansions leave out, from the last ones that they hold.
template <class Space, class T>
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

  PERCH_INLINE static constexpr SubWarp warp() { return SubWarp::of<Space>(8); }

  static constexpr double rounding = term_rounding(sizeof(T) == 8);

  struct OfSources {};
  struct OfTargets {};

  KOKKOS_FUNCTION void operator()(OfSources /*step*/, std::int64_t item) const {
    const T* row = expansions.multipoles + warp().task(item) * expansions.row_size;
    SourcePower found{power(row, 0, orders[0]), {}};
    // Symmetry can empty the last degrees and not the next, so a tail gets at least some of that of random charges.
    const double least = 0.01 * squared_charges(static_cast<int>(warp().task(item)));
    for (int band = 0; band < m2l_bands; ++band) found.tail[band] = least + power(row, orders[band] - 1, orders[band]);
    if (warp().lane() == 0) powers[warp().task(item)] = found;
  }

  KOKKOS_FUNCTION void operator()(OfTargets /*step*/, std::int64_t item) const {
    const std::int64_t box = warp().task(item);
    const BoxBounds<T> to = targets.bounds[box];
    const double radius_squared = double{to.radius} * to.radius;
    const auto importance = weights.load();
    BoxError sum{};
    PERCH_UNROLL
    for (int band = 0; band < m2l_bands; ++band) {
      const int end = lists[band].starts[box + 1];
      for (int entry = lists[band].starts[box] + warp().lane(); entry < end; entry += warp().size()) {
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
    for (int run = pairs.starts[box] + 2 * warp().lane(); run < pairs.starts[box + 1]; run += 2 * warp().size())
      sum.flat += (pairs.sources[run + 1] - pairs.sources[run]) * of_a_pair;
    constexpr double next_degree = band_rates[m2l_near] * band_rates[m2l_near] / 2;
    const double last_degree = power(expansions.locals + box * expansions.row_size, orders[0], orders[0]);
    const double local = warp().sum(sum.local) + next_degree * last_degree / radius_squared;
    sum = {local * importance(1 / radius_squared), warp().sum(sum.flat), 1 / radius_squared};
    if (warp().lane() == 0) errors[box] = sum;
  }

 private:
  /// From a few of the box's points.
  PERCH_INLINE double squared_charges(int box) const {
    constexpr int taken = 8;
    double sum = 0;
    for (int i = warp().lane(); i < taken; i += warp().size()) {
      const double charge =
          sources.particles[sources.first[box] + (2 * i + 1) * sources.count(box) / (2 * taken)].charge;
      sum += charge * charge;
    }
    return warp().sum(sum) * static_cast<double>(sources.count(box)) / taken;
  }

  PERCH_INLINE double power(const T* row, int first_degree, int last_degree) const {
    double sum = 0;
    for (int slot = first_degree * first_degree + warp().lane(); slot <= slot_of(last_degree, last_degree);
         slot += warp().size())
      sum += double{row[slot]} * row[slot];
    return warp().sum(sum);
  }
};

/// What a target's chance follows.
struct alignas(8) Score {
  float error;  ///< The estimate and not its square, which would leave too little chance where it is too low.
  float field;  ///< Its part of the squared norm of the potentials, plus that of the gradients.
};

/// A task is a group, and a work item `width` of its points.
template <class Space, class T, int GroupWidth>
struct ScoreTargets {
  static constexpr int threads = is_cuda<Space> ? 2 : 1;
  static constexpr int width = GroupWidth / threads;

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

  PERCH_INLINE static constexpr SubWarp warp() { return SubWarp::of<Space>(threads); }

  KOKKOS_FUNCTION void operator()(std::int64_t item) const {
    const Group group = groups.groups[warp().task(item)];
    const int first = group.first + warp().lane() * width;
    const auto last = static_cast<int>(tree.last[group.leaf]);
    const Importance::Loaded importance = weights.load();
    double at[3][width];
    double fields[width];
    for (int lane = 0; lane < width; ++lane) {
      const int point = min(first + lane, last - 1);
      const Particle<T> particle = tree.particles[point];
      for (int axis = 0; axis < 3; ++axis) at[axis][lane] = particle.at[axis];
      const Pack<double, 2> squares = found.squares(tree.origins[point]);
      fields[lane] = squares[0] * importance.of_potentials + squares[1] * importance.of_gradients;
    }
    double squared_errors[width] = {};
    add_errors(group.leaf, at, importance, squared_errors);

    double error_sum = 0, field_sum = 0;
    PERCH_EACH
    for (int lane = 0; lane < width; ++lane) {
      if (first + lane >= last) break;
      const Score score{sqrt(static_cast<float>(squared_errors[lane])), static_cast<float>(fields[lane])};
      scores[first + lane] = score;
      error_sum += score.error;
      field_sum += score.field;
    }
    error_sum = warp().sum(error_sum);
    field_sum = warp().sum(field_sum);
    if (warp().lane() > 0) return;
    sums[warp().task(item)] = error_sum;
    sums[groups.count + warp().task(item)] = field_sum;
  }

 private:
  PERCH_INLINE void add_errors(int leaf, const double (&at)[3][width], const Importance::Loaded& importance,
                               double (&squares)[width]) const {
    const auto squared_distances = [&](const BoxBounds<T>& from, double(&distances)[width]) {
      for (int lane = 0; lane < width; ++lane) {
        const double x = at[0][lane] - from.centre[0];
        const double y = at[1][lane] - from.centre[1];
        const double z = at[2][lane] - from.centre[2];
        distances[lane] = x * x + y * y + z * z;
      }
    };
    double ratios[width];
    for (int box = leaf;; box = tree.parent[box]) {
      const BoxError error = errors[box];
      squared_distances(tree.bounds[box], ratios);
      for (double& ratio : ratios) ratio *= error.inverse_radius_squared;
      raise_all(ratios, weights.order);
      for (int lane = 0; lane < width; ++lane) squares[lane] += error.local * ratios[lane] + error.flat;
      if (box == 0) break;
    }
    // A leaf can be much larger than its distance to the sources of an M2P, so that error is taken point by point.
    for (int entry = m2p.starts[leaf]; entry < m2p.starts[leaf + 1]; ++entry) {
      const BoxBounds<T> bounds = source_bounds[m2p.sources[entry]];
      const double tail = powers[m2p.sources[entry]].tail[m2l_near];
      double inverse[width];
      squared_distances(bounds, inverse);
      for (int lane = 0; lane < width; ++lane) {
        inverse[lane] = 1 / inverse[lane];
        ratios[lane] = double{bounds.radius} * bounds.radius * inverse[lane];
      }
      raise_all(ratios, weights.order + 1);
      for (int lane = 0; lane < width; ++lane)
        squares[lane] += tail * inverse[lane] * ratios[lane] * importance(inverse[lane]);
    }
  }
};

}  // namespace perch::fmm::detail
