#pragma once

#include "arrays/scan/text_file.hpp"

namespace perch::app {

enum class CommentStyle {
  table,     ///< `#`, `//` and `/* */`, and lines that start with `%` or a backquote.
  labelled,  ///< As `table`, but only at the start of a line, since labels may hold any character.
  list,      ///< As `table`, but not within strings; `#if`, `#include` and `#define` are kept.
  source     ///< As `list`, but every line that starts with `#` or `%` is kept.
};

/// Iterates over the lines of a file, with their comments removed.
class CommentFilter {
 public:
  /// The first `skip` lines come out empty, whatever they hold.
  CommentFilter(const TextFile& file, int skip, CommentStyle style)
      : origin_(file.name()), lines_(file), skip_(skip), style_(style) {}

  bool next();

  int number() const { return lines_.number(); }
  std::string_view text() const { return text_; }
  std::string_view with_comments() const { return lines_.text(); }

  /// The comment that ends the line, with its mark.
  std::string_view comment() const { return comment_; }
  bool is_directive() const { return directive_; }

 private:
  void strip(std::string_view line);
  bool starts_comment(std::string_view line, std::size_t at, bool line_start) const;

  const std::string& origin_;
  LineCursor lines_;
  int skip_;
  CommentStyle style_;
  int open_comment_ = 0;  ///< The line of a /* that is not closed yet.
  bool directive_ = false;
  std::string joined_;
  std::string_view text_;
  std::string_view comment_;
};

/// The length of the string or character literal that starts the text; 0 if none does.
std::size_t quoted_length(std::string_view text);

}  // namespace perch::app
