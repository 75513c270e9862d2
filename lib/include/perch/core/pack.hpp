#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include <perch/core/compat.hpp>

namespace perch {

namespace detail {

/// The largest power of two, up to a GPU's widest access, that divides `bytes`.
constexpr std::size_t access_alignment(std::size_t bytes) {
  std::size_t alignment = 16;
  while (bytes % alignment != 0) alignment /= 2;
  return alignment;
}

}  // namespace detail

/// N values, aligned so that they move in one access. Kokkos::Array has only its element's alignment.
template <class T, int N>
struct alignas(alignof(T) > 16 ? alignof(T) : detail::access_alignment(sizeof(T) * N)) Pack {
  T values[N];

  PERCH_INLINE T& operator[](int i) { return values[i]; }
  PERCH_INLINE const T& operator[](int i) const { return values[i]; }
};

namespace detail {

template <class To, class From>
PERCH_INLINE To bit_cast(const From& from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  memcpy(static_cast<void*>(&to), &from, sizeof(To));
  return to;
}

PERCH_INLINE bool is_aligned(const void* address, std::size_t alignment) {
  return reinterpret_cast<std::uintptr_t>(address) % alignment == 0;
}

/// Loads `count` values from any alignment, and zeroes the remaining elements.
template <int N, class T>
PERCH_INLINE Pack<T, N> load_first(const T* from, int count) {
  Pack<T, N> pack;
  PERCH_EACH
  for (int i = 0; i < N; ++i) pack[i] = i < count ? from[i] : T{};
  return pack;
}

template <int N, class T>
PERCH_INLINE void store_first(T* to, const Pack<T, N>& pack, int count) {
  PERCH_EACH
  for (int i = 0; i < N; ++i) {
    if (i < count) to[i] = pack[i];
  }
}

}  // namespace detail
}  // namespace perch
