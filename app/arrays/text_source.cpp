#include "arrays/text_source.hpp"

#include <algorithm>
#include <array>
#include <vector>

namespace perch::app {
namespace {

/// Surrogates stay apart: only titles can hold them, and nothing reads those.
std::string from_utf16(std::string_view bytes, bool big_endian) {
  std::string text;
  for (std::size_t at = 0; at + 1 < bytes.size(); at += 2) {
    const int unit = static_cast<unsigned char>(bytes[big_endian ? at : at + 1]) << 8 |
                     static_cast<unsigned char>(bytes[big_endian ? at + 1 : at]);
    if (unit >= 0x800) {
      text += {static_cast<char>(0xe0 | unit >> 12), static_cast<char>(0x80 | (unit >> 6 & 63))};
    } else if (unit >= 0x80) {
      text += static_cast<char>(0xc0 | unit >> 6);
    }
    text += static_cast<char>(unit < 0x80 ? unit : 0x80 | (unit & 63));
  }
  return text;
}

std::string to_utf8(std::string_view bytes, const std::string& origin) {
  const bool big = starts_with(bytes, "\xfe\xff") || bytes.find('\0') == 0;
  const bool little = starts_with(bytes, "\xff\xfe") || bytes.find('\0') == 1;
  std::string text = (big || little) && bytes.size() % 2 == 0 ? from_utf16(bytes, big) : std::string(bytes);
  if (text.find('\0') != std::string::npos) {
    throw error_at(origin, 0, "is not text in UTF-8 or UTF-16; save it as such, or name a raw file .bin");
  }
  return text;
}

/// The ASCII character behind the full-width one that starts the text, as East Asian keyboards type it; else 0.
char from_full_width(std::string_view text) {
  if (text.size() < 3 || text[0] != '\xef' || (text[1] != '\xbc' && text[1] != '\xbd')) return 0;
  const int code = ' ' + ((text[1] & 1) << 6 | (text[2] & 63));
  return code <= '~' ? static_cast<char>(code) : '\0';
}

/// Spreadsheets put a no-break space between thousands, and web pages between numbers. It marks thousands if every one
/// after a digit has three digits behind it, and something else separates the values.
std::string with_thousands_marked(std::string text, const std::string& origin) {
  constexpr std::string_view space = "\xc2\xa0";
  std::vector<std::size_t> places;
  for (std::size_t at = text.find(space); at != std::string::npos; at = text.find(space, at + 1)) {
    const std::size_t digits = std::min(text.find_first_not_of("0123456789", at + 2), text.size()) - (at + 2);
    if (at == 0 || !is_digit(text[at - 1]) || digits == 0) continue;
    if (digits != 3) return text;
    places.push_back(at);
  }
  if (!places.empty() && text.find_first_of(";\t,") == std::string::npos) {
    throw error_at(
        origin, 1 + static_cast<int>(std::count(text.data(), text.data() + places.front(), '\n')),
        "a no-break space may mark thousands or separate two numbers; remove it, or write a comma and a space");
  }
  std::string marked;
  std::size_t done = 0;
  for (const std::size_t at : places) {
    marked.append(text, done, at - done).append("'");
    done = at + space.size();
  }
  return marked.append(text, done);
}

std::string with_plain_characters(std::string_view text) {
  static constexpr std::array<std::pair<std::string_view, std::string_view>, 10> replacements{{
      {"\r\n", "\n"},
      {"\r", "\n"},
      {"\x1a", ""},           // the end-of-file mark of DOS
      {"\xef\xbb\xbf", ""},   // byte-order mark
      {"\xe2\x80\x8b", ""},   // zero-width space
      {"\xc2\xa0", " "},      // no-break space
      {"\xe2\x80\xaf", "'"},  // narrow no-break space, between thousands
      {"\xe2\x80\x99", "'"},  // typographic apostrophe, likewise
      {"\xe2\x88\x92", "-"},  // minus sign
      {"\xe2\x80\x93", "-"},  // en dash
  }};
  std::string plain;
  while (!text.empty()) {
    if (const char ascii = from_full_width(text)) {
      plain += ascii;
      text.remove_prefix(3);
      continue;
    }
    const bool ordinary = text.front() >= ' ' && text.front() <= '~';
    const auto* found = ordinary ? replacements.end()
                                 : std::find_if(replacements.begin(), replacements.end(),
                                                [&](const auto& entry) { return starts_with(text, entry.first); });
    plain += found != replacements.end() ? found->second : text.substr(0, 1);
    text.remove_prefix(found != replacements.end() ? found->first.size() : 1);
  }
  return plain;
}

/// Whether `#` starts something that must not vanish: a spreadsheet's error value, such as #DIV/0!
bool is_hash_value(std::string_view text) {
  const std::string_view word = text.substr(0, text.substr(0, 16).find_first_of(" \t\n,;\""));
  const bool shouted = word.size() > 3 && word[1] >= 'A' && word[1] <= 'Z' && word[2] >= 'A' && word[2] <= 'Z';
  for (const char* missing : {"#N/A", "#NV", "#N/D", "#N/B", "#I/T"}) {  // In several languages.
    if (word == missing) return true;
  }
  return shouted && (word.back() == '!' || word.back() == '?');
}

std::string without_comments(std::string_view text, const std::string& origin) {
  std::string kept;
  bool line_start = true;
  int braces = 0;
  while (!text.empty()) {
    const char c = text.front();
    // Within braces, dropping an #if would join both of its branches.
    const bool directive = braces > 0 && (starts_with(text, "#if") || starts_with(text, "#include"));
    const bool within_word = !kept.empty() && (is_digit(kept.back()) || kept.back() == '.');  // 1.#INF
    std::size_t length = 1;
    if ((c == '#' && !directive && !within_word && !is_hash_value(text)) || ((c == '%' || c == '`') && line_start) ||
        (c == '/' && starts_with(text, "//"))) {
      length = std::min(text.find('\n'), text.size());
    } else if (c == '/' && starts_with(text, "/*")) {
      length = text.find("*/", 2);
      if (length == std::string_view::npos) {
        throw error_at(origin, 1 + static_cast<int>(std::count(kept.begin(), kept.end(), '\n')), "/* is never closed");
      }
      length += 2;
      kept.append(" ").append(std::count(text.begin(), text.begin() + length, '\n'), '\n');
    } else {
      kept += c;
      braces += static_cast<int>(c == '{') - static_cast<int>(c == '}');
      line_start = c == '\n' || (line_start && c == ' ');
    }
    text.remove_prefix(length);
  }
  return kept;
}

}  // namespace

std::string clean_text(std::string_view bytes, const std::string& origin) {
  return without_comments(with_plain_characters(with_thousands_marked(to_utf8(bytes, origin), origin)), origin);
}

std::string_view trim(std::string_view text) {
  const auto is_space = [](char c) { return c == ' ' || (c >= '\t' && c <= '\r'); };
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

std::string excerpt(std::string_view text) {
  constexpr std::size_t most = 40;
  std::string shown(text.substr(0, most));
  for (char& c : shown) {
    if (c < ' ' || c > '~') c = c == '\t' || c == '\n' ? ' ' : '?';
  }
  return '"' + shown + (text.size() > most ? "...\"" : "\"");
}

}  // namespace perch::app
