#include "arrays/omissions.hpp"

#include <fmt/format.h>

#include <algorithm>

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
    if (run_ == Run::none) run_start_ = row.number();
    run_ = run_ != Run::comment && is_hash_fill(comment) ? Run::hashes : Run::comment;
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
    between_ += row.number() - last_row_ - 1;
    if (empty_row_ == 0) empty_row_ = gap_empty_row_;
    if (!gap_has_comment_ && blank_gaps_++ == 0) blank_ = last_row_ + 1;
  }
  last_row_ = row.number();
  gap_has_comment_ = false;
  gap_empty_row_ = 0;
}

void Omissions::report(std::int64_t width, const std::string& origin, Reading& reading) const {
  const int above = heading_.first_row - 1;
  if (above > 0) reading.remark = above == 1 ? "skipped line 1" : fmt::format("skipped lines 1 to {}", above);
  if (between_ > 0) {
    reading.remark += fmt::format("{} {} blank or comment line{} among the rows", above > 0 ? ", and" : "skipped",
                                  between_, between_ == 1 ? "" : "s");
  }
  if (const int line = hashes_ == 0 && run_ == Run::hashes ? run_start_ : hashes_; line > 0) {
    const std::string remedy = line <= above ? fmt::format("give skip: {}", above) : "start it with # and a space";
    reading.warnings.push_back(warning_at(origin, line,
                                          "what follows # is skipped as a comment, but may be a spreadsheet's error or "
                                          "a number too wide for its cell; if it is neither, " +
                                              remedy));
  }
  // In a single column an empty cell is a blank line, unless the whole file is double-spaced.
  const int empty = empty_row_ == 0 && width == 1 && blank_gaps_ < rows_ - 1 ? blank_ : empty_row_;
  if (empty > 0) {
    reading.warnings.push_back(warning_at(
        origin, empty, "this empty row is skipped, so the rows below move up; fill it, remove it, or start it with #"));
  }
}

}  // namespace perch::app
