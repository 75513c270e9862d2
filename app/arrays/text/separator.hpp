#pragma once

#include "arrays/file_spec.hpp"
#include "arrays/scan/text_file.hpp"
#include "arrays/text/heading.hpp"

namespace perch::app {

struct Separator {
  char mark = '\t';         ///< A space stands for any run of blanks.
  bool terminated = false;  ///< Semicolons only end the rows.
};

/// What separates the values of a table that holds numbers alone. Throws InputError if it can be read in two ways.
Separator find_separator(const TextFile& file, const FileSpec& spec, const Heading& heading);

}  // namespace perch::app
