#pragma once

#include "arrays/scan/cells.hpp"

namespace perch::app {

/// Decides from all the numbers of a file whether the point or the comma marks decimals. The other marks thousands.
class DecimalMark {
 public:
  /// Without other evidence, 1.234 has a decimal point; if `point_may_group`, it is ambiguous.
  explicit DecimalMark(bool point_may_group) : point_may_group_(point_may_group) {}

  void observe(const Cell& cell);

  /// The cell with a decimal point and no thousands marks, valid until the next call. Observe all cells first.
  /// Throws InputError if the mark is ambiguous, or if the cells disagree.
  Cell with_point(const Cell& cell, const std::string& origin);

 private:
  bool point_may_group_;
  char decimal_ = '\0';
  std::string example_;  ///< For messages: the number that decided the mark, or else the first ambiguous one.
  int example_line_ = 0;
  std::string plain_;
};

bool is_number_with_either_mark(std::string_view text);

}  // namespace perch::app
