#pragma once

#include <deque>

#include "arrays/file_spec.hpp"
#include "arrays/scan/text_file.hpp"

namespace perch::app {

/// What stands above the numbers of a table.
struct Heading {
  int first_row = 0;           ///< The line on which the numbers start.
  std::string row_start;       ///< The start of that line.
  KeptLine header;             ///< The last line above it that is neither blank nor a comment.
  bool underlined = false;     ///< Whether a rule of dashes follows the header.
  KeptLine title;              ///< The one before that.
  KeptLine empty_row;          ///< A line of separators alone, between the header and the numbers.
  std::deque<KeptLine> above;  ///< The last lines with any text, without the marks of comments: where names may be.
};

/// With `skip` the numbers start below it, with named columns below their names, and otherwise below the titles.
Heading find_heading(const TextFile& file, const FileSpec& spec);

/// For a table with this separator and width whose titles were told from its numbers by their looks: throws InputError
/// if one of them may be a row.
void doubt_titles(const Heading& heading, char separator, std::int64_t width, const std::string& origin);

/// Throws InputError if an empty row right above the numbers may be a first row whose values are missing.
void doubt_empty_row(const Heading& heading, char separator, const std::string& origin);

/// Whether a word could not be a damaged number or a mark for a missing one.
bool is_name(std::string_view word);

}  // namespace perch::app
