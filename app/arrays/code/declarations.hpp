#pragma once

#include "arrays/code/c_type.hpp"
#include "arrays/file_spec.hpp"
#include "arrays/scan/text_file.hpp"

namespace perch::app {

/// A list in braces or square brackets, and what the code before it says about it.
struct Declaration {
  std::string name;
  int line = 0;
  std::int64_t token = 0;  ///< The index of its opening bracket.
  Shape extents;           ///< As declared, with -1 for what is no plain number.
  Shape macro_extents;     ///< The same, with the macros that stand for a number filled in.
  CType type;
  bool is_std_array = false;
  bool is_fragment = false;  ///< It is the whole file, without braces.
  bool by_rows = false;      ///< Semicolons or line ends close its rows, as in MATLAB and .spi1d files.
};

/// The list that the deck names, or else the file's only list of numbers. Nothing for a text that is rather a table.
/// Throws InputError, with the names to choose from.
std::optional<Declaration> choose_list(const TextFile& file, const FileSpec& spec, bool is_source);

}  // namespace perch::app
