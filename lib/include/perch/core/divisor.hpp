#pragma once

#include <cstdint>

#include <perch/core/compat.hpp>

namespace perch::detail {

/// Divides 32-bit numbers by multiplying with a reciprocal, and corrects the quotient, which may be one too small. GPUs
/// and CPU vector units have no integer division.
struct Divisor {
  std::uint32_t value = 1;
  std::uint32_t reciprocal = ~0U;

  Divisor() = default;
  explicit Divisor(std::int64_t divisor)
      : value(static_cast<std::uint32_t>(max<std::int64_t>(1, divisor))), reciprocal(~0U / value) {}

  PERCH_INLINE std::uint32_t remainder(std::uint32_t number) const {
    const std::uint32_t rest = number - estimate(number) * value;
    return min(rest, rest - value);
  }

  /// Replaces `number` by its quotient, and returns the remainder.
  PERCH_INLINE std::uint32_t split(std::uint32_t& number) const {
    const std::uint32_t quotient = estimate(number);
    const std::uint32_t rest = number - quotient * value;
    number = rest < value ? quotient : quotient + 1;
    return min(rest, rest - value);
  }

 private:
  PERCH_INLINE std::uint32_t estimate(std::uint32_t number) const {
    return static_cast<std::uint32_t>(std::uint64_t{number} * reciprocal >> 32);
  }
};

}  // namespace perch::detail
