#pragma once

// How a tabulated function is stored and searched. A choice changes its speed, and its results only by rounding.

#include <array>
#include <cstdint>

namespace perch {

enum class ValueLayout : std::uint8_t {
  automatic,    ///< Each function has the layout that a rule picked for it.
  interleaved,  ///< The quantities of a node are adjacent, and padded for wide loads.
  packed,       ///< The corners of a cell, or the coefficients of a cubic, are adjacent.
  slopes        ///< On one uneven axis, each node also holds its slopes.
};

enum class KnotSearch : std::uint8_t {
  guide,  ///< A guide table narrows the search to a few knots.
  bisection
};

inline constexpr std::array<ValueLayout, 3> value_layouts{ValueLayout::interleaved, ValueLayout::packed,
                                                          ValueLayout::slopes};

inline const char* to_string(ValueLayout layout) {
  return std::array<const char*, 4>{"default", "interleaved", "packed", "slopes"}[static_cast<int>(layout)];
}

inline const char* to_string(KnotSearch search) { return search == KnotSearch::guide ? "guide" : "bisection"; }

namespace detail {

struct Storage {
  ValueLayout layout = ValueLayout::automatic;
  KnotSearch search = KnotSearch::guide;
};

}  // namespace detail
}  // namespace perch
