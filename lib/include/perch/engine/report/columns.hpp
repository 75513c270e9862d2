#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace perch::engine {

inline constexpr std::size_t page_columns = 100;

/// Text broken at spaces to fit the page. The first line is indented by `indent`, the others by `indent + hang`.
std::string wrapped(std::string_view text, std::size_t indent = 0, std::size_t hang = 0);

using TextRow = std::vector<std::string>;

/// A table whose first column is left-aligned and the others right-aligned. A first cell that is too wide for the page
/// gets its own line.
std::string table_text(std::vector<TextRow> rows);

}  // namespace perch::engine
