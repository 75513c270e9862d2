#pragma once

#include <cstddef>

/// These limits are far above real use, yet low enough to reject a deck quickly. docs/decks.md lists them.
namespace perch::app::deck_limits {

inline constexpr std::size_t file_bytes = std::size_t{256} << 10;

/// The deck's size after expanding its aliases, and again after expanding its defaults and sweeps.
inline constexpr std::size_t expanded_bytes = std::size_t{2} << 20;

inline constexpr std::size_t text_bytes = 4096;
inline constexpr std::size_t keys_per_map = 64;
inline constexpr std::size_t nesting = 16;
inline constexpr std::size_t cases = 4096;

}  // namespace perch::app::deck_limits
