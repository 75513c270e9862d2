#include "arrays/scan/literal.hpp"

#include <algorithm>
#include <charconv>
#include <string>

#include "arrays/strings.hpp"

namespace perch::app {
namespace {

template <class T, class Format>
std::errc parse_whole(std::string_view text, T& value, Format format) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, format);
  return end == text.data() + text.size() ? error : std::errc::invalid_argument;
}

std::optional<Literal> parse_integer_literal(std::string_view text, bool octal) {
  const std::string_view suffix = text.substr(text.find_last_not_of("ul") + 1);
  text.remove_suffix(suffix.size());
  int base = octal && starts_with(text, "0") ? 8 : 10;
  if (starts_with(text, "0x") || starts_with(text, "0b")) {
    base = text[1] == 'x' ? 16 : 2;
    text.remove_prefix(2);
  }
  Literal number;
  const std::errc error = parse_whole(text, number.magnitude, base);
  number.real = static_cast<double>(number.magnitude);
  number.suffix = suffix.find('u') != std::string_view::npos ? 'u' : '\0';
  if (error == std::errc::result_out_of_range && base == 10) {
    number.kind = Literal::Kind::huge_integer;
    if (parse_whole(text, number.real, std::chars_format::fixed) == std::errc()) return number;
  }
  if (error != std::errc() || suffix.size() > 3) return std::nullopt;
  return number;
}

/// Fortran leaves out the E before an exponent of three digits: 0.1000-119.
void restore_exponent_mark(std::string& text) {
  constexpr std::size_t shortest = std::string_view(".100-119").size();
  if (text.size() < shortest || text.find('.') > 1) return;
  const std::size_t sign = text.size() - 4;
  if ((text[sign] == '-' || text[sign] == '+') && text[sign + 1] != '0' && sign > text.find('.') + 3 &&
      text.find_first_not_of(".0123456789") == sign) {
    text.insert(sign, "e");
  }
}

std::optional<Literal> parse_float_literal(std::string text, LiteralRules rules) {
  Literal number{Literal::Kind::real};
  if (text == ".inf" || text == ".nan") text.erase(0, 1);
  const bool hex = starts_with(text, "0x");
  if (hex) {
    if (text.find('p') == std::string::npos) return std::nullopt;
    text.erase(0, 2);
  } else {
    if (text.find_first_of(".edn") == std::string::npos) return std::nullopt;
    std::replace(text.begin(), text.end(), 'd', 'e');  // Fortran's 1.0d-3
    if (!rules.from_c) restore_exponent_mark(text);
  }
  if (text != "inf" && (text.back() == 'f' || text.back() == 'l')) {
    number.suffix = text.back() == 'f' ? 'f' : '\0';
    text.pop_back();
  }
  if (starts_with(text, "-")) return std::nullopt;
  const auto format = hex ? std::chars_format::hex : std::chars_format::general;
  const bool single = rules.single || (rules.from_c && number.suffix == 'f');
  if (float rounded = 0; single && parse_whole(text, rounded, format) == std::errc()) {
    number.real = rounded;
  } else if (parse_whole(text, number.real, format) != std::errc()) {
    return std::nullopt;
  }
  return number;
}

std::optional<Literal> parse_real_literal(std::string_view text, LiteralRules rules) {
  const bool negative = starts_with(text, "-");
  if (negative || starts_with(text, "+")) text.remove_prefix(1);
  std::optional<Literal> number = parse_integer_literal(text, rules.from_c);
  if (!number) number = parse_float_literal(std::string(text), rules);
  if (number && negative) {
    number->negative = true;
    number->real = -number->real;
  }
  return number;
}

/// Parses `1.5-2j` or `1.5-2i`, given without the last letter.
std::optional<Literal> parse_complex_literal(std::string_view text, LiteralRules rules) {
  std::size_t sign = text.find_last_of("+-");
  if (sign != std::string_view::npos && sign > 1 && text[sign - 1] == 'e') sign = text.find_last_of("+-", sign - 2);
  if (sign == std::string_view::npos) sign = 0;
  const auto real = parse_real_literal(sign == 0 ? "0" : text.substr(0, sign), rules);
  const auto imaginary = parse_real_literal(text.substr(sign), rules);
  if (!real || !imaginary) return std::nullopt;
  return Literal{Literal::Kind::complex, false, 0, real->real, imaginary->real};
}

/// The fast path for plain decimals, which make up most of any large file.
std::optional<Literal> parse_plain_literal(std::string_view text, LiteralRules rules) {
  Literal number;
  number.negative = starts_with(text, "-");
  if (number.negative) text.remove_prefix(1);
  if (text.empty() || !is_digit(text.front())) return std::nullopt;
  if (all_digits(text)) {
    if ((rules.from_c && text.front() == '0') || parse_whole(text, number.magnitude, 10) != std::errc()) return {};
    number.real = static_cast<double>(number.magnitude);
  } else {
    if (rules.single || parse_whole(text, number.real, std::chars_format::general) != std::errc()) return {};
    number.kind = Literal::Kind::real;
  }
  if (number.negative) number.real = -number.real;
  return number;
}

}  // namespace

std::optional<Literal> parse_literal(std::string_view text, LiteralRules rules) {
  if (const auto number = parse_plain_literal(text, rules)) return number;
  if (starts_with(text, "(") && text.back() == ')') {
    text = text.substr(1, text.size() - 2);
    // Only NumPy's complex numbers may be in parentheses: in accounts, (5) means -5.
    if (text.empty() || text.back() != 'j') return std::nullopt;
  }
  const bool hex = text.find_first_of("xX") != std::string_view::npos;
  std::string plain;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    const bool inside = at > 0 && at + 1 < text.size() && (hex || (is_digit(text[at - 1]) && is_digit(text[at + 1])));
    if (!inside || (c != '_' && c != '\'')) plain += c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  }
  if (plain == "true" || plain == "false") plain = plain == "true" ? "1" : "0";
  if (plain.empty()) return std::nullopt;
  if (plain.back() != 'j' && plain.back() != 'i') return parse_real_literal(plain, rules);
  plain.pop_back();
  return parse_complex_literal(plain, rules);
}

}  // namespace perch::app
