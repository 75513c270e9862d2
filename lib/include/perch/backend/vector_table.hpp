#pragma once

#include <cstdint>
#include <type_traits>

#include <perch/backend/permute.hpp>

namespace perch::detail {
inline namespace PERCH_ISA {

#if defined(PERCH_X86) && defined(__AVX2__)
/// A CPU's copy of a table. Packs that fill whole vectors are permuted; single lookups are plain loads.
template <class T>
class VectorTable {
  static constexpr int width = sizeof(T);
  static constexpr int lanes = BytePermute::lanes;
  static constexpr int vectors = lanes / sizeof(ByteVector);

 public:
  static constexpr bool has_planes = width <= most_planes;
  static constexpr bool holds_type = has_planes || width == 4;
  static constexpr int capacity_bytes = has_planes ? width * permute_bytes : permute_bytes;

  VectorTable(const T* data, int count, int /*lane*/)
      : entries_(load_first<capacity_bytes / width>(data, count)), count_(count) {
    for (int plane = 0; plane < width && has_planes; ++plane) {
      std::uint8_t bytes[permute_bytes];
      for (int i = 0; i < permute_bytes; ++i)
        bytes[i] = reinterpret_cast<const std::uint8_t*>(&entries_)[i * width + plane];
      planes_[plane] = BytePermute(bytes);
    }
  }

  template <class Index>
  PERCH_INLINE T operator[](Index index) const {
    return entries_[index];
  }

  template <class Index, int N, std::enable_if_t<N % (width == 4 ? word_lanes : lanes) == 0, int> = 0>
  PERCH_INLINE Pack<T, N> gather(const Pack<Index, N>& indices) const {
    Pack<T, N> values;
    if (width == 4 && (!has_planes || count_ <= permute_bytes / 4)) {
      const auto slots = converted<std::uint32_t>(indices);
      for (int i = 0; i < N; i += word_lanes) permute_words(&entries_, count_, &slots[i], &values[i]);
    } else if constexpr (has_planes && N % lanes == 0) {
      const auto slots = converted<std::uint8_t>(indices);
      PERCH_UNROLL
      for (int i = 0; i < N; i += lanes) look_up<width>(&slots[i], &values[i]);
    } else {
      for (int i = 0; i < N; ++i) values[i] = entries_[indices[i]];
    }
    return values;
  }

  /// The first `Planes` bytes of each indexed entry, packed together.
  template <int Planes>
  PERCH_INLINE Pack<std::uint8_t, Planes * lanes> first_planes(const Pack<std::uint8_t, lanes>& indices) const {
    Pack<std::uint8_t, Planes * lanes> bytes;
    look_up<Planes>(&indices[0], &bytes);
    return bytes;
  }

  /// Byte `i % Planes` of the entry at each `indices[i]`.
  template <int Planes, int N>
  PERCH_INLINE Pack<std::uint8_t, N> alternating_planes(const Pack<std::uint8_t, N>& indices) const {
    Pack<std::uint8_t, N> bytes;
    PERCH_UNROLL
    for (int i = 0; i < N; i += lanes) {
      ByteVector found[Planes][vectors];
      PERCH_UNROLL
      for (int plane = 0; plane < Planes; ++plane) planes_[plane](&indices[i], found[plane]);
      blend_planes(found, i / lanes, &bytes[i]);
    }
    return bytes;
  }

  /// The sum of the entries at `count` indices, where `count` is a multiple of 64. Summing each plane separately avoids
  /// interleaving.
  template <bool Can = has_planes, std::enable_if_t<Can && std::is_integral_v<T>, int> = 0>
  PERCH_INLINE std::int64_t sum(const std::uint8_t* indices, int count) const {
    // Flipping the sign bit adds 2^(8 width - 1) to a signed entry and makes it unsigned. `total` subtracts that again.
    constexpr auto sign_bits = static_cast<long long>(std::is_signed_v<T> ? 0x8080808080808080U : 0);
    ByteVector sums[width] = {};
    for (int i = 0; i < count; i += lanes) {
      prefetch_pages(indices + i);
      PERCH_UNROLL
      for (int plane = 0; plane < width; ++plane) {
        ByteVector found[vectors];
        planes_[plane](indices + i, found);
        for (const ByteVector& bytes : found) sums[plane] += byte_sums(plane == width - 1 ? bytes ^ sign_bits : bytes);
      }
    }
    PERCH_UNROLL
    for (int plane = 1; plane < width; ++plane) sums[0] += sums[plane] << 8 * plane;
    std::int64_t total = std::is_signed_v<T> ? -(std::int64_t{count} << (8 * width - 1)) : 0;
    for (std::size_t i = 0; i < sizeof(ByteVector) / 8; ++i) total += sums[0][i];
    return total;
  }

 private:
  template <int Planes>
  PERCH_INLINE void look_up(const std::uint8_t* indices, void* out) const {
    ByteVector found[Planes][vectors];
    PERCH_UNROLL
    for (int plane = 0; plane < Planes; ++plane) planes_[plane](indices, found[plane]);
    if constexpr (Planes == 1) {
      memcpy(out, found, lanes);
    } else {
      interleave(found, out);
    }
  }

  template <class To, class From, int N>
  PERCH_INLINE static Pack<To, N> converted(const Pack<From, N>& from) {
    if constexpr (std::is_same_v<To, From>) {
      return from;
    } else {
      Pack<To, N> to;
      for (int i = 0; i < N; ++i) to[i] = static_cast<To>(from[i]);
      return to;
    }
  }

  BytePermute planes_[has_planes ? width : 1] = {};
  Pack<T, capacity_bytes / width> entries_;
  int count_;
};
#else
template <class T>
struct VectorTable {
  static constexpr bool holds_type = false;
  static constexpr int capacity_bytes = 0;
};
#endif

}  // namespace PERCH_ISA
}  // namespace perch::detail
