#pragma once

// A rough estimate of each target's error, from the highest degrees of the expansions that reach it.

#include <perch/fmm/detail/solver/accuracy.hpp>
#include <perch/fmm/detail/solver/passes.hpp>

namespace perch::fmm::detail {

/// Reads the user's output back in the solver's units. Column 0 is the potential, and columns 1 to 3 are its gradient.
struct ComputedField {
  FieldOutput output;
  double length_unit = 1 / output.length_factor;

  PERCH_INLINE int columns() const { return output.gradients.data != nullptr ? 4 : 1; }

  PERCH_INLINE double converted(double value, int column) const {
    return value * (column > 0 ? length_unit : 1) * (1 / *output.charge_unit) * length_unit;
  }

  PERCH_INLINE double operator()(std::int64_t row, int column) const {
    return converted(column == 0 ? output.potentials(row) : output.gradients(row, column - 1), column);
  }

  /// The square of a row's potential, and the squared length of its gradient.
  PERCH_INLINE Pack<double, 2> squares(std::int64_t row) const {
    const auto square = [&](int column) {
      const double value = (*this)(row, column);
      return value * value;
    };
    return {{square(0), columns() > 1 ? square(1) + square(2) + square(3) : 0}};
  }
};

/// Sums of the squares of a multipole expansion's coefficients.
template <class T>
struct alignas(16) SourcePower {
  T total;
  T tail[m2l_bands];  ///< Over the highest two degrees that a band translates.
};

/// The squared relative error that a box's lists, other than M2P, add at a distance r from its centre:
/// local * (r / radius)^2p + uniform.
template <class T>
struct alignas(16) BoxError {
  T local;    ///< From truncating its local expansion.
  T uniform;  ///< From truncating the multipole expansions, and from rounding in the near field.
  T inverse_radius;
};

/// Raises each value to a power, by repeated squaring. Number may be a type of lanes.
template <class Number, int N>
PERCH_INLINE void raise_all(Number (&values)[N], const Number& one, int exponent) {
  Number squared[N];
  for (int i = 0; i < N; ++i) {
    squared[i] = values[i];
    values[i] = one;
  }
  for (; exponent > 0; exponent /= 2) {
    for (int i = 0; i < N; ++i) {
      if (exponent % 2 == 1) values[i] = values[i] * squared[i];
      squared[i] = squared[i] * squared[i];
    }
  }
}

/// Converts a squared error of the potential into the sum of the squared relative errors of potentials and gradients.
struct ErrorWeights {
  double potentials;  ///< 1 / (squared L2 norm over all targets), or 0 if that norm is 0.
  double gradients;
  double slope;

  PERCH_INLINE ErrorWeights(const double* field_squares, int order)
      : potentials(field_squares[0] > 0 ? 1 / field_squares[0] : 0),
        gradients(field_squares[1] > 0 ? 1 / field_squares[1] : 0),
        slope(order * (1 / gradient_tolerance_factor)) {}

  /// For a term of degree p that varies over a length l, whose gradient is p / l times as large as the term.
  PERCH_INLINE double operator()(double inverse_square) const { return potentials + gradient_part(inverse_square); }
  PERCH_INLINE double gradient_part(double inverse_square) const { return gradients * slope * slope * inverse_square; }
};

/// Estimates the first terms that each box's expansions omit from the last terms that they hold.
template <class Space, class T>
struct EstimateErrors {
  TreeView<T> sources;
  TreeView<T> targets;
  TreeExpansions<T> expansions;
  const double* field_squares;
  SourcePower<T>* powers;
  BoxError<T>* errors;
  ListRanges pairs;
  ListImages<T> images;
  ListRanges lists[m2l_bands] = {};
  int orders[m2l_bands] = {};

  PERCH_INLINE static constexpr SubWarp warp() { return SubWarp::of<Space>(8); }

  struct OfSources {};
  struct OfTargets {};

  KOKKOS_FUNCTION void operator()(OfSources /*step*/, std::int64_t item) const {
    const T* row = expansions.multipoles + warp().task(item) * expansions.row_size;
    SourcePower<T> sums{power(row, 0, orders[0]), {}};
    // Symmetric charges can have zeros in the last degrees but not in the next, so add 1% of what random ones give.
    const T floor = T{0.01} * squared_charges(static_cast<int>(warp().task(item)));
    for (int band = 0; band < m2l_bands; ++band) sums.tail[band] = floor + power(row, orders[band] - 1, orders[band]);
    if (warp().lane() == 0) powers[warp().task(item)] = sums;
  }

  KOKKOS_FUNCTION void operator()(OfTargets /*step*/, std::int64_t item) const {
    const std::int64_t box = warp().task(item);
    const BoxBounds<T> to = targets.bounds[box];
    const T inverse_radius = 1 / to.radius;
    // With lengths in this box's radius, so that they stay within T's range.
    T local = 0, tails = 0, tail_gradients = 0;
    PERCH_UNROLL
    for (int band = 0; band < m2l_bands; ++band) {
      const int end = lists[band].starts[box + 1];
      for (int entry = lists[band].starts[box] + warp().lane(); entry < end; entry += warp().size()) {
        const int source = lists[band].sources[entry];
        const BoxBounds<T> from = sources.bounds[source];
        const SourcePower<T> sums = powers[source];
        const HalfShift<T> half = images.shift(entry);
        T distance_squared = 0;
        for (int axis = 0; axis < 3; ++axis) {
          const T along = half.between(to.centre[axis], from.centre[axis], axis) * inverse_radius;
          distance_squared += along * along;
        }
        const T inverse = 1 / distance_squared;
        const T radius = from.radius * inverse_radius;
        T ratios[2] = {radius * inverse * radius, inverse};
        raise_all(ratios, T{1}, orders[band] + 1);
        tails += sums.tail[band] * inverse * ratios[0];
        tail_gradients += sums.tail[band] * inverse * ratios[0] * inverse;
        // The other bands stop below the local expansion's last degree, so `last_degree` misses their error.
        if (band != m2l_near) local += sums.total * inverse * ratios[1];
      }
    }
    int near_sources = 0;
    for (int run = pairs.starts[box] + 2 * warp().lane(); run < pairs.starts[box + 1]; run += 2 * warp().size())
      near_sources += pairs.sources[run + 1] - pairs.sources[run];

    const ErrorWeights weight(field_squares, orders[0]);
    const double scale = double{inverse_radius} * inverse_radius;
    const double next_degree = near_rate * near_rate / 2;
    const double last_degree = power(expansions.locals + box * expansions.row_size, orders[0], orders[0]);
    // The near field's rounding is that of the largest charge at a distance of one radius, for each source.
    const double uniform = warp().sum(tails) * weight.potentials +
                           warp().sum(tail_gradients) * weight.gradient_part(scale) +
                           warp().sum(near_sources) * rounding * rounding * weight(scale);
    const BoxError<T> error{static_cast<T>((warp().sum(local) + next_degree * last_degree) * scale * weight(scale)),
                            static_cast<T>(uniform * scale), inverse_radius};
    if (warp().lane() == 0) errors[box] = error;
  }

 private:
  static constexpr double rounding = term_rounding(sizeof(T) == 8);
  static constexpr double near_rate = band_rates[m2l_near];

  /// The sum of q^2 over a box, extrapolated from eight of its points.
  PERCH_INLINE T squared_charges(int box) const {
    constexpr int taken = 8;
    T sum = 0;
    for (int i = warp().lane(); i < taken; i += warp().size()) {
      const T charge = sources.particles[sources.first[box] + (2 * i + 1) * sources.count(box) / (2 * taken)].charge;
      sum += charge * charge;
    }
    return warp().sum(sum) * static_cast<T>(sources.count(box)) / taken;
  }

  PERCH_INLINE T power(const T* row, int first_degree, int last_degree) const {
    T sum = 0;
    const int last = slot_of(last_degree, last_degree);
    for (int slot = first_degree * first_degree + warp().lane(); slot <= last; slot += warp().size())
      sum += row[slot] * row[slot];
    return warp().sum(sum);
  }
};

/// The two quantities to which a target's probability of being sampled is proportional.
struct alignas(8) Score {
  float error;  ///< The estimated error. Its square would undersample the targets where the estimate is too low.
  float field;  ///< The target's share of the potentials' squared norm, plus its share of the gradients'.
};

inline namespace PERCH_ISA {

/// A work item is a vector of one group's points, as in EvaluateLeaves.
template <class Space, class T>
struct ScoreTargets {
  using Of = LanesOf<Space, T>;
  using Lanes = typename Of::Type;

  TreeView<T> tree;
  Groups groups;
  Spheres<T> sources;
  ListRanges m2p;
  ListImages<T> images;  ///< Of `m2p`.
  ComputedField field;
  const double* field_squares;
  int order;
  const SourcePower<T>* powers;
  const BoxError<T>* errors;
  Score* scores;
  double* sums;  ///< The sum of Score::error for each group, followed by that of Score::field for each.

  PERCH_INLINE static constexpr SubWarp warp() { return SubWarp::of<Space>(GroupShape<Space, T>::threads); }

  KOKKOS_FUNCTION void operator()(std::int64_t item) const {
    const Group group = groups.groups[warp().task(item)];
    const std::int64_t first = group.first + warp().lane() * Of::width;
    const std::int64_t last = tree.last[group.leaf];
    const ErrorWeights weight(field_squares, order);
    const Lanes shares = Of::from([&](int lane) {
      const Pack<double, 2> squares = field.squares(tree.user_rows[min(first + lane, last - 1)]);
      return static_cast<T>(squares[0] * weight.potentials + squares[1] * weight.gradients);
    });
    const Lanes squares =
        squared_errors(group.leaf, PointLanes<Space, T>::load(tree.points().position, first, last), weight);

    double error_sum = 0, field_sum = 0;
    PERCH_EACH
    for (int lane = 0; lane < Of::width; ++lane) {
      if (first + lane >= last) break;
      const Score score{sqrt(static_cast<float>(squares[lane])), static_cast<float>(shares[lane])};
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
  PERCH_INLINE Lanes squared_errors(int leaf, const PointLanes<Space, T>& at, const ErrorWeights& weight) const {
    Lanes squares{};
    for (int box = leaf;; box = tree.parent[box]) {
      const BoxError<T> error = errors[box];
      const auto offset = at.from(tree.spheres(), box) * error.inverse_radius;
      Lanes ratio[1] = {offset.dot(offset)};
      raise_all(ratio, Of::all(1), order);
      squares = ratio[0] * error.local + Of::all(error.uniform) + squares;
      if (box == 0) break;
    }
    // A leaf can be much larger than its distance to the source of an M2P, so that error is taken point by point.
    for (int entry = m2p.starts[leaf]; entry < m2p.starts[leaf + 1]; ++entry) {
      const int source = m2p.sources[entry];
      const auto offset = at.from(sources, source, images.shift(entry));
      Lanes inverse[1] = {offset.dot(offset)};
      invert_roots<Space, T>(inverse);
      Lanes ratio[1] = {inverse[0] * sources.unit(source)};
      raise_all(ratio, Of::all(1), 2 * order + 2);
      const Lanes tail = ratio[0] * powers[source].tail[m2l_near];
      squares = squares + Of::from([&](int lane) {
                  const double inverse_square = double{inverse[0][lane]} * inverse[0][lane];
                  return static_cast<T>(tail[lane] * inverse_square * weight(inverse_square));
                });
    }
    return squares;
  }
};

}  // namespace PERCH_ISA
}  // namespace perch::fmm::detail
