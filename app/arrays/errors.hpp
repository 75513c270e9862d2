#pragma once

#include <fmt/format.h>

#include <string>
#include <string_view>

#include "model/error.hpp"

namespace perch::app {

/// The start of a text in quotes, safe to print.
inline std::string excerpt(std::string_view text) {
  constexpr std::size_t max_length = 40;
  std::string shown(text.substr(0, max_length));
  for (char& c : shown) {
    if (c < ' ' || c > '~') c = c == '\t' || c == '\n' ? ' ' : '?';
  }
  return '"' + shown + (text.size() > max_length ? "...\"" : "\"");
}

/// "origin:line: cause", where `cause` is a format string for fmt. Lines count from 1; 0 is left out.
template <class... Args>
InputError error_at(const std::string& origin, int line, const char* cause, const Args&... args) {
  return {Location{origin, line}, "", fmt::vformat(cause, fmt::make_format_args(args...))};
}

/// "origin: cause", for an error that has no line.
template <class... Args>
InputError error_in(const std::string& origin, const char* cause, const Args&... args) {
  return error_at(origin, 0, cause, args...);
}

}  // namespace perch::app
