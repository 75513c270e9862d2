#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "model/dtype.hpp"

namespace perch::app {

/// An IEEE binary16 number, which C++17 lacks.
class Half {
 public:
  Half() = default;

  /// Rounds to nearest, ties to even.
  explicit Half(double value) {
    const double size = std::abs(value);
    int magnitude = std::isnan(value) ? 0x7e00 : 0x7c00;
    if (size < 65520) {
      const int exponent = size < 0x1p-14 ? -14 : std::ilogb(size);
      // The leading 1 of the significand, and any carry from rounding, land in the exponent's bits.
      magnitude = ((exponent + 14) << 10) + static_cast<int>(std::nearbyint(std::ldexp(size, 10 - exponent)));
    }
    bits_ = static_cast<std::uint16_t>(magnitude | (std::signbit(value) ? 0x8000 : 0));
  }

  explicit operator double() const {
    const int exponent = (bits_ >> 10) & 31;
    const int fraction = bits_ & 1023;
    double size = exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(fraction + 1024, exponent - 25);
    if (exponent == 31) size = fraction == 0 ? HUGE_VAL : std::numeric_limits<double>::quiet_NaN();
    return (bits_ & 0x8000) != 0 ? -size : size;
  }

 private:
  std::uint16_t bits_ = 0;
};

/// The number of parts in an element: 2 if it is complex, else 1.
constexpr int parts_of(DType dtype) { return info(dtype).kind == 'c' ? 2 : 1; }

/// Calls `visit` with a zero of the C++ type of an element's parts. A bool is a uint8, since a file may hold any byte.
template <class Visitor>
auto visit_part_type(DType dtype, const Visitor& visit) {
  switch (dtype) {
    case DType::int8:
      return visit(std::int8_t{});
    case DType::int16:
      return visit(std::int16_t{});
    case DType::uint16:
      return visit(std::uint16_t{});
    case DType::int32:
      return visit(std::int32_t{});
    case DType::uint32:
      return visit(std::uint32_t{});
    case DType::int64:
      return visit(std::int64_t{});
    case DType::uint64:
      return visit(std::uint64_t{});
    case DType::float16:
      return visit(Half{});
    case DType::float32:
    case DType::complex64:
      return visit(float{});
    case DType::float64:
    case DType::complex128:
      return visit(double{});
    case DType::boolean:
    case DType::uint8:
      break;
  }
  return visit(std::uint8_t{});
}

/// Whichever of int64, uint64 and double holds every T.
template <class T>
using Widened = std::conditional_t<std::is_integral_v<T>,
                                   std::conditional_t<std::is_signed_v<T>, std::int64_t, std::uint64_t>, double>;

/// Stores a widened value in a T. False if an integer T does not hold it exactly, or if it overflows a float T.
template <class Wide, class T>
bool narrow_to(Wide value, T& out) {
  if constexpr (std::is_same_v<T, Half>) {
    out = Half(static_cast<double>(value));
    return !std::isinf(static_cast<double>(out)) || std::isinf(value);
  } else if constexpr (std::is_floating_point_v<T>) {
    out = static_cast<T>(value);
    return !std::isinf(out) || std::isinf(value);
  } else if constexpr (std::is_floating_point_v<Wide>) {
    constexpr double end = 2.0 * static_cast<double>(T{1} << (std::numeric_limits<T>::digits - 1));
    if (!(value >= static_cast<double>(std::numeric_limits<T>::min()) && value < end)) return false;
    out = static_cast<T>(value);
    return static_cast<double>(out) == value;
  } else {
    out = static_cast<T>(value);
    return static_cast<Wide>(out) == value && (out > 0) == (value > 0);
  }
}

}  // namespace perch::app
