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

  /// Whether a line has a row's number of fields, and numbers in the chosen ones.
  bool fits(std::string_view line) const;

  /// The chosen fields of a row, in the deck's order. Throws InputError if one is missing, or may have slipped.
  const std::vector<std::string_view>& fields_of(std::string_view row, int line);

 private:
  /// The fields of a row: all, up to the last that is not empty, and the numbers that it starts with.
  struct Width {
    std::int64_t all = 0;
    std::int64_t filled = 0;
    std::int64_t numbers = 0;
  };

  Width width_of(std::string_view row) const;

  const std::string& origin_;
  char separator_ = ' ';
  std::vector<std::pair<std::int64_t, std::size_t>> places_;  ///< Each field's index and its place in the result.
  Width first_;
  int first_line_;
  std::vector<std::string_view> fields_;
};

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
