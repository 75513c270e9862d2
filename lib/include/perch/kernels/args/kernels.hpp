#pragma once

// x <- x * c0[0] + c1[1] / c0[2] + s, with the constants passed in three ways. Each list is padded to three numbers.

#include <cstdint>

#include <perch/placement/list.hpp>

namespace perch::detail {

inline constexpr int list_length = 3;

/// The update. `Steps` is the trip count, or 0 to take it from `steps`.
template <int Steps>
struct Recurrence {
  float* x;
  int steps;

  PERCH_INLINE void apply(std::int64_t i, float factor, float term) const {
    float value = x[i];
    if constexpr (Steps > 0) {
      PERCH_UNROLL
      for (int step = 0; step < Steps; ++step) value = value * factor + term;
    } else {
      for (int step = 0; step < steps; ++step) value = value * factor + term;
    }
    x[i] = value;
  }

  /// `c(list, k)` reads the constants. A sum per column keeps three additions in flight.
  template <class Constants>
  PERCH_INLINE void apply_lists(std::int64_t i, const Constants& c, int lists) const {
    float sums[list_length] = {};
    for (int list = 2; list < lists; ++list) {
      PERCH_UNROLL
      for (int k = 0; k < list_length; ++k) sums[k] += c(list, k);
    }
    apply(i, c(0, 0), c(1, 1) / c(0, 2) + (sums[0] + sums[1] + sums[2]));
  }
};

/// One struct, which is a table and so can be in any placement.
template <int Steps>
struct StructArguments {
  // Each trip count is a kernel of its own, so only the placements that arguments usually have get them.
  using placements =
      std::conditional_t<Steps == 0, AllPlacements, Placements<placement::Global, placement::ByValue, placement::Constant>>;
  static constexpr bool convergent_lookups = true;
  Recurrence<Steps> recurrence;

  template <class Table>
  PERCH_INLINE void operator()(std::int64_t i, const Table& constants) const {
    recurrence.apply_lists(
        i, [&](int list, int k) { return constants(list * list_length + k); }, constants.size() / list_length);
  }
};

/// A pointer for each list, in a plain Kokkos functor.
template <int Steps, int Capacity>
struct PointerArguments {
  Recurrence<Steps> recurrence;
  int lists;
  const float* pointers[Capacity];

  PERCH_INLINE void operator()(std::int64_t i) const {
    recurrence.apply_lists(
        i, [&](int list, int k) { return pointers[list][k]; }, lists);
  }
};

/// Every number as a member of a plain Kokkos functor, read at a fixed offset as a named scalar would be.
template <int Steps, int Capacity>
struct ScalarArguments {
  Recurrence<Steps> recurrence;
  float scalars[Capacity][list_length];

  PERCH_INLINE void operator()(std::int64_t i) const {
    recurrence.apply_lists(
        i, [&](int list, int k) { return scalars[list][k]; }, Capacity);
  }
};

}  // namespace perch::detail
