#include "arrays/decimal_mark.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace perch::app {
namespace {

/// Whether a whole number has `mark` between all its thousands: 1,234,567.
bool is_grouped(std::string_view text, char mark) {
  if (starts_with(text, "-") || starts_with(text, "+")) text.remove_prefix(1);
  if (text.size() < 5 || text.size() % 4 == 0 || text.front() == '0') return false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if ((text.size() - at) % 4 == 0 ? text[at] != mark : !is_digit(text[at])) return false;
  }
  return true;
}

char other_mark(char mark) { return mark == ',' ? '.' : ','; }

/// The decimal mark that a number proves its file to use, if any.
char proven_mark(std::string_view text) {
  const std::size_t last = text.find_last_of(".,");
  if (last == std::string_view::npos) return '\0';
  const char mark = text[last];
  if (text.find(mark) != last) return is_grouped(text, mark) ? other_mark(mark) : '\0';
  return is_grouped(text, mark) ? '\0' : mark;
}

}  // namespace

void use_decimal_points(std::vector<Cell>& cells, bool doubt_points, const std::string& origin) {
  const auto proof =
      std::find_if(cells.begin(), cells.end(), [](const Cell& cell) { return proven_mark(cell.text) != '\0'; });
  if (proof == cells.end()) {
    for (const Cell& cell : cells) {
      const bool comma = is_grouped(cell.text, ',');
      if (!comma && !(doubt_points && is_grouped(cell.text, '.'))) continue;
      throw error_at(
          origin, cell.line,
          fmt::format("the {} in {} may mark decimals or thousands; remove it, or add a 0 if it marks decimals",
                      comma ? "comma" : "point", excerpt(cell.text)));
    }
    return;
  }
  const Cell witness = *proof;
  const char decimal = proven_mark(witness.text);
  const char thousands = other_mark(decimal);
  for (Cell& cell : cells) {
    std::string& text = cell.text;
    if (text.find(thousands) != std::string::npos) {
      if (!is_grouped(std::string_view(text).substr(0, text.find(decimal)), thousands) ||
          text.find(thousands, text.find(decimal)) != std::string::npos) {
        throw error_at(origin, cell.line,
                       fmt::format("{} is not a number if \"{}\" marks decimals, as in {} on line {}", excerpt(text),
                                   decimal, excerpt(witness.text), witness.line));
      }
      text.erase(std::remove(text.begin(), text.end(), thousands), text.end());
    }
    std::replace(text.begin(), text.end(), ',', '.');
  }
}

}  // namespace perch::app
