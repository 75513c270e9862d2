#pragma once

#include "arrays/file_spec.hpp"
#include "arrays/scan/text_file.hpp"
#include "arrays/text/heading.hpp"
#include "arrays/text/rows.hpp"

namespace perch::app {

/// Watches the lines that a table leaves out below its header, since one of them may have been meant as a row.
class Omissions {
 public:
  Omissions(const Heading& heading, char separator) : heading_(heading), separator_(separator) {}

  /// Takes every line of the file in turn.
  void observe(const RowCursor& row);

  /// For a table of this width: throws InputError if a line may have been a row, and the deck does not settle it.
  void check(const FileSpec& spec, std::int64_t width, const std::string& origin) const;

  /// "skipped line 1"
  std::string remark() const;

 private:
  /// The lines since the last row or blank line.
  enum class Run { none, hashes, comment };

  void observe_comment(const RowCursor& row);

  const Heading& heading_;
  char separator_;
  int last_row_ = 0;
  std::int64_t rows_ = 0;
  std::int64_t between_ = 0;  ///< Lines between the first row and the last.

  Run run_ = Run::none;
  int run_start_ = 0;
  int hashes_ = 0;  ///< The first line with a cell full of hashes.

  bool gap_has_comment_ = false;
  int gap_empty_row_ = 0;
  int empty_row_ = 0;  ///< The first line of separators alone that has rows on both sides.
  int blank_ = 0;      ///< Likewise, the first blank line with no comment beside it.
  std::int64_t blank_gaps_ = 0;
  int first_gap_ = 0;  ///< Its lines.
  bool even_gaps_ = true;
};

/// Watches for a spreadsheet's total, which reads like any other row.
class Totals {
 public:
  Totals(const Heading& heading, char separator) : heading_(heading), separator_(separator) {}

  /// Takes every row in turn. `labelled` if the table has columns that are left out.
  void observe(std::string_view row, int line, bool labelled);

  /// Throws InputError if a row is called a total, or if the last adds up the others as chance would not.
  void check(const Array& table, const std::string& origin) const;

 private:
  const Heading& heading_;
  char separator_;
  KeptLine last_;
  KeptLine named_;  ///< The first row with the label "Total".
};

}  // namespace perch::app
