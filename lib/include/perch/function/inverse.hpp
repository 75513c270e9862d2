#pragma once

// The inverse of a function of one quantity along one of its axes.

#include <perch/core/views.hpp>
#include <perch/function/axis_access.hpp>
#include <perch/function/cell.hpp>

namespace perch::detail {

PERCH_INLINE void refuse_inverse(const char* complaint) {
#ifdef PERCH_GPU_PASS
  Kokkos::abort(complaint);
#else
  reject("perch", complaint);
#endif
}

/// A function's values at the knots of axis `Along`, with the other coordinates given.
template <class T, int Rank, int Along, unsigned Fixed>
struct Column {
  enum class Read { nodes, cells, guarded };
  using Nodes = Blender<T, Rank, 1, 0>;

  Nodes nodes;
  Cell<T, Rank, Fixed> cell;  ///< At knot 0.
  const Axis<T>& axis;
  T direction;

  /// The values are multiplied by `direction`, so that they ascend.
  template <Read How>
  PERCH_INLINE T at(int knot) const {
    Cell<T, Rank, Fixed> moved = cell;
    moved.first += knot * cell.offset(1U << Along);
    if constexpr (How == Read::guarded) {
      return direction * Nodes::template guarded<1>(nodes, moved).rows[0][0];
    } else {
      return direction * nodes.template blend < How == Read::cells && Nodes::can_pack, Lerp::weights,
             1 > (moved).rows[0][0];
    }
  }

  /// Finds the last interval that begins at or below the target. The hint cannot change the result: it is dropped if it
  /// does not enclose the target, as after rounding, or where another coordinate is extrapolated.
  template <Read How>
  PERCH_INLINE Location<T> solve(T target, Bracket<int> hint) const {
    const int last = axis.size() - 1;
    auto [low, high] = hint;
    T below;
    T above;
    PERCH_NO_UNROLL
    for (;; low = 0, high = last) {
      below = at<How>(low);
      above = at<How>(high);
      if (PERCH_LIKELY((low == 0 || below <= target) && (high == last || target < above))) break;
    }
    while (high - low > 1) {
      const int middle = (low + high) >> 1;
      const T value = at<How>(middle);
      const bool reached = value <= target;
      low = reached ? middle : low;
      below = reached ? value : below;
      high = reached ? high : middle;
      above = reached ? above : value;
    }
    const T weight = quotient(target - below, above - below);
    // Beside an infinite value, the function is infinite all the way to the other knot.
    constexpr T most = largest<T>;
    if (How == Read::guarded && target >= below && target < above && (below < -most || above > most))
      return {low, T(below < -most && target > below), false};
    if (PERCH_LIKELY(!(target < below || target >= above))) return {low, min<T>(weight, 1), false};
    // Extrapolation along another axis can reverse the values, and then the root is not beyond this end.
    if (above < below) return {low, not_a_number<T>, false};
    const bool is_flat = !(above - below > 0 && above - below <= most);
    const AxisAccess<T> ends{axis};
    if (target < below) return {low, is_flat || ends.clamps_start() ? 0 : weight, true};
    return {low, is_flat || target == above || ends.clamps_end() ? 1 : weight, target > above};
  }
};

/// `column` numbers the cell among those of the other axes. `tables` is what InverseTables wrote.
template <int Along, class T, int Rank, unsigned Fixed>
PERCH_INLINE Location<T> invert(const Blender<T, Rank, 1, 0>& nodes, const Cell<T, Rank, Fixed>& cell, int column,
                                const Axis<T>& axis, const char* tables, bool uses_guide, T value) {
  const InverseHeader<T> header = load_read_only(reinterpret_cast<const InverseHeader<T>*>(tables) + Along);
  if (header.direction == 0) refuse_inverse(tables + header.offset);
  using Line = Column<T, Rank, Along, Fixed>;
  const Line line{nodes, cell, axis, header.direction > 0 ? T{1} : T{-1}};
  const T target = line.direction * value;

  Bracket<int> hint{0, axis.size() - 1};
  if (!PERCH_LIKELY(header.offset != header.has_infinities))
    return line.template solve<Line::Read::guarded>(target, hint);
  if (uses_guide && header.offset != header.no_guide) {
    const std::int64_t entry = std::int64_t{column} * header.bins.count() + header.bins.of(target);
    if (axis.size() <= most_short_bracket_knots) {
      const auto bracket =
          load_read_only(reinterpret_cast<const Bracket<std::uint8_t>*>(tables + header.offset) + entry);
      hint = {bracket.low, bracket.high};
    } else {
      hint = load_read_only(reinterpret_cast<const Bracket<int>*>(tables + header.offset) + entry);
    }
  }
  if (nodes.is_packed()) return line.template solve<Line::Read::cells>(target, hint);
  return line.template solve<Line::Read::nodes>(target, hint);
}

}  // namespace perch::detail
