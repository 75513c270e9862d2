#pragma once

#include "arrays/scan/cells.hpp"

namespace perch::app {

/// Which of point and comma marks a file's decimals, and which its thousands. All of its numbers together decide.
class DecimalMark {
 public:
  /// A point with no evidence either way is a decimal point, unless `doubt_points`.
  explicit DecimalMark(bool doubt_points) : doubt_points_(doubt_points) {}

  void observe(const Cell& cell);

  /// After all cells are observed: one of them with a decimal point and without thousands, valid until the next call.
  /// Throws InputError if the cells do not decide, or disagree.
  Cell with_point(const Cell& cell, const std::string& origin);

 private:
  bool doubt_points_;
  char decimal_ = '\0';
  std::string witness_;  ///< The number that proves the mark, or else the first that needs a proof.
  int witness_line_ = 0;
  std::string plain_;
};

bool is_number_with_either_mark(std::string_view text);

}  // namespace perch::app
