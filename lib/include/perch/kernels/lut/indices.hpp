#pragma once

// From a user's indices to slots of the table. The index type is a run-time value: the switch on it is the same in
// every thread, and compiling each type with each placement would multiply the build by eight.

#include <cstdint>
#include <type_traits>

#include <perch/backend/memory.hpp>
#include <perch/kernels/lut/options.hpp>
#include <perch/launch/traits.hpp>

namespace perch::detail {

template <int N>
using Slots = Pack<std::uint32_t, N>;

template <int Bytes>
using Unsigned = std::conditional_t<
    Bytes == 1, std::uint8_t,
    std::conditional_t<Bytes == 2, std::uint16_t, std::conditional_t<Bytes == 4, std::uint32_t, std::uint64_t>>>;

/// Brings the bits of an integer into [0, size).
struct IndexRule {
  enum Mode : int { none, from_end, clip, mask, wrap };
  std::uint64_t sign = 0;  ///< The type's sign bit; 0 if it is unsigned.
  std::uint32_t size = 1;
  Mode mode = none;

  IndexRule() = default;

  IndexRule(Bounds bounds, int bytes, bool is_signed, std::int64_t entries)
      : sign(is_signed ? std::uint64_t{1} << (8 * bytes - 1) : 0), size(static_cast<std::uint32_t>(entries)) {
    const std::int64_t values = bytes < 4 ? std::int64_t{1} << (8 * bytes) : std::int64_t{1} << 32;
    if (!is_signed && entries >= values) {
      mode = none;
    } else if (bounds == Bounds::clip) {
      mode = clip;
    } else if (bounds == Bounds::wrap) {
      mode = is_power_of_two(entries) && entries <= values ? mask : wrap;
    } else {
      mode = is_signed ? from_end : none;
    }
  }

  template <class Bits, int N>
  PERCH_INLINE Slots<N> operator()(const Pack<Bits, N>& bits) const {
    using Wide = std::conditional_t<sizeof(Bits) == 8, std::uint64_t, std::uint32_t>;
    const auto negative = static_cast<Wide>(sign);
    const std::uint32_t count = size;
    Slots<N> slots;
    const auto each = [&](const auto& fold) {
      PERCH_EACH
      for (int i = 0; i < N; ++i) slots[i] = static_cast<std::uint32_t>(fold(static_cast<Wide>(bits[i])));
    };
    if (mode == none) {
      each([](Wide x) { return x; });
    } else if (mode == mask) {
      each([&](Wide x) { return x & (count - 1); });
    } else if (mode == from_end) {
      each([&](Wide x) { return (x & negative) != 0 ? x - 2 * negative + count : x; });
    } else if (mode == clip) {
      each([&](Wide x) { return (x & negative) != 0 ? 0 : min<Wide>(x, count - 1); });
    } else {
      each([&](Wide x) {
        const bool below = (x & negative) != 0;
        const Wide rest = (below ? 2 * negative - 1 - x : x) % count;
        return below ? count - 1 - rest : rest;
      });
    }
    return slots;
  }
};

/// Where a pack lies in the index and output arrays. `count` is below the pack's size in a tail, and may be negative.
struct Extent {
  std::int64_t first;
  int count;
};

/// The index and output arrays of a lookup.
template <class T>
struct LookupStreams {
  const void* indices;
  T* out;
  IndexRule index_rule;
  IndexRule value_rule;  ///< For the rounds after the first.
  int rounds;
  std::uint8_t index_bytes;
  bool aligned;  ///< Whole packs can move in one access.
  bool large;

  TuningFacts tuning_facts(std::int64_t count) const { return {count, {rounds, index_bytes, index_rule.mode}}; }

  /// Reads B packs, with all loads issued before the first is used. Slots past a tail are 0.
  template <int WidestIndex, int N, int B>
  PERCH_INLINE void read(const Extent (&extents)[B], Slots<N> (&slots)[B]) const {
    if (index_bytes == 1 || WidestIndex == 1) return read_as<std::uint8_t>(extents, slots);
    if constexpr (WidestIndex >= 2) {
      if (index_bytes == 2) return read_as<std::uint16_t>(extents, slots);
    }
    if constexpr (WidestIndex >= 8) {
      if (index_bytes == 8) return read_as<std::uint64_t>(extents, slots);
    }
    if constexpr (WidestIndex >= 4) read_as<std::uint32_t>(extents, slots);
  }

  template <class Bits, int N, int B>
  PERCH_INLINE void read_as(const Extent (&extents)[B], Slots<N> (&slots)[B]) const {
    const auto* from = static_cast<const Bits*>(indices);
    Pack<Bits, N> bits[B];
    if (aligned && extents[B - 1].count == N) {
      PERCH_UNROLL
      for (int b = 0; b < B; ++b) bits[b] = load_once<N>(from + extents[b].first);
    } else {
      PERCH_UNROLL
      for (int b = 0; b < B; ++b) bits[b] = load_first<N>(from + extents[b].first, extents[b].count);
    }
    PERCH_UNROLL
    for (int b = 0; b < B; ++b) slots[b] = index_rule(bits[b]);
  }

  /// Runs all rounds on B packs side by side, so that their latencies overlap. `find(b, slots)` does the lookups.
  template <int N, int B, class Find>
  PERCH_INLINE void chain(Slots<N> (&slots)[B], Pack<T, N> (&values)[B], const Find& find) const {
    using Bits = Pack<Unsigned<sizeof(T)>, N>;
    for (int round = 1;; ++round) {
      PERCH_UNROLL
      for (int b = 0; b < B; ++b) values[b] = find(b, slots[b]);
      if (!std::is_integral_v<T> || round >= rounds) return;
      if (value_rule.mode == IndexRule::mask) {
        PERCH_UNROLL
        for (int b = 0; b < B; ++b) {
          PERCH_EACH
          for (int i = 0; i < N; ++i) slots[b][i] = bit_cast<Unsigned<sizeof(T)>>(values[b][i]) & (value_rule.size - 1);
        }
      } else {
        PERCH_UNROLL
        for (int b = 0; b < B; ++b) slots[b] = value_rule(bit_cast<Bits>(values[b]));
      }
    }
  }

  template <int N>
  PERCH_INLINE void write(const Extent& extent, const Pack<T, N>& values) const {
    if (aligned && extent.count == N) {
      store_once(out + extent.first, values, large);
    } else {
      store_first(out + extent.first, values, extent.count);
    }
  }
};

}  // namespace perch::detail
