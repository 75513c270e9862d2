#include "deck/number.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>

#include <perch/engine/names.hpp>

namespace perch::app {
namespace {

struct SizeUnit {
  std::string_view name;
  std::uint64_t bytes;
};

constexpr std::array<SizeUnit, 9> size_units{{{"KiB", 1ULL << 10},
                                              {"MiB", 1ULL << 20},
                                              {"GiB", 1ULL << 30},
                                              {"TiB", 1ULL << 40},
                                              {"kB", 1'000},
                                              {"MB", 1'000'000},
                                              {"GB", 1'000'000'000},
                                              {"TB", 1'000'000'000'000},
                                              {"B", 1}}};

DeckNumber whole_number(std::uint64_t value) { return {static_cast<double>(value), value, false}; }

DeckNumber real_number(double value) {
  const bool whole = value < 0x1p64 && value == std::floor(value);
  return {value, whole ? std::optional(static_cast<std::uint64_t>(value)) : std::nullopt, true};
}

template <class T, class... Base>
std::optional<T> read_fully(std::string_view text, Base... base) {
  T value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base...);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

std::optional<DeckNumber> read_whole(std::string_view digits, int base) {
  const auto value = read_fully<std::uint64_t>(digits, base);
  return value ? std::optional(whole_number(*value)) : std::nullopt;
}

std::optional<DeckNumber> read_decimal(std::string_view text) {
  if (const auto whole = read_whole(text, 10)) return whole;
  if (text.empty() || text.front() == '-') return std::nullopt;
  if (engine::same_name(text, ".inf") || engine::same_name(text, ".nan")) text.remove_prefix(1);
  const auto value = read_fully<double>(text);
  return value ? std::optional(real_number(*value)) : std::nullopt;
}

std::optional<DeckNumber> read_power(std::string_view base_text, std::string_view exponent_text) {
  const auto base = read_decimal(base_text);
  const auto exponent = read_fully<int>(exponent_text);
  if (!base || !exponent) return std::nullopt;
  const double value = std::pow(base->value, *exponent);
  if (!std::isfinite(value)) return std::nullopt;
  if (base->is_real || !base->magnitude || *exponent < 0) return real_number(value);
  if (*base->magnitude < 2) return whole_number(static_cast<std::uint64_t>(value));
  std::uint64_t exact = 1;
  for (int i = 0; i < *exponent; ++i) {
    if (__builtin_mul_overflow(exact, *base->magnitude, &exact)) return real_number(value);
  }
  return whole_number(exact);
}

std::optional<DeckNumber> read_size(std::string_view count_text, const SizeUnit& unit) {
  if (count_text.back() == ' ') count_text.remove_suffix(1);
  const auto count = read_decimal(count_text);
  if (!count) return std::nullopt;
  DeckNumber size = real_number(count->value * static_cast<double>(unit.bytes));
  size.is_real = !size.magnitude;
  return size;
}

std::optional<DeckNumber> read_unsigned(std::string_view text) {
  if (text.size() > 2 && text[0] == '0') {
    if (text[1] == 'x' || text[1] == 'X') return read_whole(text.substr(2), 16);
    if (text[1] == 'o') return read_whole(text.substr(2), 8);
    if (text[1] == 'b') return read_whole(text.substr(2), 2);
  }
  if (const auto number = read_decimal(text)) return number;
  if (const auto caret = text.find('^'); caret != std::string_view::npos) {
    return read_power(text.substr(0, caret), text.substr(caret + 1));
  }
  for (const auto& unit : size_units) {
    if (text.size() <= unit.name.size()) continue;
    const std::size_t split = text.size() - unit.name.size();
    if (engine::same_name(text.substr(split), unit.name)) return read_size(text.substr(0, split), unit);
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::int64_t> DeckNumber::integer() const {
  constexpr auto largest = static_cast<std::uint64_t>(std::numeric_limits<std::int64_t>::max());
  if (!magnitude || *magnitude > largest + (value < 0 ? 1 : 0)) return std::nullopt;
  return static_cast<std::int64_t>(value < 0 ? 0 - *magnitude : *magnitude);
}

std::string DeckNumber::plain_text() const {
  if (!is_real && magnitude) return (value < 0 ? "-" : "") + std::to_string(*magnitude);
  const std::string text = fmt::format("{}", value);
  return text.find_first_not_of("-0123456789") == std::string::npos ? text + ".0" : text;
}

std::optional<DeckNumber> parse_deck_number(std::string_view text) {
  const bool negative = !text.empty() && text.front() == '-';
  if (negative || (!text.empty() && text.front() == '+')) text.remove_prefix(1);
  if (text.empty() || text.front() == '_' || text.back() == '_') return std::nullopt;
  std::string compact(text);
  compact.erase(std::remove(compact.begin(), compact.end(), '_'), compact.end());
  auto number = read_unsigned(compact);
  if (number && negative) number->value = -number->value;
  return number;
}

}  // namespace perch::app
