#include "arrays/text/row_checks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "arrays/blocks.hpp"
#include "arrays/elements.hpp"
#include "arrays/errors.hpp"
#include "arrays/strings.hpp"

namespace perch::app {
namespace {

/// Whether a comment may be a spreadsheet's cell: #### for a number that is too wide, or an error in any language.
bool is_hash_fill(std::string_view comment) {
  const std::string_view word = comment.substr(0, comment.find_first_of(any_separator));
  const bool upper_case = starts_with(word, "#") && word.size() > 3 &&
                          std::none_of(word.begin(), word.end(), [](char c) { return c >= 'a' && c <= 'z'; });
  if (upper_case && word.find_first_of("!?/") != std::string_view::npos) return true;
  return starts_with(comment, "###") &&
         std::none_of(comment.begin(), comment.end(), [](char c) { return is_letter(c) && c != 'e' && c != 'E'; });
}

bool is_any_label(std::string_view text, std::initializer_list<std::string_view> labels) {
  if (!text.empty() && text.back() == ':') text.remove_suffix(1);
  return std::any_of(labels.begin(), labels.end(), [&](auto label) { return equals_ignoring_case(text, label); });
}

/// Whether a row has a word such as "total" or "mean". The list is broad, so it is applied only to the last row.
bool has_summary_word(std::string_view row) {
  for (std::string_view word; !(word = take_word(row, any_separator)).empty();) {
    if (is_any_label(word, {"total", "totals", "sum", "sums", "mean", "average", "summe", "gesamt", "somme", "suma",
                            "totale", "totaal"}))
      return true;
  }
  return false;
}

struct ColumnSum {
  double sum = 0;
  double magnitude = 0;  ///< The sum of the terms' absolute values.
  std::int64_t terms = 0;
  double first = 0;  ///< The first term that is not zero.
  double previous = 0;
  double latest = 0;

  void add(double value) {
    if (terms == 0) first = value;
    previous = latest;
    sum += latest = value;
    magnitude += std::abs(value);
    terms += value != 0 ? 1 : 0;
  }
  bool is_near(double a, double b) const { return std::abs(a - b) <= 1e-7 * magnitude; }

  /// Whether the sum is a natural next value: it is zero, or the series doubles or rises in equal steps.
  bool is_next_in_series() const {
    return is_near(sum, 0) || is_near(sum, 2 * latest) || is_near(sum + first, 2 * latest) ||
           is_near(sum - latest, latest - previous);
  }

  /// Whether the sum has at most two significant digits, and so often matches by chance.
  bool is_round() const {
    const double unit = std::pow(10.0, std::floor(std::log10(std::abs(sum))) - 1);
    return is_near(sum, unit * std::round(sum / unit));
  }
};

/// The evidence that the last row is a total: 1 for each addition, or 2 in a sum of three or more terms that is not
/// round. Nothing if a sum is off by more than the relative `tolerance`.
std::optional<std::int64_t> total_evidence(const Array& table, double tolerance) {
  const std::int64_t rows = table.shape()[0];
  const std::int64_t width = table.shape()[1];
  if (rows < 3 || parts_of(table.dtype()) == 2) return std::nullopt;
  std::vector<ColumnSum> columns(width);
  std::vector<double> last(width);
  for_each_real(table, {0, table.size()}, [&](double value, std::int64_t at) {
    const std::int64_t column = at % width;
    if (at >= width) columns[column].add(last[column]);
    last[column] = value;
  });
  std::int64_t evidence = 0;
  for (std::int64_t i = 0; i < width; ++i) {
    const ColumnSum& column = columns[i];
    if (!std::isfinite(column.magnitude) || !(std::abs(column.sum - last[i]) <= tolerance * column.magnitude))
      return std::nullopt;
    // One or two columns with both signs often add up by chance.
    if (column.is_next_in_series() || (width <= 2 && !column.is_near(std::abs(column.sum), column.magnitude))) continue;
    evidence += (column.terms - 1) * (column.terms > 2 && !column.is_round() ? 2 : 1);
  }
  return evidence;
}

}  // namespace

/// A line of hashes next to other comments is decoration, not a cell.
void SkippedLines::observe_comment(const RowCursor& row) {
  const std::string_view comment = row.line().comment();
  if (!comment.empty() && !row.is_filled()) {
    // A single run of hashes cannot be a row of several fields.
    const bool is_divider = trim(comment).find_first_not_of('#') == std::string_view::npos && separator_ != ' ' &&
                            count_fields(heading_.row_start, separator_) > 1;
    if (run_ == Run::none) run_start_ = row.number();
    run_ = run_ != Run::comment && is_hash_fill(comment) && !is_divider ? Run::hashes : Run::comment;
    return;
  }
  if (hashes_ == 0 && run_ == Run::hashes) hashes_ = run_start_;
  if (hashes_ == 0 && is_hash_fill(comment)) hashes_ = row.number();
  run_ = Run::none;
}

void SkippedLines::observe(const RowCursor& row) {
  if (row.number() <= heading_.header.number) return;
  observe_comment(row);
  if (row.number() < heading_.first_row) return;
  if (!row.is_filled()) {
    const bool commented = row.text().size() != row.line().with_comments().size();
    gap_has_comment_ = gap_has_comment_ || commented;
    const bool has_cells = !trim(row.text()).empty() || (separator_ == '\t' && row.text().find('\t') == 0);
    if (has_cells && !commented && gap_empty_row_ == 0) gap_empty_row_ = row.number();
    return;
  }
  if (rows_++ > 0 && row.number() > last_row_ + 1) {
    const int gap = row.number() - last_row_ - 1;
    between_ += gap;
    if (first_gap_ == 0) first_gap_ = gap;
    even_gaps_ = even_gaps_ && gap == first_gap_;
    if (empty_row_ == 0) empty_row_ = gap_empty_row_;
    if (!gap_has_comment_ && blank_gaps_++ == 0) blank_ = last_row_ + 1;
  }
  last_row_ = row.number();
  gap_has_comment_ = false;
  gap_empty_row_ = 0;
}

void SkippedLines::check(const FileSpec& spec, std::int64_t width, const std::string& origin) const {
  if (const int line = hashes_ == 0 && run_ == Run::hashes ? run_start_ : hashes_; line > 0 && spec.comments != true) {
    throw error_at(origin, line,
                   "what follows # may be a spreadsheet's error, or a number too wide for its cell; mend it, or give "
                   "comments: true if it is a comment");
  }
  // In a single column an empty cell is a blank line, unless the whole file is double-spaced.
  const int below_header = heading_.first_row - heading_.header.number - 1;
  const bool double_spaced =
      even_gaps_ && blank_gaps_ == rows_ - 1 && (heading_.header.number > 0 ? below_header >= first_gap_ : rows_ > 2);
  const int empty = empty_row_ == 0 && width == 1 && !double_spaced ? blank_ : empty_row_;
  if (empty > 0 && !spec.shape) {
    throw error_at(origin, empty,
                   "this row is empty; fill it in if its values are missing. If it is only a gap, and the table has {} "
                   "rows, remove it or give the table's shape",
                   rows_);
  }
}

std::string SkippedLines::remark() const {
  const int above = heading_.first_row - 1;
  std::string text = above == 0 ? "" : above == 1 ? "skipped line 1" : fmt::format("skipped lines 1 to {}", above);
  if (between_ == 0) return text;
  return text + fmt::format("{} {} blank or comment line{} among the rows", above > 0 ? ", and" : "skipped", between_,
                            between_ == 1 ? "" : "s");
}

void TotalRows::observe(std::string_view row, int line, bool labelled) {
  last_.text = row.substr(0, 4096);
  last_.number = line;
  if (!labelled || std::none_of(row.begin(), row.end(), [](char c) { return is_letter(c); })) return;
  for (FieldCursor field(row, separator_); named_.number == 0 && field.next();) {
    if (is_any_label(field.text(), {"total", "subtotal", "grand total", "sum"})) named_ = last_;
  }
}

void TotalRows::check(const Array& table, const std::string& origin) const {
  constexpr std::int64_t min_evidence = 4;
  const std::int64_t rows = table.shape()[0];
  if (named_.number > 0 && named_.number != last_.number) {
    throw error_at(origin, named_.number,
                   "{} may be a total; remove it, or give rows: {} if it is data like the other rows",
                   excerpt(trim(named_.text)), rows);
  }
  const auto label_of = [this](std::string_view row) { return field_at(row, separator_, 0); };
  const bool label_missing = !label_of(heading_.row_start).empty() && label_of(last_.text).empty();
  // A spreadsheet rounds the terms and their sum separately.
  const std::optional<std::int64_t> evidence = total_evidence(table, label_missing ? 1e-2 : 1e-7);
  const bool adds_up = evidence && (*evidence >= min_evidence || label_missing);
  if (rows > 1 && (adds_up || named_.number > 0 || has_summary_word(last_.text))) {
    throw error_at(origin, last_.number,
                   "{} may be a total of the rows above; give rows: {} to leave it out, or rows: {} if it is data",
                   excerpt(trim(last_.text)), rows - 1, rows);
  }
}

}  // namespace perch::app
