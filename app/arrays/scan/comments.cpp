#include "arrays/scan/comments.hpp"

#include <algorithm>

#include "arrays/errors.hpp"
#include "arrays/strings.hpp"

namespace perch::app {
namespace {

/// Whether `#` starts a spreadsheet's error value, such as #DIV/0!, which must not be dropped as a comment.
bool is_hash_value(std::string_view text) {
  const std::string_view word = text.substr(0, text.substr(0, 16).find_first_of(" \t,;\""));
  const bool upper_case = word.size() > 3 && word[1] >= 'A' && word[1] <= 'Z' && word[2] >= 'A' && word[2] <= 'Z';
  if (is_one_of(word, {"#N/A", "#NV", "#N/D", "#N/B", "#I/T"})) return true;  // "Not available", in several languages.
  return upper_case && (word.back() == '!' || word.back() == '?');
}

/// Whether `#` starts a row's label: a colour such as #ff8000, or a cell full of hashes.
bool is_hash_label(std::string_view text) {
  const std::size_t end = text.find_first_of(" \t,;|");
  if (end == std::string_view::npos) return false;
  if (end > 2 && text.find_first_not_of('#') == end) return text[end] != ' ';
  return (end == 7 || end == 9) && text.find_first_not_of("0123456789abcdefABCDEF", 1) == end;
}

bool starts_directive(std::string_view line, CommentStyle style) {
  if (style == CommentStyle::source) return starts_with(line, "#");
  return style == CommentStyle::list &&
         (starts_with(line, "#if") || starts_with(line, "#include") || starts_with(line, "#define"));
}

}  // namespace

std::size_t quoted_length(std::string_view text) {
  if (text.empty() || (text.front() != '"' && text.front() != '\'')) return 0;
  // An apostrophe counts only if it closes as a character literal does: most are part of a word or a number.
  if (text.front() == '\'') text = text.substr(0, starts_with(text, "'\\") ? 6 : 3);
  for (std::size_t at = 1; at < text.size(); at += text[at] == '\\' ? 2 : 1) {
    if (text[at] == text.front()) return at + 1;
  }
  return text.front() == '"' ? 1 : 0;
}

bool CommentFilter::next() {
  if (!lines_.next()) {
    if (open_comment_ > 0) throw error_at(origin_, open_comment_, "/* is never closed");
    return false;
  }
  text_ = comment_ = {};
  directive_ = false;
  if (number() > skip_) strip(lines_.text());
  return true;
}

bool CommentFilter::starts_comment(std::string_view line, std::size_t at, bool line_start) const {
  const std::string_view rest = line.substr(at);
  if (rest.front() == '/') return starts_with(rest, "//");
  if (rest.front() != '#') return line_start && style_ != CommentStyle::source;
  const bool within_number = at > 0 && (is_digit(line[at - 1]) || line[at - 1] == '.');  // As in 1.#INF.
  return !directive_ && !within_number && !is_hash_value(rest) &&
         !(style_ == CommentStyle::labelled && is_hash_label(rest));
}

void CommentFilter::strip(std::string_view line) {
  const bool has_strings = style_ == CommentStyle::list || style_ == CommentStyle::source;
  joined_.clear();
  bool line_start = true;
  std::size_t kept = 0;  // Where the text after the last /* */ starts.
  std::size_t at = 0;
  while (at < line.size()) {
    if (open_comment_ > 0) {
      const std::size_t close = line.find("*/", at);
      if (close != std::string_view::npos) open_comment_ = 0;
      kept = at = open_comment_ > 0 ? line.size() : close + 2;
      continue;
    }
    const char c = line[at];
    if (c == '#' && line_start) directive_ = starts_directive(line.substr(at), style_);
    if ((c == '#' || c == '/' || c == '%' || c == '`') && starts_comment(line, at, line_start)) {
      comment_ = line.substr(at);
      break;
    }
    if (c == '/' && starts_with(line.substr(at), "/*")) {
      joined_.append(line.substr(kept, at - kept)).push_back(' ');
      open_comment_ = number();
      kept = at += 2;
      continue;
    }
    line_start = line_start && (c == ' ' || c == '\t');
    if (style_ == CommentStyle::labelled && !line_start) {
      at = line.size();
    } else if (!has_strings && !line_start) {
      at = std::find_if(line.begin() + at + 1, line.end(), [](char mark) { return mark == '#' || mark == '/'; }) -
           line.begin();
    } else {
      at += has_strings && !is_digit(c) ? std::max<std::size_t>(quoted_length(line.substr(at)), 1) : 1;
    }
  }
  text_ = line.substr(kept, at - kept);
  if (!joined_.empty()) text_ = joined_.append(text_);
}

}  // namespace perch::app
