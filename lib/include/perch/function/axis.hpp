#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <string>
#include <vector>

#include <perch/function/arithmetic.hpp>
#include <perch/function/host_values.hpp>
#include <perch/function/search.hpp>
#include <perch/function/state.hpp>

namespace perch {

/// What a function does beyond an end of its axis.
enum class Outside {
  clamp,       ///< It keeps the value of the last knot.
  extrapolate  ///< It continues in a straight line. Beyond a repeated end knot, that is the same as `clamp`.
};

/// A point on an axis, `weight` of the way from knot `index` to the next. An extrapolated weight is outside [0, 1], and
/// that of NaN is NaN.
template <class T>
struct Location {
  int index = 0;
  T weight = 0;
  bool outside = false;
};

/// Stands for the coordinate of one knot. Nothing is interpolated along that axis.
struct Knot {
  int index;
};

namespace detail {
template <class T>
struct AxisAccess;
}

/// The knots of one coordinate, ascending or descending. It is a handle, like a Table.
template <class T>
class Axis {
  static_assert(std::is_same_v<T, float> || std::is_same_v<T, double>, "a perch::Axis holds float or double");

 public:
  /// Has no knots until another axis is assigned to it.
  Axis() = default;

  /// Knot i is `first + i * step`, rounded after each operation, and the last is `last`. `below` is the rule for
  /// coordinates below all knots, and `above` for those above.
  static Axis even(T first, T last, std::int64_t count, Outside below, Outside above) {
    Axis axis;
    axis.make_even(first, last, count, below, above);
    return axis;
  }
  static Axis even(T first, T last, std::int64_t count, Outside outside) {
    return even(first, last, count, outside, outside);
  }

  /// From a std::vector or a View of rank 1. A repeated knot is a jump, whose value is that of the greater coordinates.
  template <class Knots = std::vector<T>>
  Axis(const std::string& label, const Knots& knots, Outside below, Outside above) {
    make_uneven(label, detail::HostValues<T>(knots), below, above);
  }
  template <class Knots = std::vector<T>>
  Axis(const std::string& label, const Knots& knots, Outside outside) : Axis(label, knots, outside, outside) {}

  /// The number of knots.
  PERCH_INLINE int size() const { return intervals_ + 1; }

  PERCH_INLINE T knot(int index) const {
    detail::check_index(index, size());
    return is_even() ? even_coordinate(static_cast<T>(index)) : sign_ * knots()[index];
  }

  /// The interval that bisection would find: the last that begins at or before x. Both end knots are inside.
  PERCH_INLINE Location<T> locate(T x) const {
    Location<T> at;
    if (!is_even()) return locate_uneven(x);
    return PERCH_LIKELY(is_between_even_knots(x, at)) ? at : locate_near_even_knot(x);
  }

  /// The inverse of locate, to rounding.
  PERCH_INLINE T coordinate(const Location<T>& at) const {
    if (is_even()) return even_coordinate(static_cast<T>(at.index) + at.weight);
    const T begin = knots()[at.index];
    const T end = knots()[at.index + 1];
    return sign_ * (at.weight == 1 ? end : begin + at.weight * (end - begin));
  }

 private:
  friend detail::AxisAccess<T>;

  PERCH_INLINE bool is_even() const { return link_.record() == nullptr; }

  /// They are multiplied by sign_, so that they ascend.
  PERCH_INLINE const T* knots() const { return static_cast<const T*>(link_.values()); }

  PERCH_INLINE T even_coordinate(T position) const {
    return position == static_cast<T>(intervals_) ? last_ : first_ + detail::rounded_product(position, step_);
  }

  /// Locates x by plain arithmetic. Returns false if x is outside, or so near a knot that rounding could mislead.
  PERCH_INLINE bool is_between_even_knots(T x, Location<T>& at) const {
    const T position = x * per_step_ + zero_position_;
    at.index = detail::truncated(position);
    at.weight = position - static_cast<T>(at.index);
    return static_cast<unsigned>(at.index) < static_cast<unsigned>(intervals_) &&
           static_cast<unsigned>(detail::leading_bits(at.weight)) - least_safe_ < safe_range_;
  }

  /// Right for any x, since it measures from the nearest knot.
  PERCH_RARE Location<T> locate_near_even_knot(T x) const {
    if (intervals_ == 0) return {0, detail::is_nan(x) ? x : 0, x < first_ || x > first_};
    const T position = (x - first_) * per_step_ + T(0.5);
    const int nearest = position >= static_cast<T>(intervals_) ? intervals_
                        : position > 0                         ? static_cast<int>(position)
                                                               : 0;
    const T distance = x - even_coordinate(static_cast<T>(nearest));
    const bool before = sign_ * distance < 0;
    const T weight = distance * per_step_;
    const bool is_last = nearest == intervals_;
    if (distance == 0) return {nearest - is_last, T(is_last), false};
    if (before && nearest == 0) return {0, clamps_start_ ? 0 : detail::weight_before(weight), true};
    if (is_last && !before) return {nearest - 1, clamps_end_ ? 1 : detail::weight_after(1 + weight), true};
    return {nearest - before, detail::weight_within(before ? 1 + weight : weight), false};
  }

  PERCH_INLINE int search(T ascending) const {
    const detail::Intervals some = detail::guided(link_, guide_, 0, 1, ascending);
    return detail::bisect(knots(), some.more < 0 ? detail::Intervals{0, intervals_ - 1} : some, ascending);
  }

  PERCH_INLINE Location<T> locate_uneven(T coordinate) const {
    const T x = sign_ * coordinate;
    int index = search(x);
    const T begin = knots()[index];
    const T end = knots()[index + 1];
    const T weight = detail::quotient(x - begin, end - begin);
    if (PERCH_LIKELY(weight > 0 && weight < detail::nearly_one<T>)) return {index, weight, false};
    if (x < begin) return {index, clamps_start_ ? 0 : detail::weight_before(weight), true};
    if (x == begin && descends_with_jumps_) {
      // The side of the greater coordinates is the first of the repeats.
      const int repeat = index;
      while (index > 0 && knots()[index - 1] == x) --index;
      return index > 0 && (index < repeat || x == end) ? Location<T>{index - 1, 1, false}
                                                       : Location<T>{index, 0, false};
    }
    if (x > end) return {index, clamps_end_ ? 1 : detail::weight_after(weight), true};
    return {index, x == end ? 1 : x == begin ? 0 : detail::weight_within(weight), false};
  }

  void set_ends(T first, T last, std::int64_t count, Outside below, Outside above) {
    first_ = first;
    last_ = last;
    intervals_ = static_cast<int>(count - 1);
    sign_ = last < first ? -1 : 1;
    clamps_start_ = (last < first ? above : below) == Outside::clamp;
    clamps_end_ = (last < first ? below : above) == Outside::clamp;
  }

  PERCH_ONCE void make_even(T first, T last, std::int64_t count, Outside below, Outside above) {
    detail::check_even_knots(first, last, count);
    set_ends(first, count == 1 ? first : last, count, below, above);
    if (count == 1) return;
    const T step = (last - first) / static_cast<T>(intervals_);
    // A bound on the error of a position, from its own rounding and from that of the knots.
    const T reach = detail::max(std::abs(first), std::abs(last)) / std::abs(step);
    const T error = std::numeric_limits<T>::epsilon() * (2 * reach + 4 * static_cast<T>(count));
    if (error < T(0.125) && std::isnormal(step) && std::isnormal(1 / step)) {
      step_ = step;
      per_step_ = 1 / step;
      zero_position_ = -first * per_step_;
      late_zero_position_ = zero_position_ + 2 * error;
      least_safe_ = detail::leading_bits(error) + 1;
      safe_range_ = detail::leading_bits(1 - error) - least_safe_;
      return;
    }
    // Arithmetic cannot tell such close knots apart, so they are stored.
    std::vector<T> knots(count);
    for (int i = 0; i < count; ++i)
      knots[i] = std::clamp(first + detail::rounded_product(static_cast<T>(i), step), std::min(first, last),
                            std::max(first, last));
    knots.back() = last;
    make_uneven("even axis", detail::HostValues<T>(knots), below, above);
  }

  PERCH_ONCE void make_uneven(const std::string& label, const detail::StridedValues<T>& given, Outside below,
                              Outside above) {
    std::vector<T> knots = detail::sorted_knots(detail::owner_text("axis", label), given);
    const auto count = static_cast<int>(knots.size());
    set_ends(knots.front(), knots.back(), count, below, above);
    if (count == 1) return;
    for (int i = 0; i < count; ++i) {
      knots[i] *= sign_;
      if (i > 0 && sign_ < 0 && knots[i] == knots[i - 1]) descends_with_jumps_ = true;
    }
    if (knots[0] == knots[1]) clamps_start_ = true;
    if (knots[count - 2] == knots[count - 1]) clamps_end_ = true;
    const auto index = detail::index_knots(knots, {0, count}, detail::FunctionParameters::dense_guide_bytes);
    guide_ = index.guide;
    link_.adopt(new detail::KnotState(label, index));
  }

  detail::TableLink link_;  ///< Empty for an even axis.
  T first_ = 0;
  T last_ = 0;
  T sign_ = 1;  ///< -1 if the knots descend.
  T step_ = 0;
  T per_step_ = 0;
  T zero_position_ = 0;
  T late_zero_position_ = 0;  ///< Increased, so that rounding puts no knot before its own position.
  unsigned least_safe_ = 0;   ///< The leading bits of the weights that are far enough from both knots begin here.
  unsigned safe_range_ = 0;
  int intervals_ = -1;
  bool clamps_start_ = true;  ///< Before knot 0, whichever way the knots run.
  bool clamps_end_ = true;
  bool descends_with_jumps_ = false;
  detail::KnotGuide<T> guide_;
};

}  // namespace perch
