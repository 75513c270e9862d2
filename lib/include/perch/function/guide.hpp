#pragma once

// Guide tables, which narrow a search to a few knots. Kernels and the code that builds the tables share these types.

#include <cstdint>
#include <cstring>

#include <perch/core/handle.hpp>

namespace perch::detail {

/// The sign, the exponent and the leading bits of the mantissa. For a positive number they grow as its logarithm does.
template <class T>
PERCH_HOST_DEVICE inline int leading_bits(T x) {
  if constexpr (sizeof(T) == 4) {
    std::int32_t bits;
    memcpy(&bits, &x, sizeof(bits));
    return bits;
  } else {
    std::int64_t bits;
    memcpy(&bits, &x, sizeof(bits));
    return static_cast<int>(bits >> 32);
  }
}

/// Divides numbers into bins by the leading bits of their distance from `origin`. The bins are logarithmic if the
/// origin is close below the numbers, and nearly even if it is far below. A larger number is never in a lower bin.
template <class T>
struct Bins {
  T origin = 0;
  int first = 0;  ///< The leading bits of the least and of the greatest distance.
  int last = 0;
  std::uint32_t scale = 0;  ///< The bins in each step of the leading bits, times 2^32.

  /// From 0 to count() - 1, also for NaN.
  PERCH_HOST_DEVICE int of(T x) const {
    const int key = leading_bits(x - origin);
    const int not_below = key < first ? first : key;
    return of_key(not_below > last ? last : not_below);
  }

  PERCH_HOST_DEVICE int count() const { return of_key(last) + 1; }

  PERCH_HOST_DEVICE int of_key(int key) const {
    return static_cast<int>(std::uint64_t{static_cast<std::uint32_t>(key - first)} * scale >> 32);
  }
};

/// The intervals `first` to `first + more`, one of which holds a point.
struct Intervals {
  int first;
  int more;
};

/// Describes a table of 32-bit words, one for each bin and curve, that follows the knots. A word holds
/// Intervals::first above `more_bits` bits for Intervals::more. If those are all set, the whole curve must be searched.
template <class T>
struct KnotGuide {
  Bins<T> bins;
  int offset = 0;  ///< In words from the first knot.
  int more_bits = 0;

  PERCH_HOST_DEVICE unsigned whole_curve() const { return (1U << more_bits) - 1; }
  PERCH_HOST_DEVICE const std::uint32_t* words(const void* knots) const {
    return static_cast<const std::uint32_t*>(knots) + offset;
  }

  /// `more` is -1 for the whole curve.
  PERCH_HOST_DEVICE Intervals decode(std::uint32_t word) const {
    const unsigned more = word & whole_curve();
    return {static_cast<int>(word >> more_bits), more == whole_curve() ? -1 : static_cast<int>(more)};
  }
};

/// Two knots of an axis, between which an inverse lies.
template <class Index>
struct alignas(2 * sizeof(Index)) Bracket {
  Index low;
  Index high;
};

/// The most knots for which a Bracket has 8-bit indices. Beyond, they have 32 bits.
inline constexpr int most_short_bracket_knots = 256;

/// What the inverse along one axis needs to know about the values. It is in device memory, and not in the handle, so
/// that an update reaches every copy. `offset` is in bytes from the header of axis 0. The guide has a Bracket for each
/// column and bin.
template <class T>
struct alignas(16) InverseHeader {
  Bins<T> bins;            ///< Of the values times `direction`.
  std::int32_t direction;  ///< 1 if the values never fall along the axis, -1 if they never rise, and otherwise 0.
  std::int32_t offset;     ///< Of the error message if `direction` is 0, and otherwise of the guide; or one of these:
  static constexpr std::int32_t no_guide = 0;
  static constexpr std::int32_t has_infinities = -1;
};

}  // namespace perch::detail
