#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace perch::app {

/// A number as C, Python, Fortran, MATLAB, YAML or a spreadsheet writes it, with a point as its decimal mark.
struct Literal {
  enum class Kind { integer, huge_integer, real, complex };
  Kind kind = Kind::integer;
  bool negative = false;
  std::uint64_t magnitude = 0;  ///< The absolute value of an integer.
  double real = 0;              ///< The value or its real part, for every kind.
  double imaginary = 0;
  char suffix = '\0';  ///< C's `u` or `f`.
};

struct LiteralRules {
  bool from_c = false;  ///< A leading zero makes an integer octal, and 1.000-100 is no number.
  bool single = false;  ///< Round straight to float: through double, a few values would round twice.
};

/// Nothing if the text is not a number, or beyond a double's range.
std::optional<Literal> parse_literal(std::string_view text, LiteralRules rules = {});

}  // namespace perch::app
