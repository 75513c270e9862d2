#pragma once

// Converts a user's indices to table slots. The index type is a run-time value, because the branch on it is uniform
// across threads and compiling each type with each placement would multiply the build time by eight.

#include <cstdint>
#include <type_traits>

#include <perch/backend/streaming.hpp>
#include <perch/core/divisor.hpp>
#include <perch/kernels/lut/options.hpp>
#include <perch/launch/traits.hpp>

namespace perch::detail {

template <int N>
using Slots = Pack<std::uint32_t, N>;

template <int Bytes>
using Unsigned = std::conditional_t<
    Bytes == 1, std::uint8_t,
    std::conditional_t<Bytes == 2, std::uint16_t, std::conditional_t<Bytes == 4, std::uint32_t, std::uint64_t>>>;

/// Maps an index, given as raw bits, into [0, size).
struct IndexRule {
  enum Mode : int { none, from_end, clip, mask, wrap };
  std::uint32_t sign = 0;  ///< The type's sign bit, or bit 31 for 64 bits; 0 if it is unsigned.
  Divisor size;
  Mode mode = none;

  IndexRule() = default;

  IndexRule(Bounds bounds, int bytes, bool is_signed, std::int64_t entries)
      : sign(is_signed ? 1U << (8 * min(bytes, 4) - 1) : 0), size(entries) {
    const std::int64_t values = std::int64_t{1} << (8 * min(bytes, 4));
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

  /// Converts indices to 32-bit values that map to the same slots.
  template <class Bits, int N>
  PERCH_INLINE Slots<N> narrow(const Pack<Bits, N>& bits) const {
    Slots<N> slots;
    PERCH_EACH
    for (int i = 0; i < N; ++i) slots[i] = static_cast<std::uint32_t>(bits[i]);
    if constexpr (sizeof(Bits) == 8) {
      if (mode != clip && mode != wrap) return slots;
      PERCH_EACH
      for (int i = 0; i < N; ++i) {
        const bool below = (bits[i] >> 32 & sign) != 0;
        const std::uint64_t distance = below ? ~bits[i] : bits[i];
        const auto near =
            static_cast<std::uint32_t>(mode == clip ? min<std::uint64_t>(distance, size.value) : distance % size.value);
        slots[i] = below ? ~near : near;
      }
    }
    return slots;
  }

  template <int N>
  PERCH_INLINE void apply(Slots<N>& slots) const {
    const std::uint32_t negative = sign;
    const std::uint32_t count = size.value;
    if (mode == none) return;
    if (mode == from_end) {
      each(slots, [&](std::uint32_t x) { return (x & negative) != 0 ? x - 2 * negative + count : x; });
    } else if (mode == clip) {
      each(slots, [&](std::uint32_t x) { return (x & negative) != 0 ? 0 : min(x, count - 1); });
    } else if (mode == mask) {
      each(slots, [&](std::uint32_t x) { return x & (count - 1); });
    } else {
      take_remainders(slots);
    }
  }

  /// The modes `none` and `mask`, as a mask.
  PERCH_INLINE std::uint32_t kept_bits() const { return mode == mask ? size.value - 1 : ~0U; }

  /// The mode `wrap`.
  template <int N>
  PERCH_INLINE void take_remainders(Slots<N>& slots) const {
    const std::uint32_t negative = sign;
    const Divisor count = size;
    if (negative == 0) {
      each(slots, [&](std::uint32_t x) { return count.remainder(x); });
    } else {
      each(slots, [&](std::uint32_t x) {
        const bool below = (x & negative) != 0;
        const std::uint32_t rest = count.remainder(below ? 2 * negative - 1 - x : x);
        return below ? count.value - 1 - rest : rest;
      });
    }
  }

 private:
  template <int N, class Fold>
  PERCH_INLINE static void each(Slots<N>& slots, const Fold& fold) {
    PERCH_EACH
    for (int i = 0; i < N; ++i) slots[i] = fold(slots[i]);
  }
};

/// Where a pack lies in the index and output arrays. `count` is below the pack's size in a tail, and may be negative.
struct Extent {
  std::int64_t first;
  int count;
};

inline namespace PERCH_ISA {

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

  /// Reads B packs of N, with all loads issued before the first is used. Slots past a tail are 0.
  template <int WidestIndex, int N, int B>
  PERCH_INLINE Slots<B * N> read(const Extent (&extents)[B]) const {
    Slots<B * N> slots;
    if (index_bytes == 1 || WidestIndex == 1) {
      slots = read_as<std::uint8_t, N>(extents);
    } else if (index_bytes == 2 || WidestIndex == 2) {
      if constexpr (WidestIndex >= 2) slots = read_as<std::uint16_t, N>(extents);
    } else if (index_bytes == 4 || WidestIndex == 4) {
      if constexpr (WidestIndex >= 4) slots = read_as<std::uint32_t, N>(extents);
    } else {
      if constexpr (WidestIndex >= 8) slots = read_as<std::uint64_t, N>(extents);
    }
    index_rule.apply(slots);
    return slots;
  }

  template <class Bits, int N, int B>
  PERCH_INLINE Slots<B * N> read_as(const Extent (&extents)[B]) const {
    const auto* from = static_cast<const Bits*>(indices);
    Pack<Pack<Bits, N>, B> bits;
    if (aligned && extents[B - 1].count == N) {
      PERCH_UNROLL
      for (int b = 0; b < B; ++b) bits[b] = load_once<N>(from + extents[b].first);
    } else {
      PERCH_UNROLL
      for (int b = 0; b < B; ++b) bits[b] = load_first<N>(from + extents[b].first, extents[b].count);
    }
    return index_rule.narrow(bit_cast<Pack<Bits, B * N>>(bits));
  }

  /// Runs all rounds on the slots side by side, so that their latencies overlap. `find(slots)` does the lookups.
  template <int N, class Find>
  PERCH_INLINE Pack<T, N> chain(Slots<N> slots, const Find& find) const {
    using Bits = Pack<Unsigned<sizeof(T)>, N>;
    const std::uint32_t kept = value_rule.kept_bits();
    // Rounds that need only a mask have a loop of their own, since a GPU has no time to test the mode in each.
    const int masked_rounds = value_rule.mode == IndexRule::wrap ? 0 : rounds;
    PERCH_NO_UNROLL
    for (int round = 1;; ++round) {
      Pack<T, N> values;
      PERCH_NO_UNROLL
      for (;; ++round) {
        values = find(slots);
        if (!std::is_integral_v<T> || round >= masked_rounds) break;
        const auto bits = bit_cast<Bits>(values);
        PERCH_EACH
        for (int i = 0; i < N; ++i) slots[i] = static_cast<std::uint32_t>(bits[i]) & kept;
      }
      if (!std::is_integral_v<T> || round >= rounds) return values;
      slots = value_rule.narrow(bit_cast<Bits>(values));
      value_rule.take_remainders(slots);
    }
  }

  template <int N, int B>
  PERCH_INLINE void write(const Extent (&extents)[B], const Pack<T, B * N>& values) const {
    const auto packs = bit_cast<Pack<Pack<T, N>, B>>(values);
    if (aligned && extents[B - 1].count == N) {
      PERCH_UNROLL
      for (int b = 0; b < B; ++b) store_once(out + extents[b].first, packs[b], large);
    } else {
      PERCH_UNROLL
      for (int b = 0; b < B; ++b) store_first(out + extents[b].first, packs[b], extents[b].count);
    }
  }
};

}  // namespace PERCH_ISA
}  // namespace perch::detail
