#pragma once

// Reading some values of a record, in the widest loads that a processor has.

#include <cstdint>

#include <perch/backend/lanes.hpp>

namespace perch::detail {

/// Element I of a record of N values. It is read as part of a whole word, and the compiler merges the reads of one
/// word.
template <int I, int N, class T>
PERCH_INLINE T element(const T* record) {
#ifdef PERCH_GPU_PASS
  constexpr int word = alignof(Pack<T, N>) / sizeof(T);
  return load_pack<word>(record + I / word * word)[I % word];
#else
  return record[I];
#endif
}

/// The elements `Which` of a record of N values.
///
/// A GPU's assembler would put off some words of a long record to save registers. By then the threads of scattered
/// points have evicted its line from the L1 cache, which costs a fifth of the speed. It keeps relaxed loads in order.
template <int N, int... Which, class T>
PERCH_INLINE Pack<T, sizeof...(Which)> elements(const T* record) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 700
  if constexpr (sizeof(T) * N > 16) {
    constexpr int halves = sizeof(T) * N / 8;
    const auto is_wanted = [](int half) { return ((Which * sizeof(T) / 8 == half) || ...); };
    Pack<std::uint64_t, halves> bits = {};
    PERCH_UNROLL
    for (int half = 0; half < halves; ++half) {
      const std::uint64_t* from = reinterpret_cast<const std::uint64_t*>(record) + half;
      if (!is_wanted(half)) continue;
      if (!is_wanted(half ^ 1)) {
        asm volatile("ld.relaxed.cta.b64 %0, [%1];" : "=l"(bits[half]) : "l"(from));
      } else if (half % 2 == 0) {
        asm volatile("ld.relaxed.cta.v2.b64 {%0, %1}, [%2];" : "=l"(bits[half]), "=l"(bits[half + 1]) : "l"(from));
      }
    }
    return {{bit_cast<Pack<T, 8 / sizeof(T)>>(bits[Which * sizeof(T) / 8])[Which % (8 / sizeof(T))]...}};
  } else {
    return {{element<Which, N>(record)...}};
  }
#else
  return {{element<Which, N>(record)...}};
#endif
}

/// Whether a record fills one of a CPU's vector registers.
#ifdef PERCH_X86
template <class T, int N>
constexpr bool fits_vector = is_power_of_two(N) && sizeof(T) * N >= 16 && sizeof(T) * N <= vector_bytes;
#else
template <class T, int N>
constexpr bool fits_vector = false;
#endif

}  // namespace perch::detail
