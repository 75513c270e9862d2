#pragma once

#include <deque>

#include "arrays/file_spec.hpp"
#include "arrays/scan/text_file.hpp"

namespace perch::app {

/// The lines above the numbers of a table.
struct Heading {
  int first_row = 0;               ///< The line on which the numbers start.
  std::string row_start;           ///< The text of that line, up to 4 KiB.
  NumberedLine header;             ///< The last line above the numbers that is neither blank nor a comment.
  bool underlined = false;         ///< Whether a line of dashes follows the header.
  NumberedLine title;              ///< The last such line above the header.
  NumberedLine empty_row;          ///< A line with only separators, between the header and the numbers.
  std::deque<NumberedLine> above;  ///< The last lines with any text, less comment marks: any may name the columns.
};

/// The numbers start below the `skip` lines; else below the names that `columns` gives; else below the titles.
Heading find_heading(const TextFile& file, const FileSpec& spec);

/// Throws InputError if the line that was taken for the header may be a damaged row. `width` counts columns.
void check_header(const Heading& heading, char separator, std::int64_t width, const std::string& origin);

/// Throws InputError if an empty row right above the numbers may be a first row whose values are missing.
void check_empty_row(const Heading& heading, char separator, const std::string& origin);

/// Whether a word is a name, as opposed to a damaged number or a marker for a missing one.
bool is_name(std::string_view word);

}  // namespace perch::app
