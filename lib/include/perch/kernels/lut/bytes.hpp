#pragma once

#include <cstdint>

#include <perch/backend/streaming.hpp>

namespace perch::detail {

inline namespace PERCH_ISA {

/// SharedLookup's commonest case: byte indices that are all in range, in aligned arrays. As a separate kernel, it never
/// widens the indices on a CPU, and needs few enough registers for full occupancy on a GPU. A GPU uses it only for
/// one-byte entries.
template <class Space, class T>
struct ByteLookup {
  static constexpr bool convergent_lookups = true;
  static constexpr int length = is_host<Space> ? cache_line : 16;
  static constexpr int packs_per_item = is_host<Space> ? 1024 : 1;
  static constexpr int item_bytes = (1 + sizeof(T)) * packs_per_item * length;

  const std::uint8_t* indices;
  T* out;
  std::int64_t count;
  bool large;

  std::int64_t items() const { return divide_up(count, packs_per_item * length); }

  template <class Table>
  PERCH_INLINE void operator()(std::int64_t item, const Table& table) const {
    const std::uint8_t* from = indices + item * packs_per_item * length;
    T* to = out + item * packs_per_item * length;
    const bool streams = large;
    const auto bytes =
        static_cast<int>(min<std::int64_t>(packs_per_item * length, count - item * packs_per_item * length));
    for (int at = 0; at < packs_per_item * length && (at == 0 || at < bytes); at += length) {
      prefetch(from, at + CpuParameters::prefetch_bytes, length);
      const bool whole = at + length <= bytes;
      const Pack<T, length> values =
          table(whole ? load_once<length>(from + at) : load_first<length>(from + at, bytes - at));
      if (whole) {
        store_once(to + at, values, streams);
      } else {
        store_first(to + at, values, bytes - at);
      }
    }
    finish_streaming();
  }
};

}  // namespace PERCH_ISA
}  // namespace perch::detail
