#pragma once

// Floating-point steps whose exact behaviour tabulated functions rely on.

#include <cmath>
#include <limits>

#include <perch/core/compat.hpp>

#ifdef PERCH_X86
#include <emmintrin.h>
#endif

#define PERCH_LIKELY(condition) __builtin_expect(static_cast<bool>(condition), true)

// For a member function that a kernel seldom calls. A CPU keeps it out of line, so that its callers stay small enough
// to be inlined. On a GPU a call would cost the whole kernel registers.
#ifdef PERCH_X86
#define PERCH_RARE PERCH_ISA_MEMBER __attribute__((noinline, pure))
#else
#define PERCH_RARE KOKKOS_FUNCTION
#endif

namespace perch::detail {

template <class T>
inline constexpr T largest = std::numeric_limits<T>::max();
template <class T>
inline constexpr T smallest = std::numeric_limits<T>::min();
template <class T>
inline constexpr T rounding = std::numeric_limits<T>::epsilon() / 2;
template <class T>
inline constexpr T not_a_number = std::numeric_limits<T>::quiet_NaN();

/// A quotient below this is below 1 whatever its rounding.
template <class T>
inline constexpr T nearly_one = 1 - 16 * rounding<T>;

template <class T>
PERCH_INLINE bool is_nan(T x) {
  return x != x;  // NOLINT(misc-redundant-expression)
}

template <class T>
PERCH_INLINE T magnitude(T x) {
  return sizeof(T) == 4 ? ::fabsf(static_cast<float>(x)) : static_cast<T>(::fabs(x));
}

template <class T>
PERCH_INLINE bool is_finite(T x) {
  return magnitude(x) <= largest<T>;
}

// Only a knot has a weight of 0 or 1, even beside a neighbour that is infinite or NaN. These undo rounding, for a point
// before, within and after an interval. They keep NaN.
template <class T>
PERCH_INLINE T weight_before(T weight) {
  return min(weight, -smallest<T>);
}
template <class T>
PERCH_INLINE T weight_within(T weight) {
  return min(max(weight, smallest<T>), 1 - rounding<T>);
}
template <class T>
PERCH_INLINE T weight_after(T weight) {
  return max(weight, 1 + 2 * rounding<T>);
}

/// A product that is never fused with an addition, so that every compiler and device gets the same knots.
template <class T>
PERCH_INLINE T rounded_product(T a, T b) {
#ifdef __CUDA_ARCH__
  return sizeof(T) == 4 ? __fmul_rn(a, b) : static_cast<T>(__dmul_rn(a, b));
#else
  const volatile T product = a * b;
  return product;
#endif
}

/// a / b, for a finite b other than 0. On a GPU it may be two units off in the last place: exact division calls a
/// subroutine there, which costs a kernel registers, and keeps loads from overlapping.
template <class T>
PERCH_INLINE T quotient(T a, T b) {
#ifdef __CUDA_ARCH__
  if constexpr (sizeof(T) == 4) {
    float result;
    asm("div.full.f32 %0, %1, %2;" : "=f"(result) : "f"(a), "f"(b));
    return result;
  } else {
    // The first guess needs a number that is neither huge nor subnormal. Newton's method then triples its 20 bits.
    const double scale = __hiloint2double((__double2hiint(b) & 0x7FF00000) < 0x3FF00000 ? 0x44000000 : 0x3FD00000, 0);
    const double scaled = b * scale;
    double guess;
    asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(guess) : "d"(scaled));
    const double error = fma(-scaled, guess, 1.0);
    return a * scale * fma(guess, fma(error, error, error), guess);
  }
#else
  return a / b;
#endif
}

/// Rounds towards zero. Unlike a cast, it gives some integer for NaN and for numbers out of range.
template <class T>
PERCH_INLINE int truncated(T x) {
#if defined(__CUDA_ARCH__)
  return sizeof(T) == 4 ? __float2int_rz(x) : __double2int_rz(x);
#else
#ifdef PERCH_X86
  if constexpr (sizeof(T) == 4) return _mm_cvttss_si32(_mm_set1_ps(x));
  if constexpr (sizeof(T) == 8) return _mm_cvttsd_si32(_mm_set1_pd(x));
#endif
  return magnitude(x) < T(1 << 30) ? static_cast<int>(x) : -1;
#endif
}

}  // namespace perch::detail
