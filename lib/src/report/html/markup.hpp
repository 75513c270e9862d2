#pragma once

#include <string>
#include <string_view>

#include <perch/engine/report/format.hpp>

namespace perch::engine {

/// Escapes text for an HTML element or a quoted attribute.
inline std::string escaped(std::string_view raw) {
  std::string text;
  for (const char c : printable(raw)) {
    if (std::string_view("&<>\"'").find(c) == std::string_view::npos) {
      text += c;
    } else {
      text.append("&#").append(std::to_string(int{c})).append(";");
    }
  }
  return text;
}

}  // namespace perch::engine
