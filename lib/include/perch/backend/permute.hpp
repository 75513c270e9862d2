#pragma once

// Tables of up to 256 bytes that are read by moving data between lanes: warp shuffles on CUDA, vector permutes on x86.

#include <cstdint>
#include <cstring>

#include <perch/backend/memory.hpp>
#include <perch/core/pack.hpp>

namespace perch::detail {

inline constexpr int permute_bytes = 256;

/// Lane l of a CUDA warp holds words l and l + 32 of the table.
template <class T>
class WarpTable {
 public:
  static constexpr int lanes = 32;
  static constexpr bool holds_type = sizeof(T) <= 2 || sizeof(T) % 4 == 0;

  /// `data` is padded to whole words.
  PERCH_INLINE WarpTable(const T* data, int count, int lane) {
    const auto* words = reinterpret_cast<const std::uint32_t*>(data);
    const int word_count = (count * static_cast<int>(sizeof(T)) + 3) / 4;
    low_ = lane < word_count ? words[lane] : 0;
    high_ = lane + lanes < word_count ? words[lane + lanes] : 0;
    has_high_ = word_count > lanes;
  }

  template <class Index>
  PERCH_INLINE T operator[](Index index) const {
    const auto byte = static_cast<unsigned>(index * sizeof(T));
    if constexpr (sizeof(T) < 4) {
      using Bits = std::conditional_t<sizeof(T) == 1, std::uint8_t, std::uint16_t>;
      return bit_cast<T>(static_cast<Bits>(word(byte / 4) >> (byte % 4 * 8)));
    } else {
      Pack<std::uint32_t, sizeof(T) / 4> value;
      PERCH_UNROLL
      for (int w = 0; w < static_cast<int>(sizeof(T) / 4); ++w) value[w] = word(byte / 4 + w);
      return bit_cast<T>(value);
    }
  }

 private:
  PERCH_INLINE std::uint32_t word([[maybe_unused]] unsigned position) const {
#ifdef __CUDA_ARCH__
    const std::uint32_t low = __shfl_sync(~0U, low_, position);
    if (!has_high_) return low;
    const std::uint32_t high = __shfl_sync(~0U, high_, position);
    return position < lanes ? low : high;
#else
    return 0;
#endif
  }

  std::uint32_t low_;
  std::uint32_t high_;
  bool has_high_;
};

inline namespace PERCH_ISA {

#if defined(PERCH_X86) && defined(__AVX2__)
inline constexpr bool has_vector_permutes = true;

#ifdef __AVX512VBMI__
class BytePermute {
 public:
  static constexpr int lanes = 64;

  explicit BytePermute(const void* table) { memcpy(quarters_, table, permute_bytes); }

  PERCH_INLINE void operator()(const std::uint8_t* indices, void* out) const {
    const __m512i index = _mm512_loadu_si512(indices);
    const __m512i low = _mm512_permutex2var_epi8(quarters_[0], index, quarters_[1]);
    const __m512i high = _mm512_permutex2var_epi8(quarters_[2], index, quarters_[3]);
    _mm512_storeu_si512(out, _mm512_mask_blend_epi8(_mm512_movepi8_mask(index), low, high));
  }

 private:
  __m512i quarters_[4];
};
#else
/// A byte shuffle reads 16 entries and gives 0 for a negative index. Lowering the index by 16 a step therefore keeps
/// the steps up to its own block, so each step holds its block XOR the one before. The table's two halves take the
/// steps together, and the index's top bit picks one. Steps of all zeros are left out, which makes a table that marks a
/// few characters cost two or three.
class BytePermute {
 public:
  static constexpr int lanes = 64;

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

  PERCH_INLINE void operator()(const std::uint8_t* indices, void* out) const {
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
    for (int v = 0; v < 2; ++v)
      _mm256_storeu_si256(static_cast<__m256i*>(out) + v, _mm256_blendv_epi8(low[v], high[v], index[v]));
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

/// A CPU's copy of the table. Packs that fill whole vectors are permuted; single lookups are plain loads.
template <class T>
class VectorTable {
 public:
  static constexpr bool holds_type = sizeof(T) == 1 || sizeof(T) == 4;

  VectorTable(const T* data, int count, int /*lane*/)
      : entries_(padded(data, count)), bytes_(&entries_), count_(count) {}

  template <class Index>
  PERCH_INLINE T operator[](Index index) const {
    return entries_[index];
  }

  template <class Index, int N, std::enable_if_t<N % (sizeof(T) == 1 ? BytePermute::lanes : word_lanes) == 0, int> = 0>
  PERCH_INLINE Pack<T, N> gather(const Pack<Index, N>& indices) const {
    Pack<std::conditional_t<sizeof(T) == 1, std::uint8_t, std::uint32_t>, N> slots;
    for (int i = 0; i < N; ++i) slots[i] = indices[i];
    Pack<T, N> values;
    if constexpr (sizeof(T) == 1) {
      for (int i = 0; i < N; i += BytePermute::lanes) bytes_(&slots[i], &values[i]);
    } else {
      for (int i = 0; i < N; i += word_lanes) permute_words(&entries_, count_, &slots[i], &values[i]);
    }
    return values;
  }

 private:
  using Entries = Pack<T, permute_bytes / sizeof(T)>;

  static Entries padded(const T* data, int count) { return load_first<permute_bytes / sizeof(T)>(data, count); }

  Entries entries_;
  BytePermute bytes_;
  int count_;
};
#else
inline constexpr bool has_vector_permutes = false;

template <class T>
struct VectorTable {
  static constexpr bool holds_type = false;
};
#endif

/// The sum of a pack's values. Compilers miss that x86 adds bytes eight at a time.
template <class Sum, class T, int N>
PERCH_INLINE Sum sum_of(const Pack<T, N>& pack) {
#if defined(PERCH_X86) && defined(__AVX2__)
  if constexpr (std::is_same_v<T, std::uint8_t> && N % 32 == 0) {
    __m256i sums = _mm256_setzero_si256();
    for (int i = 0; i < N; i += 32) {
      sums += _mm256_sad_epu8(_mm256_loadu_si256(reinterpret_cast<const __m256i*>(&pack[i])), _mm256_setzero_si256());
    }
    return sums[0] + sums[1] + sums[2] + sums[3];
  }
#endif
  Sum sum = 0;
  PERCH_EACH
  for (int i = 0; i < N; ++i) sum += pack[i];
  return sum;
}

}  // namespace PERCH_ISA
}  // namespace perch::detail
