#pragma once

#include <charconv>
#include <string>

namespace perch::detail {

/// The shortest text that reads back as the same number.
template <class T>
std::string number_text(T number) {
  char text[32];
  return {text, std::to_chars(text, text + sizeof(text), number).ptr};
}

/// Such as "2 x 500 x 7".
template <class Numbers>
std::string joined_numbers(const Numbers& numbers, const char* separator) {
  std::string text;
  for (const auto number : numbers) text += (text.empty() ? "" : separator) + std::to_string(number);
  return text;
}

}  // namespace perch::detail
