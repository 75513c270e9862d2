#pragma once

// Comparisons of SIMD values, lane by lane.

#include <cstring>
#include <type_traits>

#include <perch/backend/lanes.hpp>
#include <perch/fmm/detail/base.hpp>

namespace perch::fmm::detail {
inline namespace PERCH_ISA {

/// `a < b ? less : other` in each lane.
template <class Lanes>
PERCH_INLINE Lanes if_less(const Lanes& a, const Lanes& b, const Lanes& less, const Lanes& other) {
  if constexpr (std::is_class_v<Lanes>) {
    return Lanes::from([&](int lane) { return a[lane] < b[lane] ? less[lane] : other[lane]; });
  } else {
    return a < b ? less : other;
  }
}

/// Whether a lane of any of N values is below `limit`.
template <int N, class Lanes, class T>
PERCH_INLINE bool any_below(const Lanes* values, T limit) {
  if constexpr (std::is_class_v<Lanes>) {
    constexpr int width = sizeof(Lanes) / sizeof(T);
    T least = values[0][0];
    PERCH_UNROLL
    for (int i = 1; i < N * width; ++i) least = ::fmin(least, values[i / width][i % width]);
    return least < limit;
  } else {
    auto below = values[0] < limit;
    PERCH_UNROLL
    for (int i = 1; i < N; ++i) below |= values[i] < limit;
    const decltype(below) none{};
    return std::memcmp(&below, &none, sizeof(none)) != 0;
  }
}

/// The nearest integer in each lane, for magnitudes below 2^22.
template <class Of, class Lanes>
PERCH_INLINE Lanes nearest_integer(const Lanes& x) {
  const Lanes shift = Of::all(sizeof(x[0]) == 4 ? 0x1.8p23 : 0x1.8p52);
  return (x + shift) - shift;
}

}  // namespace PERCH_ISA
}  // namespace perch::fmm::detail
