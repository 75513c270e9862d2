#include <perch/engine/report/columns.hpp>

#include <algorithm>

#include <perch/engine/report/format.hpp>

namespace perch::engine {
namespace {

constexpr std::size_t column_gap = 2;

bool starts_character(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) != 0x80; }

std::size_t columns_of(std::string_view text) {
  return static_cast<std::size_t>(std::count_if(text.begin(), text.end(), starts_character));
}

/// The bytes of the longest start of `text` that fits `room` columns, ending at a space if there is one.
std::size_t line_end(std::string_view text, std::size_t room) {
  std::size_t end = 0;
  for (std::size_t used = 0; end < text.size(); ++end) {
    if (starts_character(text[end]) && ++used > room) break;
  }
  if (end == text.size()) return end;
  const std::size_t space = text.rfind(' ', end);
  return space == std::string_view::npos || space == 0 ? end : space;
}

std::string padding(std::string_view text, std::size_t width) {
  std::string spaces(width - std::min(width, columns_of(text)), ' ');
  return spaces;
}

}  // namespace

std::string wrapped(std::string_view text, std::size_t indent, std::size_t hang) {
  const std::string clean = printable(text);
  std::string lines;
  for (std::string_view rest = clean; !rest.empty();) {
    const std::size_t margin = lines.empty() ? indent : indent + hang;
    const std::size_t end = line_end(rest, page_columns - margin);
    lines.append(margin, ' ').append(rest.substr(0, end)).append("\n");
    rest.remove_prefix(std::min(rest.size(), rest.find_first_not_of(' ', end)));
  }
  return lines;
}

std::string table_text(std::vector<TextRow> rows) {
  std::vector<std::size_t> widths(1, 0);
  for (auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i < row.size(); ++i) {
      row[i] = printable(row[i]);
      widths[i] = std::max(widths[i], columns_of(row[i]));
    }
  }
  std::size_t others = 0;
  for (std::size_t i = 1; i < widths.size(); ++i) others += column_gap + widths[i];
  widths[0] = std::min(widths[0], page_columns - std::min(others, page_columns));

  std::string text;
  for (const auto& row : rows) {
    std::string line = row.at(0);
    if (columns_of(line) > widths[0]) {
      text += wrapped(line, 0, 2);
      line.clear();
    }
    line += padding(line, widths[0]);
    for (std::size_t i = 1; i < row.size(); ++i) line += padding(row[i], column_gap + widths[i]) + row[i];
    line.erase(line.find_last_not_of(' ') + 1);
    if (!line.empty()) text += line + "\n";
  }
  return text;
}

}  // namespace perch::engine
