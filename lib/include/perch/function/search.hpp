#pragma once

// Finding the interval of a point among uneven knots.

#include <cstdint>

#include <perch/function/guide.hpp>
#include <perch/table/link.hpp>

namespace perch::detail {

/// A step of bisection among the intervals `low` to `low + more`. It does nothing if `more` is 0.
template <class T>
PERCH_INLINE void halve(const T* knots, int& low, int& more, T x) {
  const int half = (more + 1) >> 1;
#ifdef PERCH_GPU_PASS
  if (more > 0 && knots[low + half] <= x) low += half;
#else
  low += half & -static_cast<int>(knots[low + half] <= x);
#endif
  more -= half;
}

/// The last of these intervals that begins at or below x, or else the first.
template <class T>
PERCH_INLINE int bisect(const T* knots, Intervals among, T x) {
#ifndef PERCH_GPU_PASS
  halve(knots, among.first, among.more, x);  // It costs less than mispredicting whether it is needed.
#endif
  while (among.more > 0) halve(knots, among.first, among.more, x);
  return among.first;
}

/// The intervals that may hold x, on one of `curves` curves; or `more` = -1 if that is all of them. The guide is
/// ordered by bin, so that one point's words for several curves share cache lines.
template <class T>
PERCH_INLINE Intervals guided(const TableLink& link, const KnotGuide<T>& guide, int curve, int curves, T x) {
  if (!link.uses_guide()) return {0, -1};
  return guide.decode(guide.words(link.values())[guide.bins.of(x) * curves + curve]);
}

/// Does nothing unless Kokkos was built with its bounds checks.
PERCH_INLINE void check_index([[maybe_unused]] int index, [[maybe_unused]] int count) {
#ifdef KOKKOS_ENABLE_DEBUG_BOUNDS_CHECK
  if (index < 0 || index >= count) Kokkos::abort("perch: a knot, a location or a curve is outside its function\n");
#endif
}

}  // namespace perch::detail
