#pragma once

#include "arrays/file_spec.hpp"
#include "arrays/scan/text_file.hpp"
#include "arrays/text/heading.hpp"

namespace perch::app {

/// The columns that a deck chooses from a table whose other columns may hold anything.
class ChosenColumns {
 public:
  /// Finds the separator under which those columns hold numbers. Throws InputError if a name is not in the header, or
  /// if two separators give different numbers.
  ChosenColumns(const TextFile& file, const FileSpec& spec, const Heading& heading);

  char separator() const { return separator_; }

  bool has(std::int64_t index) const;

  /// Whether a line could be a row: it has as many fields as the first, and numbers in the chosen ones.
  bool fits(std::string_view line) const;

  /// The chosen fields of a row, in the deck's order. Throws InputError if one is missing, or may be shifted.
  const std::vector<std::string_view>& fields_of(std::string_view row, int line);

 private:
  /// Three counts of a row's fields: all, those up to the last that is not empty, and the leading numbers.
  struct Width {
    std::int64_t all = 0;
    std::int64_t filled = 0;
    std::int64_t numbers = 0;
  };

  Width width_of(std::string_view row) const;

  const std::string& origin_;
  char separator_ = ' ';
  std::vector<std::pair<std::int64_t, std::size_t>>
      places_;  ///< Sorted: a field's index, and its column in the result.
  Width first_;
  int first_line_;
  std::vector<std::string_view> fields_;
};

/// Finds out whether the first named column, if the deck leaves it out, holds keys for the rows.
class KeyColumn {
 public:
  KeyColumn(const Heading& heading, const ChosenColumns& chosen);

  /// Call for every row, in order.
  void observe(std::string_view row);

  /// The column's name if it holds rising whole numbers other than 0, 1, 2, ..; otherwise empty.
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
