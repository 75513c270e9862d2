#pragma once

#include <string>
#include <string_view>

#include "arrays/input_file.hpp"

namespace perch::app {

/// A text file in UTF-8 or UTF-16. Readers pass over its lines as often as they need, so it is never held in memory.
class TextFile {
 public:
  /// The first `skip` lines do not affect how the others are read. Throws InputError if the file is not text.
  TextFile(InputFile file, int skip);

  const std::string& name() const { return file_.name(); }
  bool has_brackets() const { return has_brackets_; }

 private:
  friend class LineCursor;

  /// Appends the next block in UTF-8, and moves `offset` past it.
  void decode(std::int64_t& offset, std::string& text) const;
  bool no_break_spaces_mark_thousands(int skip) const;

  InputFile file_;
  const char* utf16_ = nullptr;  ///< iconv's name for the encoding; null for UTF-8.
  bool has_brackets_ = false;
  std::string_view between_digits_ = "\xc2\xa0";  ///< What replaces a no-break space between digits.
};

struct NumberedLine {
  std::string text;
  int number = 0;  ///< 0 if there is no such line.
};

/// Iterates over the lines of a file, with typographic signs and spaces replaced by ASCII.
class LineCursor {
 public:
  explicit LineCursor(const TextFile& file) : file_(file) {}

  bool next();

  /// The line without its line end. Valid until next().
  std::string_view text() const { return text_; }
  int number() const { return number_; }

 private:
  bool refill();

  const TextFile& file_;
  std::int64_t offset_ = 0;
  std::string buffer_;
  std::size_t start_ = 0;  ///< Where the next line starts in the buffer.
  bool after_return_ = false;
  std::string plain_;
  std::string_view text_;
  int number_ = 0;
};

}  // namespace perch::app
