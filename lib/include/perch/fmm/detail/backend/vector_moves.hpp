#pragma once

// Moves between memory and a CPU's vector registers, for kernels that are limited by loads, stores and shuffles.

#include <perch/backend/lanes.hpp>
#include <perch/fmm/detail/base.hpp>

#ifdef PERCH_X86
#include <immintrin.h>
#endif

namespace perch::fmm::detail {
inline namespace PERCH_ISA {

/// Keeps a loaded vector in a register. GCC would load it again for each use, and loads would then limit the speed.
template <class Lanes>
PERCH_INLINE Lanes in_register(Lanes value) {
#ifdef PERCH_X86
  asm("" : "+v"(value));
#endif
  return value;
}

/// Hides from GCC that a loop's loads overlap those of its last round, which it would keep in registers and spill.
template <class T>
PERCH_INLINE const T* untracked(const T* address) {
#ifdef PERCH_X86
  asm("" : "+r"(address));
#endif
  return address;
}

/// The lanes of `read(lane)`, which returns a reference. Left to itself, GCC loads each part alone.
template <class Of, class Read>
PERCH_INLINE Complex<typename Of::Type> gather_complex(const Read& read) {
#if defined(PERCH_X86) && defined(__AVX__) && !defined(__AVX512F__)
  if constexpr (sizeof(read(0)) == 16) {
    const __m256d even = _mm256_loadu2_m128d(&read(2).re, &read(0).re);
    const __m256d odd = _mm256_loadu2_m128d(&read(3).re, &read(1).re);
    return {_mm256_unpacklo_pd(even, odd), _mm256_unpackhi_pd(even, odd)};
  }
#endif
  return {Of::from([&](int lane) { return read(lane).re; }), Of::from([&](int lane) { return read(lane).im; })};
}

/// Calls `write(lane, number)` for each lane.
template <class T, class Lanes, class Write>
PERCH_INLINE void scatter_complex(const Complex<Lanes>& value, const Write& write) {
#if defined(PERCH_X86) && defined(__AVX__) && !defined(__AVX512F__)
  if constexpr (sizeof(T) == 8) {
    const __m256d even = in_register(_mm256_unpacklo_pd(value.re, value.im));
    const __m256d odd = in_register(_mm256_unpackhi_pd(value.re, value.im));
    write(0, bit_cast<Complex<T>>(_mm256_castpd256_pd128(even)));
    write(1, bit_cast<Complex<T>>(_mm256_castpd256_pd128(odd)));
    write(2, bit_cast<Complex<T>>(_mm256_extractf128_pd(even, 1)));
    write(3, bit_cast<Complex<T>>(_mm256_extractf128_pd(odd, 1)));
    return;
  }
#endif
  PERCH_UNROLL
  for (int lane = 0; lane < static_cast<int>(sizeof(Lanes) / sizeof(T)); ++lane)
    write(lane, Complex<T>{value.re[lane], value.im[lane]});
}

}  // namespace PERCH_ISA
}  // namespace perch::fmm::detail
