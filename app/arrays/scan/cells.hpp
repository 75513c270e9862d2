#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "model/array.hpp"

namespace perch::app {

/// The text of one number, and its line number or 0.
struct Cell {
  std::string_view text;
  int line = 0;
};

using CellVisitor = std::function<void(const Cell&)>;

/// The numbers of a text. Each visit parses the text again, so that only the values take memory.
struct Cells {
  std::function<void(const CellVisitor&)> visit;  ///< Throws InputError unless the cells fill the shape.
  Shape shape;
  std::int64_t count = 0;                               ///< An upper bound on the cells of a visit.
  bool from_c = false;                                  ///< If so, a leading zero means octal.
  std::function<std::string(const Cell&)> advice = {};  ///< Appended to the error for a cell that is no number.
  std::optional<DType> declared = {};                   ///< In C: the type that the numbers are converted to.
};

/// Parses the cells. Without a dtype, the numbers decide the type. Throws InputError with `origin` and the line.
ArrayPtr array_from_cells(const Cells& cells, std::optional<DType> dtype, const std::string& origin);

}  // namespace perch::app
