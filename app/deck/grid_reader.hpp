#pragma once

#include "deck/array_reader.hpp"

namespace perch::app {

/// Adds the settings that KeyKind::grid describes.
void read_grid(const DeckValue& grid, ArrayReader& arrays, Case& deck_case);

}  // namespace perch::app
