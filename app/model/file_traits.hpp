#pragma once

#include <string>
#include <vector>

namespace perch::app {

/// What the pixels of an indexed image stand for.
enum class Palette { indices, colours };

/// The inputs that a curve's first and last rows belong to.
struct Domain {
  double low = 0;
  double high = 1;
};

/// What a file says about its values, beyond their type and shape.
struct FileTraits {
  int channels = 0;                  ///< Of an image; 0 for any other file.
  int white = 0;                     ///< An image's brightest sample; 0 for a palette's indices.
  bool indexed = false;              ///< The image has a palette.
  std::vector<Domain> domains = {};  ///< Of a .cube or .spi1d curve: one for each column.
  std::string key_column = {};       ///< The name of a first column that is left out, and rises but not as 0, 1, 2, ..
  int key_index = 0;                 ///< That column's number.
  int lines_above = 0;               ///< The lines above the rows of such a table.

  bool has_alpha() const { return channels == 2 || channels == 4; }
};

}  // namespace perch::app
