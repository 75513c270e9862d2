#pragma once

// Stores that bypass the caches.

#include <perch/backend/memory.hpp>

#ifdef PERCH_X86
#include <immintrin.h>
#endif

namespace perch::detail {

inline namespace PERCH_ISA {

/// Copies whole cache lines to a line-aligned address with non-temporal stores. Call finish_streaming afterwards.
PERCH_INLINE void stream_lines(void* to, const void* from, std::size_t bytes) {
#if defined(PERCH_X86) && defined(__AVX512F__)
  for (std::size_t i = 0; i < bytes / 64; ++i) {
    _mm512_stream_si512(static_cast<__m512i*>(to) + i, _mm512_loadu_si512(static_cast<const __m512i*>(from) + i));
  }
#elif defined(PERCH_X86) && defined(__AVX__)
  for (std::size_t i = 0; i < bytes / 32; ++i) {
    _mm256_stream_si256(static_cast<__m256i*>(to) + i, _mm256_loadu_si256(static_cast<const __m256i*>(from) + i));
  }
#elif defined(PERCH_X86)
  for (std::size_t i = 0; i < bytes / 16; ++i) {
    _mm_stream_si128(static_cast<__m128i*>(to) + i, _mm_loadu_si128(static_cast<const __m128i*>(from) + i));
  }
#else
  memcpy(to, from, bytes);
#endif
}

PERCH_INLINE void finish_streaming() {
#ifdef PERCH_X86
  _mm_sfence();
#endif
}

/// As store_pack, for data that this kernel does not read again. If `large`, a CPU uses non-temporal stores.
template <int N, class T>
PERCH_INLINE void store_once(T* to, const Pack<T, N>& pack, [[maybe_unused]] bool large) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 700
  if constexpr (sizeof(pack) == 16) {
    const auto v = bit_cast<uint4>(pack);
    asm volatile("st.global.L1::no_allocate.v4.u32 [%0], {%1, %2, %3, %4};" ::"l"(to), "r"(v.x), "r"(v.y), "r"(v.z),
                 "r"(v.w)
                 : "memory");
  } else {
    store_pack(to, pack);
  }
#else
  if (sizeof(pack) % cache_line == 0 && large && is_aligned(to, cache_line)) {
    stream_lines(to, &pack, sizeof(pack));
  } else {
    store_pack(to, pack);
  }
#endif
}

/// A load and a store that a GPU's L2 cache evicts first, which leaves it to a large table.
template <class T>
PERCH_INLINE T load_streaming(const T* from) {
#ifdef __CUDA_ARCH__
  return __ldcs(from);
#else
  return *from;
#endif
}

template <int N, class T>
PERCH_INLINE void store_streaming(T* to, const Pack<T, N>& pack) {
#ifdef __CUDA_ARCH__
  static_assert(sizeof(pack) <= 16);
  __stcs(reinterpret_cast<Word<sizeof(pack)>*>(to), bit_cast<Word<sizeof(pack)>>(pack));
#else
  store_pack(to, pack);
#endif
}

}  // namespace PERCH_ISA

}  // namespace perch::detail
