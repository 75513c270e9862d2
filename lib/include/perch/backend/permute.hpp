#pragma once

// Tables that an x86 CPU reads by permuting vectors.

#include <cstdint>
#include <cstring>

#include <perch/backend/memory.hpp>
#include <perch/backend/warp.hpp>
#include <perch/core/pack.hpp>

#ifdef PERCH_X86
#include <immintrin.h>
#endif

namespace perch::detail {

inline namespace PERCH_ISA {

#if defined(PERCH_X86) && defined(__AVX2__)
inline constexpr bool has_vector_permutes = true;

#ifdef __AVX512VBMI__
/// A table of multi-byte entries is stored as planes: plane p holds byte p of every entry.
inline constexpr int most_planes = 4;

using ByteVector = __m512i;

class BytePermute {
 public:
  static constexpr int lanes = 64;

  BytePermute() = default;
  explicit BytePermute(const void* table) { memcpy(quarters_, table, permute_bytes); }

  PERCH_INLINE void operator()(const std::uint8_t* indices, ByteVector* out) const {
    const __m512i index = _mm512_loadu_si512(indices);
    const __m512i low = _mm512_permutex2var_epi8(quarters_[0], index, quarters_[1]);
    const __m512i high = _mm512_permutex2var_epi8(quarters_[2], index, quarters_[3]);
    *out = _mm512_mask_blend_epi8(_mm512_movepi8_mask(index), low, high);
  }

 private:
  __m512i quarters_[4];
};

/// Sums each group of eight bytes into a 64-bit lane.
PERCH_INLINE ByteVector byte_sums(ByteVector bytes) { return _mm512_sad_epu8(bytes, ByteVector{}); }

/// In an array of `width`-byte entries: the mask of the bytes of its vector number `vector` that belong to `plane`.
constexpr std::uint64_t plane_mask(int width, int vector, int plane) {
  std::uint64_t mask = 0;
  for (int i = 0; i < 64; ++i) mask |= std::uint64_t{(64 * vector + i) % width == plane} << i;
  return mask;
}

template <int Width>
struct Interleaving {
  std::uint8_t entries[Width][64] = {};  ///< The entry that each byte belongs to.
  std::uint64_t masks[Width][Width] = {};

  constexpr Interleaving() {
    for (int i = 0; i < 64 * Width; ++i) entries[i / 64][i % 64] = i / Width;
    for (int i = 0; i < Width * Width; ++i) masks[i / Width][i % Width] = plane_mask(Width, i / Width, i % Width);
  }
};

template <int Width>
inline constexpr Interleaving<Width> interleaving;

/// Interleaves the planes into 64 whole entries.
template <int Width>
PERCH_INLINE void interleave(const ByteVector (&planes)[Width][1], void* out) {
  constexpr const Interleaving<Width>& order = interleaving<Width>;
  PERCH_UNROLL
  for (int v = 0; v < Width; ++v) {
    __m512i bytes = {};
    PERCH_UNROLL
    for (int p = 0; p < Width; ++p)
      bytes =
          _mm512_mask_permutexvar_epi8(bytes, order.masks[v][p], _mm512_loadu_si512(order.entries[v]), planes[p][0]);
    _mm512_storeu_si512(static_cast<__m512i*>(out) + v, bytes);
  }
}

/// Stores vector number `vector` of the array whose byte i comes from plane i % Width.
template <int Width>
PERCH_INLINE void blend_planes(const ByteVector (&planes)[Width][1], int vector, void* out) {
  __m512i bytes = planes[0][0];
  PERCH_UNROLL
  for (int p = 1; p < Width; ++p)
    bytes = _mm512_mask_blend_epi8(interleaving<Width>.masks[vector % Width][p], bytes, planes[p][0]);
  _mm512_storeu_si512(out, bytes);
}
#else
inline constexpr int most_planes = 1;

using ByteVector = __m256i;

PERCH_INLINE ByteVector byte_sums(ByteVector bytes) { return _mm256_sad_epu8(bytes, ByteVector{}); }

/// A byte shuffle looks up 16 entries, and gives 0 for a negative index. Step b shuffles with index - 16 b, so it
/// contributes to every index in block b or later. It stores block b XOR block b - 1, so the XOR of all steps is the
/// entry. Both halves of the table are looked up this way, and the index's top bit selects one. All-zero steps are
/// omitted, so a table that marks a few characters needs only two or three.
class BytePermute {
 public:
  static constexpr int lanes = 64;

  BytePermute() = default;
  explicit BytePermute(const void* table) {
    const auto change_at = [table](int half, int block) {
      const auto* entries = static_cast<const __m128i*>(table) + 8 * half + block;
      return _mm256_broadcastsi128_si256(_mm_loadu_si128(entries) ^
                                         (block == 0 ? _mm_setzero_si128() : _mm_loadu_si128(entries - 1)));
    };
    for (int block = 0; block < 8; ++block) {
      const Step step{change_at(0, block), change_at(1, block), _mm256_set1_epi8(static_cast<char>(16 * block))};
      if (_mm256_testz_si256(step.low | step.high, step.low | step.high) == 0) steps_[count_++] = step;
    }
  }

  PERCH_INLINE void operator()(const std::uint8_t* indices, ByteVector* out) const {
    __m256i index[2];
    __m256i within_half[2];
    __m256i low[2] = {};
    __m256i high[2] = {};
    for (int v = 0; v < 2; ++v) {
      index[v] = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(indices) + v);
      within_half[v] = index[v] & _mm256_set1_epi8(127);
    }
    PERCH_UNROLL
    for (int s = 0; s < 8; ++s) {
      if (s >= count_) break;
      for (int v = 0; v < 2; ++v) {
        const __m256i lowered = _mm256_subs_epi8(within_half[v], steps_[s].first);
        low[v] ^= _mm256_shuffle_epi8(steps_[s].low, lowered);
        high[v] ^= _mm256_shuffle_epi8(steps_[s].high, lowered);
      }
    }
    for (int v = 0; v < 2; ++v) out[v] = _mm256_blendv_epi8(low[v], high[v], index[v]);
  }

 private:
  struct Step {
    __m256i low;
    __m256i high;
    __m256i first;
  };
  Step steps_[8];
  int count_ = 0;
};
#endif

/// Looks up one vector of 32-bit indices in a table of `count` words, padded to permute_bytes.
#ifdef __AVX512F__
inline constexpr int word_lanes = 16;

PERCH_INLINE void permute_words(const void* table, int count, const std::uint32_t* indices, void* out) {
  const auto quarter = [&](int q) { return _mm512_loadu_si512(static_cast<const __m512i*>(table) + q); };
  const __m512i index = _mm512_loadu_si512(indices);
  __m512i value = _mm512_permutex2var_epi32(quarter(0), index, quarter(1));
  if (count > 32) {
    value = _mm512_mask_blend_epi32(_mm512_test_epi32_mask(index, _mm512_set1_epi32(32)), value,
                                    _mm512_permutex2var_epi32(quarter(2), index, quarter(3)));
  }
  _mm512_storeu_si512(out, value);
}
#else
inline constexpr int word_lanes = 8;

PERCH_INLINE void permute_words(const void* table, int count, const std::uint32_t* indices, void* out) {
  const __m256i index = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(indices));
  const auto from = [&](int block) {
    return _mm256_permutevar8x32_epi32(_mm256_loadu_si256(static_cast<const __m256i*>(table) + block), index);
  };
  __m256i value = from(0);
  for (int block = 1; 8 * block < count; ++block) {
    value = _mm256_blendv_epi8(value, from(block), _mm256_cmpgt_epi32(index, _mm256_set1_epi32(8 * block - 1)));
  }
  _mm256_storeu_si256(static_cast<__m256i*>(out), value);
}
#endif

#else
inline constexpr bool has_vector_permutes = false;
#endif

}  // namespace PERCH_ISA
}  // namespace perch::detail
