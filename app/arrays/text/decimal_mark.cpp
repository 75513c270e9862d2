#include "arrays/text/decimal_mark.hpp"

#include <algorithm>

#include "arrays/errors.hpp"
#include "arrays/scan/literal.hpp"
#include "arrays/strings.hpp"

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

/// The decimal mark that this number implies; 0 if it is ambiguous or has none.
char implied_mark(std::string_view text) {
  const std::size_t last = text.find_last_of(".,");
  if (last == std::string_view::npos) return '\0';
  const char mark = text[last];
  if (text.find(mark) != last) return is_grouped(text, mark) ? other_mark(mark) : '\0';
  return is_grouped(text, mark) ? '\0' : mark;
}

/// Rewrites a number with a decimal point and no thousands marks. False if a thousands mark is misplaced.
bool use_point(std::string& text, char decimal) {
  const char thousands = other_mark(decimal);
  if (text.find(thousands) != std::string::npos) {
    if (!is_grouped(std::string_view(text).substr(0, text.find(decimal)), thousands) ||
        text.find(thousands, text.find(decimal)) != std::string::npos) {
      return false;
    }
    text.erase(std::remove(text.begin(), text.end(), thousands), text.end());
  }
  std::replace(text.begin(), text.end(), ',', '.');
  return true;
}

}  // namespace

bool is_number_with_either_mark(std::string_view text) {
  if (text.find(',') == std::string_view::npos && parse_literal(text)) return true;
  if (text.empty() || text.back() == ',') return false;
  for (const char decimal : {'.', ','}) {
    std::string plain(text);
    if (use_point(plain, decimal) && parse_literal(plain)) return true;
  }
  return false;
}

void DecimalMark::observe(const Cell& cell) {
  if (decimal_ != '\0') return;
  if (std::none_of(cell.text.begin(), cell.text.end(), [](char c) { return c == '.' || c == ','; })) return;
  decimal_ = implied_mark(cell.text);
  const bool ambiguous = is_grouped(cell.text, ',') || (point_may_group_ && is_grouped(cell.text, '.'));
  if (decimal_ == '\0' && (!ambiguous || example_line_ > 0)) return;
  example_ = cell.text;
  example_line_ = cell.line;
}

Cell DecimalMark::with_point(const Cell& cell, const std::string& origin) {
  if (decimal_ == '\0' && cell.line == example_line_) {
    throw error_at(origin, cell.line,
                   "the {} in {} may mark decimals or thousands; remove it, or add a 0 if it marks decimals",
                   is_grouped(example_, ',') ? "comma" : "point", excerpt(example_));
  }
  if (decimal_ == '\0' || (decimal_ == '.' && cell.text.find(',') == std::string_view::npos)) return cell;
  plain_ = cell.text;
  if (!use_point(plain_, decimal_)) {
    throw error_at(origin, cell.line, "{} is not a number if \"{}\" marks decimals, as in {} on line {}",
                   excerpt(cell.text), decimal_, excerpt(example_), example_line_);
  }
  return {plain_, cell.line};
}

}  // namespace perch::app
