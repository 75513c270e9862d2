#pragma once

#include <string>
#include <vector>

namespace perch::app {

/// Whether an indexed image is read as palette indices or as their colours.
enum class Palette { indices, colours };

/// The input values at a curve's first and last rows.
struct Domain {
  double low = 0;
  double high = 1;
};

/// What a file says about its values, beyond their type and shape.
struct FileTraits {
  int channels = 0;                  ///< An image's channel count; 0 for any other file.
  int white = 0;                     ///< An image's maximum sample value; 0 for palette indices.
  bool indexed = false;              ///< The image has a palette.
  std::vector<Domain> domains = {};  ///< For a .cube or .spi1d file: the domain of each column.
  std::string key_column = {};       ///< The name of an omitted first column whose values rise, but not as 0, 1, 2, ...
  int key_index = 0;                 ///< The index of `key_column`.
  int lines_above = 0;               ///< The lines before the first row of a table with a `key_column`.
  int cube_size = 0;                 ///< For a three-dimensional .cube: the knots along an edge.
  std::vector<int> transparent = {};  ///< The samples of the one colour that a PNG without alpha marks as such.

  bool has_alpha() const { return channels == 2 || channels == 4; }
};

}  // namespace perch::app
