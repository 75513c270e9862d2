#pragma once

#include "arrays/code/c_type.hpp"
#include "arrays/file_spec.hpp"
#include "arrays/scan/text_file.hpp"

namespace perch::app {

/// A list in braces or square brackets, with its declaration.
struct Declaration {
  std::string name;
  int line = 0;
  std::int64_t token = 0;  ///< The token index of its opening bracket.
  Shape extents;           ///< As declared; -1 for an extent that is not a plain number.
  Shape macro_extents;     ///< The same, with the values of #define filled in.
  CType type;
  bool is_std_array = false;
  bool is_fragment = false;  ///< It is the whole file, without braces.
  bool by_rows = false;      ///< Semicolons or line ends close its rows, as in MATLAB and .spi1d files.
};

/// The list that the deck names, or else the file's only list of numbers. Nothing if the text looks like a table.
/// Throws InputError, with the names to choose from, if there are several.
std::optional<Declaration> choose_list(const TextFile& file, const FileSpec& spec, bool is_source);

}  // namespace perch::app
