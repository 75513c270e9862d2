#include "arrays/text/heading.hpp"

#include <algorithm>
#include <utility>

#include <perch/engine/names.hpp>

#include "arrays/errors.hpp"
#include "arrays/scan/literal.hpp"
#include "arrays/strings.hpp"
#include "arrays/text/decimal_mark.hpp"
#include "arrays/text/rows.hpp"

namespace perch::app {
namespace {

constexpr std::string_view each_separator = ";|\t, ";

bool is_any_name(std::string_view word, std::initializer_list<const char*> words) {
  return word.size() < 16 &&
         std::any_of(words.begin(), words.end(), [&](const char* other) { return engine::same_name(word, other); });
}

std::size_t count_digits(std::string_view word) { return std::count_if(word.begin(), word.end(), is_digit); }

/// Whether a word is a number, a mistyped number, or a marker for a missing one.
bool is_value(std::string_view word) {
  const bool starts_as_number = word.find_first_of("+-.$(0123456789") == 0;
  return parse_literal(word) || is_any_name(word, {"na", "n/a", "null", "none", "?"}) || word == "-" ||
         (word.size() > 1 && word.front() == '#') || (starts_as_number && 2 * count_digits(word) >= word.size());
}

/// Whether a line is a title or a header: no field holds only values, and at least half of the words are not values.
bool is_heading(std::string_view line) {
  std::size_t words = 0;
  std::size_t values = 0;
  std::string_view rest = line;
  for (std::string_view field; !(field = take_word(rest, "\t,;|\"")).empty();) {
    const std::size_t others = words - values;
    const std::size_t before = words;
    for (std::string_view word; !(word = take_word(field, " ")).empty(); ++words) values += is_value(word) ? 1 : 0;
    if (words > before && words - values == others) return false;
  }
  if (words == 0) return false;
  return 2 * values < words || (2 * values == words && !is_value(take_word(line, any_separator)));
}

/// Whether a line is a row of dashes or equals signs, as below a header.
bool is_underline(std::string_view line) {
  return line.find_first_not_of("-=_+|:, \t") == std::string_view::npos &&
         (line.find("---") != std::string_view::npos || line.find("===") != std::string_view::npos);
}

bool has_field(std::string_view line, const std::string& name) {
  for (const char separator : each_separator) {
    for (FieldCursor field(line, separator); field.next();) {
      if (equals_ignoring_case(field.text(), name)) return true;
    }
  }
  return false;
}

bool has_names(std::string_view line, const std::vector<Column>& columns) {
  return std::all_of(columns.begin(), columns.end(), [&](const Column& column) {
    return column.index() == 0 || has_field(line, std::get<std::string>(column));
  });
}

bool has_numbers_in(std::string_view line, const std::vector<Column>& columns) {
  return std::any_of(each_separator.begin(), each_separator.end(), [&](char separator) {
    return std::any_of(columns.begin(), columns.end(), [&](const Column& column) {
      return is_number_with_either_mark(field_at(line, separator, std::get<std::int64_t>(column)));
    });
  });
}

/// Whether a line is ",0,1,2": the header that pandas writes for unnamed columns, after the index column.
bool is_numbered_header(const TextFile& file, const FileSpec& spec, const RowCursor& row) {
  FieldCursor name(row.text(), ',');
  while (name.next()) {
    if (name.text() != (name.index() == 0 ? "" : std::to_string(name.index() - 1))) return false;
  }
  RowCursor below(file, spec);
  return name.index() > 0 && below.next_row(row.number() + 1) && !field_at(below.text(), ',', 0).empty();
}

/// Adds a line above the numbers to the heading. False if it has no text.
bool add_to_heading(const RowCursor& row, const FileSpec& spec, Heading& heading) {
  constexpr std::size_t max_lines = 16;
  const std::string_view whole = row.line().with_comments();
  const std::string_view trimmed = trim(whole);
  if (trimmed.empty()) return false;
  if (whole.find_first_not_of(any_separator) == std::string_view::npos) {
    heading.empty_row = {std::string(whole), row.number()};
    return false;
  }
  const bool commented = trimmed.front() == '#' || trimmed.front() == '%' || starts_with(trimmed, "//");
  constexpr std::string_view lammps_names = "ITEM: ATOMS ";
  const std::size_t start = commented ? std::min(whole.find_first_not_of("#%/ \t"), whole.size())
                            : starts_with(whole, lammps_names) ? lammps_names.size()
                                                               : 0;
  if (heading.above.size() == max_lines) heading.above.pop_front();
  heading.above.push_back({std::string(whole.substr(start)), row.number()});

  const bool is_title = spec.skip ? !commented && row.number() <= *spec.skip : row.is_filled();
  if (is_title) heading.underlined = heading.header.number > 0 && is_underline(spec.skip ? whole : row.text());
  if (is_title && !heading.underlined) {
    heading.title = std::exchange(heading.header, {std::string(spec.skip ? whole : row.text()), row.number()});
    heading.empty_row = {};
  }
  return true;
}

struct WordCount {
  std::int64_t words = 0;
  std::int64_t names = 0;
  std::int64_t values = 0;
  bool ends_in_value = false;
};

WordCount count_words(std::string_view line) {
  WordCount count;
  for (std::string_view word; !(word = take_word(line, any_separator)).empty(); ++count.words) {
    count.ends_in_value = is_value(word);
    count.values += count.ends_in_value ? 1 : 0;
    count.names += is_name(word) ? 1 : 0;
  }
  return count;
}

/// Whether the header and the row are both hexadecimal without 0x, as "ff fe" above "80 40".
bool is_bare_hex(std::string_view header, std::string_view row) {
  for (std::size_t width = 0;;) {
    const std::string_view value = take_word(row, any_separator);
    const std::string_view word = take_word(header, any_separator);
    if (value.empty() || word.empty()) return value.empty() && word.empty();
    if (width == 0) width = value.size();
    for (const std::string_view each : {value, word}) {
      if (each.size() != width || width % 2 != 0 ||
          each.find_first_not_of("0123456789abcdefABCDEF") != std::string_view::npos) {
        return false;
      }
    }
  }
}

/// The fields of a line, compared with those of a row that has as many.
struct RowComparison {
  std::int64_t names = 0;   ///< Fields with a name where the row has a number.
  std::int64_t labels = 0;  ///< Fields with text where the row has text too.
};

RowComparison compare_with_row(std::string_view line, std::string_view row, char separator) {
  RowComparison found;
  for (FieldCursor field(line, separator), below(row, separator); field.next() && below.next();) {
    if (field.text().empty() || below.text().empty()) continue;
    const WordCount count = count_words(field.text());
    const bool has_unit = count.words == 2 && count.values == 1 && !count.ends_in_value;  // As in "5 mm".
    if (!is_number_with_either_mark(below.text())) {
      ++found.labels;
    } else if ((count.names > 0 && !has_unit) || field.text() == "%") {
      ++found.names;
    }
  }
  return found;
}

/// Whether the first word is a capitalised name: true for "Results" and "Table 1", false for "level" and "Missing 1".
bool starts_as_title(std::string_view line) {
  const std::string_view word = take_word(line, any_separator);
  return word.size() > 1 && word[0] >= 'A' && word[0] <= 'Z' && is_name(word);
}

/// Whether the line above the header is a header too. The lower line may then be a row with words for numbers.
bool is_header_above(const Heading& heading, char separator, std::int64_t width) {
  const std::string& upper = heading.title.text;
  const std::string& lower = heading.header.text;
  if (heading.title.number != heading.header.number - 1 || starts_with(upper, "sep="))
    return false;  // Written by Excel.
  // A second header that gives units is not a row: it has brackets, or no label where the rows have one.
  if (width == 1) {
    return count_words(upper).words == 1 && !starts_as_title(upper) && count_words(lower).words == 1 &&
           lower.find_first_of("([") == std::string::npos;
  }
  const bool is_prose = upper.find(", ") != std::string::npos && lower.find(", ") == std::string::npos;
  return separator != ' ' && !(separator == ',' && is_prose) &&
         compare_with_row(lower, heading.row_start, separator).labels > 0 &&
         count_filled(upper, separator) == count_filled(heading.row_start, separator);
}

InputError skipped_row(const Heading& heading, const NumberedLine& line, const char* cause, const std::string& origin) {
  return error_at(origin, line.number, "{} {}; mend it if it is a row, or give skip: {} if the rows start below it",
                  excerpt(trim(line.text)), cause, heading.first_row - 1);
}

}  // namespace

bool is_name(std::string_view word) {
  const std::size_t letters = std::count_if(word.begin(), word.end(),
                                            [](char c) { return is_letter(c) || static_cast<unsigned char>(c) > 127; });
  const std::size_t digits = count_digits(word);
  if (letters == 0 || (digits > 0 && starts_with(word, "Err:")) || is_value(word)) return false;
  if (digits == 0) {
    return !is_any_name(word,
                        {"missing",     "nil",    "nd",        "n.a.",    "n.d.",      "n/d",     "<na>", "nat",
                         "err",         "error",  "undefined", "unknown", "overflow",  "invalid", "void", "tbd",
                         "xx",          "xxx",    "\\n",       "\u2014",  "\u221e",    "pending", "tba",  "absent",
                         "unavailable", "nodata", "undef",     "empty",   "blank",     "broken",  "bad",  "lost",
                         "fail",        "failed", "overload",  "ovld",    "saturated", "skipped"});
  }
  // x1 and band10 are names; O.5, l0, <0.5V and 5mm are not.
  const bool resembles_digits = word.find_first_not_of("0123456789.OoIl") == std::string_view::npos;
  const bool starts_as_name = is_letter(word.front()) || (letters > 3 && !is_digit(word.back()));
  return !resembles_digits && starts_as_name && (letters > 1 || word.find('.') == std::string_view::npos);
}

Heading find_heading(const TextFile& file, const FileSpec& spec) {
  const bool by_name = spec.has_column_names();
  Heading heading;
  bool below_names = false;
  const auto starts_numbers = [&](const RowCursor& row) {
    if (spec.skip) return true;
    if (row.text() == empty_cell) return false;  // A header may follow yet.
    if (by_name) {
      // A title may mention the names too, so the header is the last line above the numbers that has them.
      return below_names && !is_underline(row.text()) &&
             !(has_names(row.text(), spec.columns) && is_heading(row.text()));
    }
    if (heading.header.number == 0 && is_numbered_header(file, spec, row)) return false;
    return !is_heading(row.text()) || has_numbers_in(row.text(), spec.columns);
  };
  for (RowCursor row(file, spec); row.next_line();) {
    if (row.is_filled() && starts_numbers(row)) {
      const bool starts_empty = heading.header.number > 0 && heading.empty_row.text == empty_cell && !spec.skip;
      heading.first_row = starts_empty ? heading.empty_row.number : row.number();
      heading.row_start = trim(row.text()).substr(0, 4096);
      return heading;
    }
    if (add_to_heading(row, spec, heading) && by_name && !below_names) {
      below_names = has_names(heading.above.back().text, spec.columns);
    }
  }
  if (spec.skip) {
    throw error_in(file.name(), "has no row below the {} lines that skip leaves out", *spec.skip);
  }
  if (by_name && !below_names) {
    RowCursor first(file, spec);
    throw error_in(file.name(), "no line has the names that columns gives{}",
                   first.next_row(1) ? "; the first is " + excerpt(trim(first.text())) : "");
  }
  throw error_in(file.name(), "holds no row of numbers; if its rows {}",
                 spec.columns.empty() ? "hold text too, choose the numbers with columns"
                                      : "start with # or %, give comments: false");
}

void check_empty_row(const Heading& heading, char separator, const std::string& origin) {
  const NumberedLine& empty = heading.empty_row;
  const std::int64_t width = count_filled(heading.row_start, separator);
  const bool below_names = width > 1 && count_filled(heading.header.text, separator) == width;
  const bool has_cells = !trim(empty.text).empty();
  if (has_cells && (below_names || empty.text.find('"') != std::string::npos))
    throw skipped_row(heading, empty, "may be a gap, or a row of missing values", origin);
}

void check_header(const Heading& heading, char separator, std::int64_t width, const std::string& origin) {
  const NumberedLine& header = heading.header;
  if (header.number == 0 || heading.underlined || starts_with(header.text, ",0")) return;
  if (is_bare_hex(header.text, heading.row_start))
    throw skipped_row(heading, header, "may be a title or hexadecimal, which needs 0x", origin);

  const WordCount count = count_words(header.text);
  // Fortran prints stars for a number that does not fit, and they may run together across a whole row.
  bool ambiguous = width == 1 ? count.names == 0 || (count.words == 2 && count.ends_in_value)
                              : count.names == 0 && separator == ' ' && !is_underline(header.text);
  const std::int64_t fields = count_fields(heading.row_start, separator);
  const bool stands_apart = header.number < heading.first_row - 1 && count_filled(header.text, separator) == 1;
  if (!stands_apart && count_fields(header.text, separator) == fields) {
    const RowComparison comparison = compare_with_row(header.text, heading.row_start, separator);
    const bool is_caption = comparison.labels == 0 && starts_as_title(header.text);
    const bool has_one_word = separator == ' ' && count.values > 0 && comparison.names == 1;
    ambiguous = ambiguous || comparison.names == 0 || (has_one_word && !is_caption) ||
                is_header_above(heading, separator, width);
  }
  if (ambiguous) throw skipped_row(heading, header, "may be a title or a value", origin);
}

}  // namespace perch::app
