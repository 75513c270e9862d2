#pragma once

#include <functional>

#include "arrays/file_spec.hpp"
#include "arrays/scan/comments.hpp"
#include "arrays/scan/text_file.hpp"
#include "arrays/strings.hpp"

namespace perch::app {

inline constexpr std::string_view any_separator = " \t,;|\"";

/// How CSV writers mark a missing value in a single column.
inline constexpr std::string_view empty_cell = R"("")";

/// Iterates over the fields of a row, without padding and quotes. A space as the separator means any run of blanks.
class FieldCursor {
 public:
  FieldCursor(std::string_view row, char separator) : row_(row), separator_(separator) {}

  bool next();
  std::string_view text() const { return text_; }
  std::int64_t index() const { return index_; }

 private:
  std::string_view row_;
  char separator_;
  std::size_t at_ = 0;
  std::string_view text_;
  std::int64_t index_ = -1;
};

std::int64_t count_fields(std::string_view row, char separator);
std::int64_t count_filled(std::string_view row, char separator);

/// Empty if the row has no such field.
std::string_view field_at(std::string_view row, char separator, std::int64_t index);

/// Iterates over the lines of a table, without comments, and with Fortran's and C++'s number forms rewritten.
class RowCursor {
 public:
  RowCursor(const TextFile& file, const FileSpec& spec);

  bool next_line();

  /// Moves to the next filled line at or below line `first`. False at the end, or after the deck's `rows`.
  bool next_row(int first);

  const CommentFilter& line() const { return line_; }
  int number() const { return line_.number(); }
  std::string_view text() const { return text_; }

  /// Whether the line holds more than separators.
  bool is_filled() const { return filled_; }

  /// From now on drops the semicolon that ends a line, as in MATLAB.
  void drop_terminators() { terminated_ = true; }

  /// Whether the whole line is a comment.
  bool is_comment() const { return !line_.comment().empty() && trim(line_.text()).empty(); }

  /// Sets the test for which comment lines are rows under `comments: false`. The default is has_number.
  void set_row_test(std::function<bool(std::string_view)> is_row) { is_row_ = std::move(is_row); }

 private:
  CommentFilter line_;
  std::optional<bool> comments_;
  std::function<bool(std::string_view)> is_row_;
  std::int64_t rows_left_;
  bool complex_;
  bool any_filled_;
  bool terminated_ = false;
  bool filled_ = false;
  std::string rewritten_;
  std::string split_;
  std::string_view text_;
};

/// Whether any word of a line is a number.
bool has_number(std::string_view line);

/// The first `(a, b)` of two numbers, which is how Fortran and C++ print a complex number. Empty if there is none.
std::string_view find_pair(std::string_view text);

}  // namespace perch::app
