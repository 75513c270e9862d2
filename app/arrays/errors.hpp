#pragma once

#include <string>
#include <string_view>

#include "model/error.hpp"

namespace perch::app {

/// The start of a text in quotes, safe to print.
inline std::string excerpt(std::string_view text) {
  constexpr std::size_t most = 40;
  std::string shown(text.substr(0, most));
  for (char& c : shown) {
    if (c < ' ' || c > '~') c = c == '\t' || c == '\n' ? ' ' : '?';
  }
  return '"' + shown + (text.size() > most ? "...\"" : "\"");
}

inline InputError error_at(const std::string& origin, int line, const std::string& cause) {
  return {Location{origin, line}, "", cause};
}

}  // namespace perch::app
