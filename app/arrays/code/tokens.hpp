#pragma once

#include <map>
#include <optional>

#include "arrays/file_spec.hpp"
#include "arrays/scan/comments.hpp"
#include "arrays/scan/text_file.hpp"
#include "arrays/strings.hpp"

namespace perch::app {

/// Iterates over the words, punctuation and strings of code. A preprocessor line is a token only if it could change
/// a list: #if and its branches, #include and #embed.
class TokenCursor {
 public:
  enum class Kind { word, mark, string, directive, end };

  /// Starts on the first token. `is_source`: the file is known to be C.
  TokenCursor(const TextFile& file, const FileSpec& spec, bool is_source);
  TokenCursor(const TokenCursor&) = delete;
  TokenCursor& operator=(const TokenCursor&) = delete;

  void advance();

  Kind kind() const { return kind_; }
  std::string_view text() const { return text_; }
  std::string_view rest_of_line() const { return rest_; }
  int line() const { return line_.number(); }
  std::int64_t index() const { return index_; }

  /// The token if it is one of `{ } [ ] ( ) , ; =`, and otherwise 0.
  char mark() const { return kind_ == Kind::mark ? text_.front() : '\0'; }

  /// Whether the word is a macro that only gives a number its type, as UINT64_C does.
  bool is_constant_macro(std::string_view word) const;

  /// The integer that an earlier #define gave this word.
  std::optional<std::int64_t> macro_value(std::string_view word) const;

 private:
  bool next_line();
  void define(std::string_view definition);

  CommentFilter line_;
  const std::string& wanted_;
  std::string rewritten_;
  std::string_view rest_;
  Kind kind_ = Kind::end;
  std::string_view text_;
  std::int64_t index_ = -1;
  std::map<std::string, std::optional<std::int64_t>, std::less<>> values_;  ///< Nothing if two definitions differ.
  std::map<std::string, bool, std::less<>> functions_;                      ///< Whether each is a constant macro.
};

inline bool is_identifier_part(char c) { return is_letter(c) || is_digit(c) || c == '_'; }

}  // namespace perch::app
