#pragma once

#include "arrays/text.hpp"
#include "arrays/text_source.hpp"

namespace perch::app {

/// The numbers of a cleaned text in rows and columns, below any title and header. The shape is [rows, columns].
Cells parse_delimited(std::string_view text, const TextSpec& spec);

}  // namespace perch::app
