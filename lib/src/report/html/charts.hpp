#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <perch/engine/report/format.hpp>

#include "report/html/group.hpp"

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

/// A case's variants, fastest first: a bar for each one's speed, its interval, and the machine's ceiling.
std::string bars_html(const CaseResult& result, const Machine& machine);

/// Time per item along the axis with most values: a chart for each value of the other swept keys.
std::string curves_html(const CaseGroup& group, const std::vector<SweepAxis>& axes, const Legend& legend);

/// The winner at each point of two axes: a map for each value of the other swept keys.
std::string map_html(const CaseGroup& group, const SweepAxis& rows, const SweepAxis& columns, const Legend& legend);

}  // namespace perch::engine
