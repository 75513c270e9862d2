#pragma once

// Comparisons of SIMD values, lane by lane.

#include <cstdint>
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

template <class Lanes>
PERCH_INLINE Lanes lesser(const Lanes& a, const Lanes& b) {
  if constexpr (std::is_class_v<Lanes>) {
    return Lanes::from([&](int lane) { return ::fmin(a[lane], b[lane]); });
  } else {
    return a < b ? a : b;
  }
}

/// Whether a lane of any of N values is below `limit`.
template <int N, class Lanes, class T>
PERCH_INLINE bool any_below(const Lanes (&values)[N], T limit) {
  Lanes least = values[0];
  PERCH_UNROLL
  for (int i = 1; i < N; ++i) least = lesser(least, values[i]);
  if constexpr (std::is_class_v<Lanes>) {
    bool found = false;
    PERCH_UNROLL
    for (const T value : least.lanes) found = found || value < limit;
    return found;
  } else {
    const auto below = least < limit;
    std::uint64_t words[sizeof(below) / 8], found = 0;
    std::memcpy(words, &below, sizeof(below));
    PERCH_UNROLL
    for (const std::uint64_t word : words) found |= word;
    return found != 0;
  }
}

/// Sign, exponent and the first digits. As integers, those of positive numbers have their order.
PERCH_INLINE std::uint32_t high_word(float value) { return bit_cast<std::uint32_t>(value); }
PERCH_INLINE std::uint32_t high_word(double value) { return bit_cast<std::uint64_t>(value) >> 32; }

/// The nearest integer in each lane, for magnitudes below 2^22.
template <class Of, class Lanes>
PERCH_INLINE Lanes nearest_integer(const Lanes& x) {
  const Lanes shift = Of::all(sizeof(x[0]) == 4 ? 0x1.8p23 : 0x1.8p52);
  return (x + shift) - shift;
}

}  // namespace PERCH_ISA
}  // namespace perch::fmm::detail
