#pragma once

#include "arrays/columns.hpp"

namespace perch::app {

/// Watches a table's first named column, if the deck leaves it out: it may give the rows numbers of their own.
class KeyColumn {
 public:
  KeyColumn(const Heading& heading, const ChosenColumns& chosen);

  /// Takes every row in turn.
  void observe(std::string_view row);

  /// Empty unless the column holds rising whole numbers other than 0, 1, 2, ..
  std::string name() const { return counts_from_zero_ ? "" : name_; }

  int index() const { return static_cast<int>(index_); }

 private:
  char separator_;
  std::string name_;  ///< Empty once the column is ruled out.
  std::int64_t index_ = 0;
  std::int64_t rows_ = 0;
  double previous_ = 0;
  bool counts_from_zero_ = true;
};

}  // namespace perch::app
