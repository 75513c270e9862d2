#pragma once

// x <- x * c0[0] + c1[1] / c0[2] + s, with the constants passed in three ways. Each list is padded to three numbers.

#include <cstdint>

#include <perch/launch/traits.hpp>
#include <perch/placement/list.hpp>

namespace perch::detail {

inline constexpr int list_length = 3;

/// The update. `Steps` is the trip count, or 0 to take it from `steps`.
template <int Steps>
struct Recurrence {
  float* x;
  int steps;

  /// `c(k)` is element k of the concatenated lists, and `count` their total length.
  template <class Constants>
  PERCH_INLINE void apply(std::int64_t i, const Constants& c, int count) const {
    float value = x[i];  // Loaded first, so that its latency overlaps that of the constants.
    const float factor = c(0);
    const float term = c(list_length + 1) / c(2) + sum_after_c1(c, count);
    if constexpr (Steps > 0) {
      PERCH_UNROLL
      for (int step = 0; step < Steps; ++step) value = value * factor + term;
    } else {
      PERCH_NO_UNROLL
      for (int step = 0; step < steps; ++step) value = value * factor + term;
    }
    x[i] = value;
  }

  /// Sums blocks of eight lists into four accumulators: one dependent chain would dominate the launch's time.
  template <class Constants>
  PERCH_INLINE static float sum_after_c1(const Constants& c, int count) {
    constexpr int block = 8 * list_length;
    float sums[4] = {};
    int k = 2 * list_length;
    PERCH_NO_UNROLL
    for (; k + block <= count; k += block) {
      PERCH_UNROLL
      for (int j = 0; j < block; ++j) sums[j % 4] += c(k + j);
    }
    PERCH_NO_UNROLL
    for (; k < count; k += list_length) {
      PERCH_UNROLL
      for (int j = 0; j < list_length; ++j) sums[j] += c(k + j);
    }
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
  }
};

/// Passes the constants as one table, which can be in any placement.
template <int Steps>
struct StructArguments {
  // Each trip count is a separate kernel, so these are compiled only for the usual placements of arguments.
  using placements = std::conditional_t<Steps == 0, AllPlacements,
                                        Placements<placement::Global, placement::ByValue, placement::Constant>>;
  static constexpr bool convergent_lookups = true;
  Recurrence<Steps> recurrence;

  TuningFacts tuning_facts(std::int64_t items) const { return {items, {recurrence.steps}}; }

  template <class Table>
  PERCH_INLINE void operator()(std::int64_t i, const Table& constants) const {
    recurrence.apply(i, constants, constants.size());
  }
};

/// A pointer for each list, in a plain Kokkos functor.
template <int Steps, int Capacity>
struct PointerArguments {
  Recurrence<Steps> recurrence;
  int lists;
  const float* pointers[Capacity];

  PERCH_INLINE void operator()(std::int64_t i) const {
    recurrence.apply(
        i, [&](int k) { return pointers[k / list_length][k % list_length]; }, lists * list_length);
  }
};

/// Every number as a member of a plain Kokkos functor, and their number known at compile time.
template <int Steps, int Capacity>
struct ScalarArguments {
  Recurrence<Steps> recurrence;
  float scalars[Capacity * list_length];

  PERCH_INLINE void operator()(std::int64_t i) const {
    recurrence.apply(
        i, [&](int k) { return scalars[k]; }, Capacity * list_length);
  }
};

}  // namespace perch::detail
