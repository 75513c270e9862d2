#pragma once

#include <locale>
#include <sstream>
#include <string>

namespace perch::fmm {

/// A number for a message.
inline std::string with_digits(int digits, double value) {
  std::ostringstream text;
  text.imbue(std::locale::classic());
  text.precision(digits);
  text << value;
  return text.str();
}

}  // namespace perch::fmm
