#include <perch/engine/report/format.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <cmath>

namespace perch::engine {
namespace {

/// The length of the UTF-8 character that starts `text`; 0 if it is malformed, overlong, a surrogate or too large.
std::size_t character_length(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return 1;
  if (lead < 0xC2 || lead > 0xF4) return 0;
  const std::size_t length = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
  if (text.size() < length) return 0;
  std::uint32_t code = lead & (0x7FU >> length);
  for (std::size_t i = 1; i < length; ++i) {
    const auto next = static_cast<unsigned char>(text[i]);
    if ((next & 0xC0U) != 0x80) return 0;
    code = code << 6U | (next & 0x3FU);
  }
  constexpr std::array<std::uint32_t, 3> least{0x80, 0x800, 0x10000};
  const bool surrogate = code >= 0xD800 && code <= 0xDFFF;
  return code < least[length - 2] || code > 0x10FFFF || surrogate ? 0 : length;
}

bool is_control(std::string_view character) {
  const auto lead = static_cast<unsigned char>(character[0]);
  return lead < 0x20 || lead == 0x7F || (lead == 0xC2 && static_cast<unsigned char>(character[1]) < 0xA0);
}

}  // namespace

std::string printable(std::string_view text) {
  std::string clean;
  while (!text.empty()) {
    const std::size_t length = character_length(text);
    const std::string_view character = text.substr(0, length == 0 ? 1 : length);
    clean += length == 0 ? "\uFFFD" : is_control(character) ? " " : character;
    text.remove_prefix(character.size());
  }
  return clean;
}

std::string joined(const std::vector<std::string>& parts, std::string_view separator) {
  return fmt::format("{}", fmt::join(parts, separator));
}

std::string figure_text(double value) {
  const double size = std::abs(value);
  if (!(size >= 1e-3 && size < 1e9)) return fmt::format("{:.3g}", value);
  int decimals = 0;
  for (double scaled = size; scaled < 99.95; scaled *= 10) ++decimals;
  return fmt::format("{:.{}f}", value, decimals);
}

std::string duration_text(double seconds) {
  constexpr std::array<const char*, 5> units{"s", "ms", "µs", "ns", "ps"};
  std::size_t unit = 0;
  for (; seconds > 0 && seconds < 0.9995 && unit + 1 < units.size(); ++unit) seconds *= 1000;
  return figure_text(seconds) + " " + units[unit];
}

std::string percent_text(double share) {
  if (!(std::abs(share) < 100)) return figure_text(100 * share) + "%";
  return fmt::format("{:.{}f}%", 100 * share, std::abs(share) < 0.0995 ? 1 : 0);
}

std::string size_text(std::int64_t bytes) {
  constexpr std::array<const char*, 5> units{"B", "KiB", "MiB", "GiB", "TiB"};
  auto value = static_cast<double>(bytes);
  std::size_t unit = 0;
  for (; value >= 1024 && unit + 1 < units.size(); ++unit) value /= 1024;
  return fmt::format("{:.{}f} {}", value, value == std::floor(value) ? 0 : 1, units[unit]);
}

std::string scalar_text(const Scalar& value) {
  return std::visit([](const auto& held) { return fmt::format("{}", held); }, value);
}

std::string parameters_text(const Parameters& parameters) {
  std::vector<std::string> parts;
  parts.reserve(parameters.size());
  for (const auto& [name, value] : parameters) parts.push_back(name + "=" + scalar_text(value));
  return joined(parts);
}

}  // namespace perch::engine
