#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace perch::app {

/// A number as a deck or a flag spells it.
struct DeckNumber {
  double value = 0;
  std::optional<std::uint64_t> magnitude;  ///< The exact absolute value, if the number is whole and fits.
  bool is_real = false;                    ///< Written as a real, like 2.0 or 1e6, even if it is whole.

  std::optional<std::int64_t> integer() const;

  /// The number in decimal without loss. A real always has a point or an exponent.
  std::string plain_text() const;
};

/// Reads 12, -0.5, 1e6, 1_000_000, 2^20, 0xff, 0b101, 64KiB, 1.5 GB, .inf and .nan, in any locale.
std::optional<DeckNumber> parse_deck_number(std::string_view text);

}  // namespace perch::app
