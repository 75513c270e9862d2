#include "arrays/text/rows.hpp"

#include <algorithm>

#include "arrays/elements.hpp"
#include "arrays/scan/literal.hpp"

namespace perch::app {
namespace {

std::pair<std::string_view, std::string_view> parts_of_pair(std::string_view pair) {
  const std::size_t comma = pair.find(',');
  return {trim(pair.substr(1, comma - 1)), trim(pair.substr(comma + 1, pair.size() - comma - 2))};
}

/// Rewrites each (1,-2) as 1-2j. Pairs that touch get a blank between them.
void join_pairs(std::string_view text, std::string& joined) {
  joined.clear();
  for (std::string_view pair = find_pair(text); !pair.empty(); pair = find_pair(text)) {
    const auto [real, imaginary] = parts_of_pair(pair);
    const std::string_view before = text.substr(0, pair.data() - text.data());
    joined.append(before.empty() ? " " : before).append(real);
    joined.append(imaginary.front() == '-' || imaginary.front() == '+' ? "" : "+").append(imaginary).append("j");
    text.remove_prefix(before.size() + pair.size());
  }
  joined.append(text);
}

/// The length of a leading number with a point and an exponent, such as -0.73E+00 or 0.1000-119; 0 if there is none.
std::size_t scientific_length(std::string_view text) {
  std::size_t at = 0;
  const auto take = [&](std::string_view letters, std::size_t max_length) {
    const std::size_t count = std::min({text.find_first_not_of(letters, at), text.size(), at + max_length}) - at;
    at += count;
    return count;
  };
  constexpr std::string_view digits = "0123456789";
  take("+-", 1);
  take(digits, text.size());
  if (take(".", 1) == 0 || take(digits, text.size()) == 0) return 0;
  const bool lettered = take("eEdD", 1) == 1;
  return take("+-", 1) == 1 && take(digits, 3) >= (lettered ? 1U : 3U) ? at : 0;
}

/// Inserts a blank before a sign that follows an exponent: Fortran writes none if a number fills its field.
void split_touching_numbers(std::string_view text, std::string& split) {
  split.clear();
  while (!text.empty()) {
    const char* const blanks = text.data();
    const std::string_view word = take_word(text, " \t");
    split.append(blanks, word.data());
    const std::size_t start = split.size();
    std::string_view rest = word;
    for (std::size_t length = 0; (length = scientific_length(rest)) > 0;) {
      split.append(rest.substr(0, length));
      rest.remove_prefix(length);
      if (!starts_with(rest, "-") && !starts_with(rest, "+")) break;
      split += ' ';
    }
    if (!rest.empty()) split.erase(start).append(word);
  }
}

bool has_sign_after_digit(std::string_view text) {
  for (const char sign : {'-', '+'}) {
    for (std::size_t at = 0; (at = text.find(sign, at + 1)) != std::string_view::npos;) {
      if (is_digit(text[at - 1])) return true;
    }
  }
  return false;
}

}  // namespace

bool FieldCursor::next() {
  const auto separates = [this](char c) { return c == separator_ || (separator_ == ' ' && c == '\t'); };
  while (separator_ == ' ' && at_ < row_.size() && separates(row_[at_])) ++at_;
  if (at_ + (separator_ == ' ' ? 1 : 0) > row_.size()) return false;
  const std::size_t start = at_;
  for (bool quoted = false; at_ < row_.size() && (quoted || !separates(row_[at_])); ++at_) {
    if (row_[at_] == '"') quoted = !quoted;
  }
  text_ = trim(row_.substr(start, at_++ - start));
  if (text_.size() > 1 && text_.front() == '"' && text_.back() == '"') text_ = trim(text_.substr(1, text_.size() - 2));
  ++index_;
  return true;
}

std::int64_t count_fields(std::string_view row, char separator) {
  FieldCursor field(row, separator);
  while (field.next()) {
  }
  return field.index() + 1;
}

std::int64_t count_filled(std::string_view row, char separator) {
  std::int64_t filled = 0;
  for (FieldCursor field(row, separator); field.next();) filled += field.text().empty() ? 0 : 1;
  return filled;
}

std::string_view field_at(std::string_view row, char separator, std::int64_t index) {
  for (FieldCursor field(row, separator); field.next();) {
    if (field.index() == index) return field.text();
  }
  return {};
}

RowCursor::RowCursor(const TextFile& file, const FileSpec& spec)
    : line_(file, spec.skip.value_or(0), spec.columns.empty() ? CommentStyle::table : CommentStyle::labelled),
      comments_(spec.columns.empty() ? std::nullopt : spec.comments),  // Only labels start with # or %.
      is_row_(has_number),
      rows_left_(spec.rows.value_or(max_text_bytes)),
      complex_(spec.dtype && parts_of(*spec.dtype) == 2),
      any_filled_(spec.skip.has_value()) {}

bool RowCursor::next_line() {
  if (!line_.next()) return false;
  text_ = line_.text();
  if (comments_ == false && is_comment() && is_row_(line_.with_comments())) text_ = line_.with_comments();
  if (comments_ == true && starts_with(trim(text_), "#")) text_ = {};
  if (has_sign_after_digit(text_)) {
    split_touching_numbers(text_, split_);
    text_ = split_;
  }
  if (complex_ && !find_pair(text_).empty()) {
    join_pairs(text_, rewritten_);
    text_ = rewritten_;
  }
  if (terminated_) text_ = text_.substr(0, text_.find(';'));
  const auto is_content = [](char c) { return !is_space(c) && c != ',' && c != ';' && c != '|' && c != '"'; };
  filled_ = std::any_of(text_.begin(), text_.end(), is_content) || (any_filled_ && text_ == empty_cell);
  any_filled_ = any_filled_ || filled_;
  return true;
}

bool RowCursor::next_row(int first) {
  while (rows_left_ > 0 && next_line()) {
    if (!filled_ || number() < first) continue;
    --rows_left_;
    return true;
  }
  return false;
}

bool has_number(std::string_view line) {
  for (std::string_view word; !(word = take_word(line, any_separator)).empty();) {
    if (parse_literal(word)) return true;
  }
  return false;
}

std::string_view find_pair(std::string_view text) {
  constexpr std::size_t none = std::string_view::npos;
  for (std::size_t open = text.find('('); open != none;) {
    const std::size_t close = text.find_first_of("()", open + 1);
    if (close == none) break;
    const std::string_view pair = text.substr(open, close - open + 1);
    if (pair.back() == ')' && pair.find(',') != none) {
      const auto [real, imaginary] = parts_of_pair(pair);
      if (parse_literal(real) && parse_literal(imaginary)) return pair;
    }
    open = text.find('(', close);
  }
  return {};
}

}  // namespace perch::app
