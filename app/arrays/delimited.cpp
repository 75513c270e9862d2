#include "arrays/delimited.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "arrays/decimal_mark.hpp"
#include "arrays/literal.hpp"
#include "arrays/shape.hpp"
#include "perch/core/names.hpp"

namespace perch::app {
namespace {

using Fields = std::vector<std::string_view>;
constexpr std::size_t absent = std::string_view::npos;
constexpr std::string_view any_separator = " \t,;|\"";

struct Line {
  std::string_view text;
  int number = 0;
};
using Lines = std::vector<Line>;

/// The lines that hold more than separators.
Lines filled_lines(std::string_view text) {
  Lines lines;
  for (int number = 1; !text.empty(); ++number) {
    const std::string_view line = text.substr(0, text.find('\n'));
    const bool empty_cell = line == R"("")" && !lines.empty();  // As CSV writers mark one in a single column.
    if (empty_cell || (!trim(line).empty() && line.find_first_not_of(any_separator) != absent))
      lines.push_back({line, number});
    text.remove_prefix(std::min(line.size() + 1, text.size()));
  }
  return lines;
}

Fields words_of(std::string_view text, std::string_view separators) {
  Fields words;
  for (std::size_t at = text.find_first_not_of(separators); at != absent; at = text.find_first_not_of(separators, at)) {
    words.push_back(text.substr(at, text.find_first_of(separators, at) - at));
    at += words.back().size();
  }
  return words;
}

/// A space as the separator stands for any run of blanks.
Fields fields_of(std::string_view text, char separator) {
  if (separator == ' ') return words_of(text, " \t\"");
  Fields fields;
  bool quoted = false;
  for (std::size_t start = 0, at = 0; at <= text.size(); ++at) {
    if (at < text.size() && text[at] == '"') quoted = !quoted;
    if (at < text.size() && (quoted || text[at] != separator)) continue;
    std::string_view field = trim(text.substr(start, at - start));
    if (field.size() > 1 && field.front() == '"' && field.back() == '"')
      field = trim(field.substr(1, field.size() - 2));
    fields.push_back(field);
    start = at + 1;
  }
  return fields;
}

/// Whether a word is a number, or stands where one should: a mistyped one, or a mark for a missing one.
bool is_value(std::string_view word) {
  const auto digits = std::count_if(word.begin(), word.end(), is_digit);
  const bool starts_as_number = word.find_first_of("+-.$(0123456789") == 0;
  for (const char* missing : {"na", "n/a", "null", "none", "?"}) {
    if (detail::same_name(word, missing)) return true;
  }
  return parse_literal(word) || word == "-" || (word.size() > 1 && word.front() == '#') ||
         (starts_as_number && 2 * static_cast<std::size_t>(digits) >= word.size());
}

/// A title or a header has no field of values alone, and does not consist mostly of values.
bool is_heading(std::string_view line) {
  std::size_t words = 0;
  std::size_t values = 0;
  for (const std::string_view field : words_of(line, "\t,;|\"")) {
    const Fields parts = words_of(field, " ");
    const auto count = static_cast<std::size_t>(std::count_if(parts.begin(), parts.end(), is_value));
    if (count > 0 && count == parts.size()) return false;
    words += parts.size();
    values += count;
  }
  if (words == 0) return false;
  return 2 * values < words || (2 * values == words && !is_value(words_of(line, any_separator).front()));
}

/// The first of `; | tab space ,` that stands between values outside quotes. Blanks beside a comma are only padding.
char find_separator(const Lines& rows) {
  std::string seen;
  for (const Line& row : rows) {
    const std::string_view text = trim(row.text);
    const bool has_comma = text.find(',') != absent;
    bool quoted = false;
    for (std::size_t at = 0; at < text.size(); ++at) {
      const char c = text[at];
      if (c == '"') quoted = !quoted;
      if (quoted || c == '"' || any_separator.find(c) == absent) continue;
      char found = c;
      if (c == ' ' || c == '\t') {
        const std::size_t end = text.find_first_not_of(" \t", at);
        found = text.substr(at, end - at).find('\t') != absent ? '\t' : ' ';
        const bool stray = found == ' ' && !is_digit(text[at - 1]) && text[at - 1] != '"' && has_comma;
        if (text[at - 1] == ',' || text[end] == ',' || stray) found = ',';
        at = end - 1;
      }
      if (seen.find(found) == absent) seen += found;
    }
  }
  for (const char separator : {';', '|', '\t', ' ', ','}) {
    if (seen.find(separator) != absent) return separator;
  }
  return '\t';
}

/// Whether lines such as `1,5` are one column with decimal commas, and not two of integers. Throws if nothing tells.
bool is_decimal_column(const Lines& rows, const Lines& headings, const TextSpec& spec) {
  bool proven = false;
  for (const Line& row : rows) {
    const std::string_view text = trim(row.text);
    const std::size_t comma = text.find(',');
    if (text.find_first_not_of("+-0123456789,eE") != absent || comma != text.rfind(',')) return false;
    if (comma == absent) {
      proven = true;
      continue;
    }
    const std::string_view whole = text.substr(0, comma);
    const std::string_view fraction = text.substr(comma + 1);
    if (whole.empty() || fraction.empty() || !is_digit(fraction.front()) || whole.find_first_of("eE") != absent) {
      return false;
    }
    const bool padded = whole.size() > 1 && whole.front() == '0';
    proven = proven || whole == "-0" || (!padded && fraction.size() > 1 && fraction.front() == '0');
  }
  if (!headings.empty() && fields_of(headings.back().text, ',').size() == 2) return false;
  if (spec.shape)
    return checked_bytes(DType::uint8, *spec.shape, spec.origin) == static_cast<std::int64_t>(rows.size());
  if (spec.dtype && is_integer(*spec.dtype) && !proven) return false;
  if (proven) return true;
  throw error_at(spec.origin, rows.front().number,
                 fmt::format("{} may be one number with a decimal comma, or two; say which with shape: [{}] or "
                             "shape: [{}, 2], or write a decimal point, or a space after the comma",
                             excerpt(trim(rows.front().text)), rows.size(), rows.size()));
}

/// The columns from the first to the last that hold anything: spreadsheets export empty ones around a table.
Span filled_columns(const Lines& rows, const Lines& headings, char separator) {
  std::int64_t first = max_text_bytes;
  std::int64_t end = 0;
  for (const Line& row : rows) {
    const Fields fields = fields_of(row.text, separator);
    for (std::int64_t column = 0; column < static_cast<std::int64_t>(fields.size()); ++column) {
      if (fields[column].empty()) continue;
      first = std::min(first, column);
      end = std::max(end, column + 1);
    }
  }
  if (!headings.empty()) {  // A column with a name is part of the table, even without values.
    const Fields names = fields_of(headings.back().text, separator);
    if (names.size() == fields_of(rows.front().text, separator).size() && !names.back().empty()) {
      end = std::max(end, static_cast<std::int64_t>(names.size()));
    }
  }
  first = std::min(first, std::max<std::int64_t>(end - 1, 0));
  return {first, std::max<std::int64_t>(end - first, 1)};
}

/// Right above a single column, "about 0.5" may be its first value as well as its title.
void refuse_annotated_value(const Line& heading, const std::string& origin) {
  const Fields words = words_of(heading.text, " \t\"");
  if (words.size() != 2 || !is_value(words.back())) return;
  throw error_at(origin, heading.number,
                 excerpt(trim(heading.text)) + " may be a title or a value; start it with #, or leave only the number");
}

/// pandas and R write the rows' numbers as a first column without a name.
bool has_row_numbers(const Lines& rows, const Lines& headings, char separator) {
  if (headings.empty() || separator == ' ') return false;
  const Fields names = fields_of(headings.back().text, separator);
  if (names.size() < 2 || !names.front().empty()) return false;
  std::size_t expected = fields_of(rows.front().text, separator).front() == "1" ? 1 : 0;
  return std::all_of(rows.begin(), rows.end(), [&](const Line& row) {
    const Fields fields = fields_of(row.text, separator);
    return fields.size() == names.size() && fields.front() == std::to_string(expected++);
  });
}

}  // namespace

Cells parse_delimited(std::string_view text, const TextSpec& spec) {
  Lines rows = filled_lines(text);
  const auto first_row =
      std::find_if(rows.begin(), rows.end(), [](const Line& line) { return !is_heading(line.text); });
  const Lines headings(rows.begin(), first_row);
  rows.erase(rows.begin(), first_row);
  if (rows.empty()) throw error_at(spec.origin, 0, "holds no row of numbers");

  char separator = find_separator(rows);
  if (separator == ',' && is_decimal_column(rows, headings, spec)) separator = ';';
  Span columns = filled_columns(rows, headings, separator);
  if (columns.count == 1 && !headings.empty()) refuse_annotated_value(headings.back(), spec.origin);
  if (columns.count > 1 && has_row_numbers(rows, headings, separator)) columns = {1, columns.count - 1};

  Cells cells{{}, {static_cast<std::int64_t>(rows.size()), columns.count}};
  for (const Line& row : rows) {
    const Fields fields = fields_of(row.text, separator);
    for (std::int64_t column = columns.first; column < columns.end(); ++column) {
      if (column >= static_cast<std::int64_t>(fields.size()) || fields[column].empty()) {
        throw error_at(spec.origin, row.number,
                       fmt::format("{} has no value in column {} of {}; every row must be full, and a title must "
                                   "start with #",
                                   excerpt(trim(row.text)), column + 1, columns.end()));
      }
      cells.values.push_back({std::string(fields[column]), row.number});
    }
  }
  // Spreadsheets write semicolons in the countries where a point marks thousands.
  use_decimal_points(cells.values, separator == ';', spec.origin);
  return cells;
}

}  // namespace perch::app
