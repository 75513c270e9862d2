#pragma once

#include <cstdint>

#include <perch/core/pack.hpp>
#include <perch/function/axis.hpp>

namespace perch::detail {

/// What the functions need of their axes beyond the public interface.
template <class T>
struct AxisAccess {
  const Axis<T>& axis;

  PERCH_INLINE bool is_even() const { return axis.is_even(); }
  PERCH_INLINE T last() const { return axis.last_; }
  PERCH_INLINE T step() const { return axis.step_; }
  PERCH_INLINE T per_step() const { return axis.per_step_; }
  PERCH_INLINE bool clamps_start() const { return axis.clamps_start_; }
  PERCH_INLINE bool clamps_end() const { return axis.clamps_end_; }

  /// For an even axis of several knots, without a branch: the knot at or before x, or one within rounding after it, and
  /// the distance from it as a weight. The last knot is first + i * step here, which may differ from it by rounding.
  PERCH_INLINE int even_knot_before(T x, T& weight) const {
    const T position = x * axis.per_step_ + axis.late_zero_position_;
#ifdef __CUDA_ARCH__
    const int knot = min(max(truncated(position), 0), axis.intervals_);  // CUDA's conversion saturates.
#else
    const int knot = position >= static_cast<T>(axis.intervals_) ? axis.intervals_ : max(truncated(position), 0);
#endif
    weight = (x - (axis.first_ + rounded_product<T>(knot, axis.step_))) * axis.per_step_;
    return knot;
  }

  /// Always false for an uneven axis, whose safe_range_ is 0.
  PERCH_INLINE bool is_between_even_knots(T x, Location<T>& at) const { return axis.is_between_even_knots(x, at); }

  /// Whether search() finds the interval of any point that is strictly inside.
  bool can_search() const { return !axis.is_even() && !axis.descends_with_jumps_; }
  const T* ascending_knots() const { return axis.knots(); }

  /// For an uneven axis: sets the interval of x, and the distance from its first knot among the ascending knots.
  /// Returns false unless x is inside and before the last knot.
  PERCH_INLINE bool search(T coordinate, int& index, T& distance) const {
    const T x = axis.sign_ * coordinate;
    index = axis.search(x);
    distance = x - axis.knots()[index];
    return distance >= 0 && x < axis.sign_ * axis.last_;
  }

  /// As search, for several points at once, so that their loads overlap. Where it would return false, the distance is
  /// NaN.
  template <int N>
  PERCH_INLINE void search(const Pack<T, N>& coordinates, int (&index)[N], T (&distance)[N]) const {
    const T* knots = axis.knots();
    T x[N];
    int more[N];
    PERCH_EACH
    for (int i = 0; i < N; ++i) {
      x[i] = axis.sign_ * coordinates[i];
      index[i] = axis.guide_.bins.of(x[i]);
    }
    const bool uses_guide = axis.link_.uses_guide();
    const std::uint32_t* words = axis.guide_.words(knots);
    PERCH_EACH
    for (int i = 0; i < N; ++i) {
      const Intervals some = axis.guide_.decode(uses_guide ? words[index[i]] : ~0U);
      index[i] = some.more < 0 ? 0 : some.first;
      more[i] = some.more < 0 ? axis.intervals_ - 1 : some.more;
    }
    for (int left = 1; left != 0;) {
      left = 0;
      PERCH_EACH
      for (int i = 0; i < N; ++i) {
        halve(knots, index[i], more[i], x[i]);
        left |= more[i];
      }
    }
    const T last = axis.sign_ * axis.last_;
    PERCH_EACH
    for (int i = 0; i < N; ++i) {
      const T begin = knots[index[i]];
      distance[i] = (x[i] >= begin) & (x[i] < last) ? x[i] - begin : not_a_number<T>;
    }
  }

  /// The derivative of the weight by the coordinate. It is 0 where the weight is clamped.
  PERCH_INLINE T weight_slope(const Location<T>& at) const {
    if (is_nan(at.weight)) return at.weight;
    if (at.outside && (at.weight <= 0 ? clamps_start() : clamps_end())) return 0;
    if (is_even()) return per_step();
    const T width = axis.knots()[at.index + 1] - axis.knots()[at.index];
    return width > 0 ? quotient(axis.sign_, width) : 0;
  }
};

}  // namespace perch::detail
