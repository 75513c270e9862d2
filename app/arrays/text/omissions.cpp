#include "arrays/text/omissions.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "arrays/errors.hpp"
#include "arrays/strings.hpp"

namespace perch::app {
namespace {

/// A spreadsheet fills a cell with hashes where its number does not fit, and words its errors in any language.
bool is_hash_fill(std::string_view comment) {
  const std::string_view word = comment.substr(0, comment.find_first_of(any_separator));
  const bool shouted = starts_with(word, "#") && word.size() > 3 &&
                       std::none_of(word.begin(), word.end(), [](char c) { return c >= 'a' && c <= 'z'; });
  if (shouted && word.find_first_of("!?/") != std::string_view::npos) return true;
  return starts_with(comment, "###") &&
         std::none_of(comment.begin(), comment.end(), [](char c) { return is_letter(c) && c != 'e' && c != 'E'; });
}

}  // namespace

/// Hashes beside other comments are only a frame around them.
void Omissions::observe_comment(const RowCursor& row) {
  const std::string_view comment = row.line().comment();
  if (!comment.empty() && !row.is_filled()) {
    // Between rows of several fields, one run of hashes is no row.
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

void Omissions::observe(const RowCursor& row) {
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

void Omissions::check(const FileSpec& spec, std::int64_t width, const std::string& origin) const {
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

std::string Omissions::remark() const {
  const int above = heading_.first_row - 1;
  std::string text = above == 0 ? "" : above == 1 ? "skipped line 1" : fmt::format("skipped lines 1 to {}", above);
  if (between_ == 0) return text;
  return text + fmt::format("{} {} blank or comment line{} among the rows", above > 0 ? ", and" : "skipped", between_,
                            between_ == 1 ? "" : "s");
}

}  // namespace perch::app
