#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "model/array.hpp"

namespace perch::app {

/// The text of one number, and its line; 0 if it has none.
struct Cell {
  std::string_view text;
  int line = 0;
};

using CellVisitor = std::function<void(const Cell&)>;

/// The numbers of a text, which are found anew for each visit so that only their values take memory.
struct Cells {
  std::function<void(const CellVisitor&)> visit;  ///< Throws InputError unless the cells fill the shape.
  Shape shape;
  std::int64_t count = 0;                               ///< No visit finds more.
  bool from_c = false;                                  ///< So a leading zero means octal.
  std::function<std::string(const Cell&)> advice = {};  ///< What to do about a cell that is no number.
  std::optional<DType> declared = {};                   ///< In C: the type that gives the numbers their values.
};

/// Without a dtype, the numbers decide the type. Throws InputError with `origin` and the line.
ArrayPtr array_from_cells(const Cells& cells, std::optional<DType> dtype, const std::string& origin);

}  // namespace perch::app
