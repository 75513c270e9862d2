#pragma once

#include "arrays/text_source.hpp"

namespace perch::app {

/// Whether a cleaned text holds numbers in braces, as C writes them, or starts with them in square brackets.
bool has_initialiser(std::string_view text);

/// The numbers of the text's one initialiser. Nested braces, or the declared extents, give the shape.
Cells parse_initialiser(std::string_view text, const std::string& origin);

}  // namespace perch::app
