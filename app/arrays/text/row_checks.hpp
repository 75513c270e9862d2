#pragma once

#include "arrays/file_spec.hpp"
#include "arrays/scan/text_file.hpp"
#include "arrays/text/heading.hpp"
#include "arrays/text/rows.hpp"

namespace perch::app {

/// Checks the blank and comment lines below a table's header, since one may have been meant as a row.
class SkippedLines {
 public:
  SkippedLines(const Heading& heading, char separator) : heading_(heading), separator_(separator) {}

  /// Call for every line of the file, in order.
  void observe(const RowCursor& row);

  /// Throws InputError if a skipped line may be a row and no key of the deck says which. `width` counts columns.
  void check(const FileSpec& spec, std::int64_t width, const std::string& origin) const;

  /// For the run's output: "skipped line 1".
  std::string remark() const;

 private:
  /// What the comment lines since the last row or blank line hold.
  enum class Run { none, hashes, comment };

  void observe_comment(const RowCursor& row);

  const Heading& heading_;
  char separator_;
  int last_row_ = 0;
  std::int64_t rows_ = 0;
  std::int64_t between_ = 0;  ///< The number of lines skipped between the first row and the last.

  Run run_ = Run::none;
  int run_start_ = 0;
  int hashes_ = 0;  ///< The first line with a cell full of hashes; 0 if none.

  bool gap_has_comment_ = false;
  int gap_empty_row_ = 0;
  int empty_row_ = 0;  ///< The first line between two rows that holds only separators.
  int blank_ = 0;      ///< The first blank line between two rows, in a gap without comments.
  std::int64_t blank_gaps_ = 0;
  int first_gap_ = 0;  ///< The number of lines in the first gap.
  bool even_gaps_ = true;
};

/// Checks for a spreadsheet's total, which would otherwise be read as data.
class TotalRows {
 public:
  TotalRows(const Heading& heading, char separator) : heading_(heading), separator_(separator) {}

  /// Call for every row, in order. `labelled`: the deck leaves out columns, which may hold labels.
  void observe(std::string_view row, int line, bool labelled);

  /// Throws InputError if a row is labelled as a total, or if the last row sums the others and chance is unlikely.
  void check(const Array& table, const std::string& origin) const;

 private:
  const Heading& heading_;
  char separator_;
  NumberedLine last_;
  NumberedLine named_;  ///< The first row with a label such as "Total".
};

}  // namespace perch::app
