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

bool is_whole(std::string_view word) { return !word.empty() && std::all_of(word.begin(), word.end(), is_digit); }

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

/// Above 80 and 40, "ff" is likelier a value than a title.
void refuse_bare_hex(const Line& heading, const Line& first_row, const std::string& origin) {
  const Fields values = words_of(first_row.text, any_separator);
  const std::size_t width = values.empty() ? 0 : values.front().size();
  const auto is_hex = [width](std::string_view word) {
    return word.size() == width && width % 2 == 0 && word.find_first_not_of("0123456789abcdefABCDEF") == absent;
  };
  const Fields words = words_of(heading.text, any_separator);
  if (!std::all_of(values.begin(), values.end(), is_hex) || words.size() != values.size() ||
      !std::all_of(words.begin(), words.end(), is_hex))
    return;
  throw error_at(
      origin, heading.number,
      excerpt(trim(heading.text)) + " may be a title or hexadecimal; start it with #, or each value with 0x");
}

/// Lines such as `1 234,5` or `2 000` may each be one number.
void refuse_spaced_thousands(const Lines& rows, const std::string& origin) {
  const Line* witness = nullptr;
  for (const Line& row : rows) {
    const Fields words = fields_of(row.text, ' ');
    for (std::size_t i = 0; i < words.size(); ++i) {
      const std::string_view group = i + 1 < words.size() ? words[i] : words[i].substr(0, words[i].find(','));
      if (!is_whole(group.substr(i == 0 && starts_with(group, "-") ? 1 : 0)) ||
          (i == 0 ? group.size() > 4 : group.size() != 3))
        return;
      if (i == 0 && words.size() > 1 && group.front() == '0') return;
      if (i > 0 && witness == nullptr && (group != words[i] || group.front() == '0')) witness = &row;
    }
  }
  if (witness == nullptr) return;
  throw error_at(origin, witness->number,
                 "the space in " + excerpt(trim(witness->text)) +
                     " may mark thousands or separate two numbers; remove it, or give a shape");
}

/// pandas names the columns 0, 1, .. if they have no names, after an empty field above the rows' numbers.
bool is_numbered_header(const Lines& rows) {
  const Fields names = fields_of(rows.front().text, ',');
  if (rows.size() < 2 || names.size() < 2 || !names.front().empty() || fields_of(rows[1].text, ',').front().empty())
    return false;
  for (std::size_t i = 1; i < names.size(); ++i) {
    if (names[i] != std::to_string(i - 1)) return false;
  }
  return true;
}

/// pandas and R write the rows' numbers as a first column without a name. R may quote them, and leave its field out of
/// the header.
bool has_row_numbers(const Lines& rows, const Lines& headings, char separator) {
  if (headings.empty()) return false;
  const Fields names = fields_of(headings.back().text, separator);
  const bool unnamed = names.size() > 1 && names.front().empty();
  return std::all_of(rows.begin(), rows.end(), [&](const Line& row) {
    const Fields fields = fields_of(row.text, separator);
    if (fields.empty() || !is_whole(fields.front())) return false;
    if (unnamed) return fields.size() == names.size();
    const std::string_view text = trim(row.text);
    return fields.size() == names.size() + 1 && text.front() == '"' && std::count(text.begin(), text.end(), '"') == 2;
  });
}

}  // namespace

Cells parse_delimited(std::string_view text, const TextSpec& spec) {
  Lines rows = filled_lines(text);
  auto first_row = std::find_if(rows.begin(), rows.end(), [](const Line& line) { return !is_heading(line.text); });
  if (!rows.empty() && first_row == rows.begin() && is_numbered_header(rows)) ++first_row;
  const Lines headings(rows.begin(), first_row);
  rows.erase(rows.begin(), first_row);
  if (rows.empty()) throw error_at(spec.origin, 0, "holds no row of numbers");

  char separator = find_separator(rows);
  if (separator == ',' && is_decimal_column(rows, headings, spec)) separator = ';';
  if (separator == ' ' && !spec.shape) refuse_spaced_thousands(rows, spec.origin);
  if (!headings.empty()) refuse_bare_hex(headings.back(), rows.front(), spec.origin);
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
