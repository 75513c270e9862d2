#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/array.hpp"
#include "model/error.hpp"

namespace perch::app {

/// The text of one number, and its line; 0 if it has none.
struct Cell {
  std::string text;
  int line = 0;
};

struct Cells {
  std::vector<Cell> values;
  Shape shape;
  bool from_c = false;  ///< So a leading zero means octal.
};

/// A file's text in UTF-8 with plain line ends and spaces, and without comments. Lines keep their numbers.
std::string clean_text(std::string_view bytes, const std::string& origin);

std::string_view trim(std::string_view text);

/// The start of a text in quotes, safe to print.
std::string excerpt(std::string_view text);

inline bool starts_with(std::string_view text, std::string_view start) { return text.substr(0, start.size()) == start; }
inline bool is_digit(char c) { return c >= '0' && c <= '9'; }

inline InputError error_at(const std::string& origin, int line, const std::string& cause) {
  return {Location{origin, line}, "", cause};
}

}  // namespace perch::app
