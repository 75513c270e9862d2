#include "arrays/scan/text_file.hpp"

#include <iconv.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>

#include "arrays/errors.hpp"
#include "arrays/file_spec.hpp"
#include "arrays/strings.hpp"

namespace perch::app {
namespace {

constexpr std::int64_t text_block = 1 << 16;
constexpr std::string_view no_break_space = "\xc2\xa0";

InputError not_text(const std::string& origin) {
  return error_in(origin, "is not text in UTF-8 or UTF-16; save it as such, or give format: raw and a dtype");
}

/// The ASCII equivalent of a leading full-width character, as East Asian keyboards type them; 0 if there is none.
char from_full_width(std::string_view text) {
  if (text.size() < 3 || text[0] != '\xef' || (text[1] != '\xbc' && text[1] != '\xbd')) return 0;
  const int code = ' ' + ((text[1] & 1) << 6 | (text[2] & 63));
  return code <= '~' ? static_cast<char>(code) : '\0';
}

void normalise_signs(std::string_view text, std::string_view between_digits, std::string& plain) {
  static constexpr std::array<std::pair<std::string_view, std::string_view>, 8> replacements{{
      {"\x1a", ""},           // the end-of-file mark of DOS
      {"\xef\xbb\xbf", ""},   // byte-order mark
      {"\xe2\x80\x8b", ""},   // zero-width space
      {no_break_space, " "},  // unless it stands between digits
      {"\xe2\x80\xaf", "'"},  // narrow no-break space, between thousands
      {"\xe2\x80\x99", "'"},  // typographic apostrophe, likewise
      {"\xe2\x88\x92", "-"},  // minus sign
      {"\xe2\x80\x93", "-"},  // en dash
  }};
  plain.clear();
  plain.reserve(text.size());
  while (!text.empty()) {
    std::pair<std::string_view, std::string_view> step{text.substr(0, 1), text.substr(0, 1)};
    const char ascii = from_full_width(text);
    if (ascii != 0) {
      step = {text.substr(0, 3), {&ascii, 1}};
    } else if (text.front() < ' ' || text.front() > '~') {
      for (const auto& entry : replacements) {
        if (starts_with(text, entry.first)) step = entry;
      }
      if (step.first == no_break_space && !plain.empty() && is_digit(plain.back()) && text.size() > 2 &&
          is_digit(text[2])) {
        step.second = between_digits;
      }
    }
    plain += step.second;
    text.remove_prefix(step.first.size());
  }
}

}  // namespace

TextFile::TextFile(InputFile file, int skip) : file_(std::move(file)) {
  if (file_.size() > max_text_bytes) {
    throw error_in(name(), "has {} bytes, and the limit for text is {}; save it as .npy", file_.size(), max_text_bytes);
  }
  const std::string start = file_.start(2);
  if (start == "\xff\xfe" || start.find('\0') == 1) utf16_ = "UTF-16LE";
  if (start == "\xfe\xff" || start.find('\0') == 0) utf16_ = "UTF-16BE";

  bool has_no_break_space = false;
  std::string block;
  for (std::int64_t offset = 0; offset < file_.size(); block.clear()) {
    decode(offset, block);
    const auto has = [&](char c) { return block.find(c) != std::string::npos; };
    if (has('\0')) throw not_text(name());
    has_brackets_ = has_brackets_ || has('{') || has('[');
    has_no_break_space = has_no_break_space || has(no_break_space.back());
  }
  between_digits_ = has_no_break_space && no_break_spaces_mark_thousands(skip) ? "'" : " ";
}

void TextFile::decode(std::int64_t& offset, std::string& text) const {
  std::string bytes(std::min(text_block, file_.size() - offset), '\0');
  file_.read(offset, bytes.data(), static_cast<std::int64_t>(bytes.size()));
  if (utf16_ == nullptr) {
    text += bytes;
    offset += static_cast<std::int64_t>(bytes.size());
    return;
  }
  iconv_t converter = iconv_open("UTF-8", utf16_);
  if (reinterpret_cast<std::intptr_t>(converter) == -1) throw SystemError(name() + ": this system cannot read UTF-16");
  const std::unique_ptr<void, int (*)(iconv_t)> closer(converter, iconv_close);
  std::string decoded(2 * bytes.size(), '\0');
  char* in = bytes.data();
  char* out = decoded.data();
  std::size_t in_left = bytes.size();
  std::size_t out_left = decoded.size();
  // iconv stops before an invalid character, and before one that the block's end cuts. The next block starts there.
  iconv(converter, &in, &in_left, &out, &out_left);
  if (in == bytes.data()) throw not_text(name());
  text.append(decoded.data(), out);
  offset += in - bytes.data();
}

/// Spreadsheets put a no-break space between thousands, and web pages between numbers. It marks thousands if every one
/// is followed by exactly three digits, and something else separates the values.
bool TextFile::no_break_spaces_mark_thousands(int skip) const {
  constexpr std::size_t none = std::string_view::npos;
  int first_line = 0;
  bool separated = false;
  for (LineCursor line(*this); line.next();) {
    const std::string_view text = line.text();
    separated = separated || text.find_first_of(";\t,") != none;
    if (line.number() <= skip) continue;
    for (std::size_t at = text.find(no_break_space); at != none; at = text.find(no_break_space, at + 1)) {
      if (std::min(text.find_first_not_of("0123456789", at + 2), text.size()) - (at + 2) != 3) return false;
      if (first_line == 0) first_line = line.number();
    }
  }
  if (first_line == 0 || separated) return separated;
  throw error_at(
      name(), first_line,
      "a no-break space may mark thousands or separate two numbers; remove it, or write a comma and a space");
}

bool LineCursor::refill() {
  const std::int64_t left = file_.file_.size() - offset_;
  if (left == 0) return false;
  buffer_.erase(0, start_);
  start_ = 0;
  // Reserve for the rest of the file: regrowing would hold a long line twice, and untouched pages cost nothing.
  if (buffer_.size() > 4 * text_block && buffer_.capacity() < buffer_.size() + 2 * text_block) {
    buffer_.reserve(buffer_.size() + 2 * (left + text_block));
  }
  file_.decode(offset_, buffer_);
  return true;
}

bool LineCursor::next() {
  if (start_ == buffer_.size() && !refill()) return false;
  if (after_return_ && buffer_[start_] == '\n' && ++start_ == buffer_.size() && !refill()) return false;
  std::size_t length = 0;
  bool ordinary = true;
  do {
    const char* const first = buffer_.data() + start_;
    const std::size_t max_length = buffer_.size() - start_;
    for (; length < max_length && first[length] != '\n' && first[length] != '\r'; ++length) {
      ordinary = ordinary && static_cast<unsigned char>(first[length]) < 0x80 && first[length] != '\x1a';
    }
  } while (start_ + length == buffer_.size() && refill());
  text_ = {buffer_.data() + start_, length};
  after_return_ = buffer_[start_ + length] == '\r';
  start_ = std::min(start_ + length + 1, buffer_.size());
  ++number_;
  if (!ordinary) {
    normalise_signs(text_, file_.between_digits_, plain_);
    text_ = plain_;
  }
  return true;
}

}  // namespace perch::app
