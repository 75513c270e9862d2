#pragma once

#include "arrays/file_spec.hpp"
#include "arrays/scan/text_file.hpp"
#include "arrays/text/heading.hpp"

namespace perch::app {

struct Separator {
  char mark = '\t';         ///< A space stands for any run of blanks.
  bool terminated = false;  ///< Semicolons end the rows, and separate nothing.
};

/// The separator of a table that holds only numbers. Throws InputError if the table can be read in two ways.
Separator find_separator(const TextFile& file, const FileSpec& spec, const Heading& heading);

}  // namespace perch::app
