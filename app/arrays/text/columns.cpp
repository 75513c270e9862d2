#include "arrays/text/columns.hpp"

#include <algorithm>
#include <cmath>

#include "arrays/errors.hpp"
#include "arrays/scan/literal.hpp"
#include "arrays/strings.hpp"
#include "arrays/text/decimal_mark.hpp"
#include "arrays/text/rows.hpp"

namespace perch::app {
namespace {

using Indices = std::vector<std::int64_t>;

/// A field without the comment or the semicolon that may end its row.
std::string_view without_comment(std::string_view field) {
  field = trim(field.substr(0, std::min(field.find(" #"), field.find(" //"))));
  return field.substr(0, field.size() - (field.size() > 1 && field.back() == ';' ? 1 : 0));
}

/// The first rows, which decide the separator.
std::vector<std::string> sample_rows(const TextFile& file, const FileSpec& spec, const Heading& heading) {
  std::vector<std::string> rows;
  std::size_t bytes = 0;
  for (RowCursor row(file, spec); rows.size() < 256 && bytes < 1 << 16 && row.next_row(heading.first_row);) {
    bytes += rows.emplace_back(row.text()).size();
  }
  if (rows.empty()) throw SystemError(file.name() + ": has changed while it was read");
  return rows;
}

/// The index of the header's field with this name, or -1. A match in the same letter case is preferred.
std::int64_t find_name(const NumberedLine& header, char separator, const std::string& name, const std::string& origin) {
  for (const bool exact : {true, false}) {
    std::int64_t found = -1;
    for (FieldCursor field(header.text, separator); field.next();) {
      if (exact ? field.text() != name : !equals_ignoring_case(field.text(), name)) continue;
      if (found >= 0) {
        throw error_at(origin, header.number, "two columns are named {}; give columns by number", excerpt(name));
      }
      found = field.index();
    }
    if (found >= 0) return found;
  }
  return -1;
}

/// The indices of the chosen columns with this separator. Empty if no line above the rows fits them and has the names.
Indices column_indices(const FileSpec& spec, const Heading& heading, std::string_view row, char separator,
                       const std::string& origin) {
  const auto under = [&](const NumberedLine& header) {
    // R's tables and score matrices have no name above the row labels.
    const std::int64_t unnamed = count_fields(row, separator) - count_fields(header.text, separator);
    const bool labelled = starts_with(trim(row), "\"") || !is_number_with_either_mark(field_at(row, separator, 0));
    const bool trailing = separator != ' ' && (unnamed < 0 || (unnamed == 1 && trim(row).back() == separator));
    const bool fits = unnamed == 0 || trailing || (unnamed == 1 && labelled);
    Indices indices;
    for (const Column& column : spec.columns) {
      const auto* name = std::get_if<std::string>(&column);
      const std::int64_t index = name == nullptr ? std::get<std::int64_t>(column)
                                 : fits          ? find_name(header, separator, *name, origin)
                                                 : -1;
      if (index < 0) return Indices{};
      indices.push_back(index + (name != nullptr && !trailing ? unnamed : 0));
    }
    return indices;
  };
  Indices indices = under({});
  for (auto line = heading.above.rbegin(); indices.empty() && line != heading.above.rend(); ++line) {
    indices = under(*line);
  }
  return indices;
}

/// The result of splitting the first rows at one separator.
struct Trial {
  char separator;
  Indices indices;
  std::size_t split = 0;  ///< The number of rows that it splits.
  std::size_t good = 0;   ///< The number of rows with numbers in all chosen columns.
  std::string numbers = {};
};

Trial try_separator(char separator, const std::vector<std::string>& rows, const FileSpec& spec, const Heading& heading,
                    const std::string& origin) {
  Trial trial{separator, column_indices(spec, heading, rows.front(), separator, origin)};
  Indices sorted = trial.indices;
  std::sort(sorted.begin(), sorted.end());
  sorted.erase(std::unique(sorted.begin(), sorted.end()), sorted.end());
  for (const std::string& row : rows) {
    std::size_t found = 0;
    FieldCursor field(row, separator);
    while (field.next()) {
      if (found == sorted.size() || field.index() != sorted[found]) continue;
      if (!is_number_with_either_mark(without_comment(field.text()))) continue;
      trial.numbers.append(without_comment(field.text())).push_back('\n');
      ++found;
    }
    trial.split += field.index() > 0 ? 1 : 0;
    trial.good += found > 0 && found == sorted.size() ? 1 : 0;
  }
  return trial;
}

/// Whether the row starts with several numbers that spaces separate, before any tab.
bool starts_with_spaced_numbers(std::string_view row) {
  const std::string_view first = field_at(trim(row), '\t', 0);
  FieldCursor word(first, ' ');
  while (word.next()) {
    if (!is_number_with_either_mark(word.text())) return false;
  }
  return word.index() > 0;
}

Trial best_trial(const std::vector<std::string>& rows, const FileSpec& spec, const Heading& heading,
                 const std::string& origin) {
  const auto trial = [&](char separator) { return try_separator(separator, rows, spec, heading, origin); };
  Trial comma = trial(',');
  // If one of these splits most rows, blanks are not tried: splitting at them would drop empty cells.
  for (const char separator : {';', '|', '\t'}) {
    Trial candidate = trial(separator);
    if (2 * candidate.split <= rows.size() || (separator == '\t' && starts_with_spaced_numbers(rows.front()))) continue;
    if (candidate.good == 0 && separator == ';' && trim(rows.front()).find(';') + 1 == trim(rows.front()).size())
      continue;
    return comma.good > candidate.good ? comma : candidate;
  }
  Trial blank = trial(' ');
  if (comma.split == 0) return blank.indices.empty() ? comma : blank;
  if (comma.good != blank.good) return comma.good > blank.good ? comma : blank;
  if (comma.good == 0 || comma.numbers == blank.numbers) return 2 * comma.split > rows.size() ? comma : blank;
  if (heading.header.number > 0) return count_fields(heading.header.text, ',') > 1 ? comma : blank;
  if (blank.split == 0 && comma.split == rows.size() && spec.dtype && is_integer(*spec.dtype)) return comma;
  throw error_at(
      origin, heading.first_row,
      "a comma in {} or below may mark decimals or separate columns; give an integer dtype, or add a header of names",
      excerpt(heading.row_start));
}

}  // namespace

ChosenColumns::ChosenColumns(const TextFile& file, const FileSpec& spec, const Heading& heading)
    : origin_(file.name()), first_line_(heading.first_row), fields_(spec.columns.size()) {
  const std::vector<std::string> rows = sample_rows(file, spec, heading);
  const Trial trial = best_trial(rows, spec, heading, origin_);
  if (trial.indices.empty()) {
    const NumberedLine& last =
        heading.header.number > 0 || heading.above.empty() ? heading.header : heading.above.back();
    throw error_at(
        origin_, last.number,
        "{} the names that columns gives, with one name for each field of line {}; give columns by number, from 0",
        last.number > 0 ? excerpt(trim(last.text)) + " does not have" : "no header has", heading.first_row);
  }
  separator_ = trial.separator;
  for (const std::int64_t index : trial.indices) places_.emplace_back(index, places_.size());
  std::sort(places_.begin(), places_.end());
  first_ = width_of(rows.front());
}

ChosenColumns::Width ChosenColumns::width_of(std::string_view row) const {
  Width width;
  for (FieldCursor field(row, separator_); field.next();) {
    if (separator_ == ' ' && (field.text() == "#" || field.text() == "//") && field.index() > places_.back().first)
      break;
    if (width.numbers == width.all++ && is_number_with_either_mark(field.text())) ++width.numbers;
    if (!field.text().empty()) width.filled = width.all;
  }
  return width;
}

bool ChosenColumns::has(std::int64_t index) const {
  return std::any_of(places_.begin(), places_.end(), [&](const auto& place) { return place.first == index; });
}

bool ChosenColumns::fits(std::string_view line) const {
  const Width width = width_of(line);
  if (width.all != first_.all && width.filled != first_.filled) return false;
  auto place = places_.begin();
  for (FieldCursor field(line, separator_); field.next();) {
    const bool is_number = is_number_with_either_mark(without_comment(field.text()));
    while (is_number && place != places_.end() && place->first == field.index()) ++place;
  }
  return place == places_.end();
}

const std::vector<std::string_view>& ChosenColumns::fields_of(std::string_view row, int line) {
  auto place = places_.begin();
  FieldCursor field(row, separator_);
  while (field.next()) {
    for (; place != places_.end() && place->first == field.index() && !field.text().empty(); ++place) {
      fields_[place->second] = without_comment(field.text());
    }
  }
  if (place != places_.end()) {
    throw error_at(origin_, line, "{} has no value in column {}, counted from 0; if this line is no row, {}",
                   excerpt(trim(row)), place->first,
                   line == first_line_ ? "skip leaves out the lines above the table"
                                       : "rows leaves out the lines below the table");
  }
  if (field.index() + 1 == first_.all) return fields_;
  // Rows may differ in the text after their numbers. Anywhere else, an extra or missing field shifts the columns.
  const Width width = width_of(row);
  const bool leading = std::min(width.numbers, first_.numbers) > places_.back().first;
  if (width.filled == first_.filled || (leading && (separator_ != ' ' || width.numbers == first_.numbers))) {
    return fields_;
  }
  throw error_at(origin_, line,
                 "{} has {} fields, but line {} has {}; put text with a separator in quotes, or give skip if the "
                 "numbers start further down",
                 excerpt(trim(row)), width.filled, first_line_, first_.filled);
}

KeyColumn::KeyColumn(const Heading& heading, const ChosenColumns& chosen) : separator_(chosen.separator()) {
  const std::int64_t width = count_fields(heading.row_start, separator_);
  for (auto line = heading.above.rbegin(); line != heading.above.rend(); ++line) {
    // A header in a comment may use blanks both between names and within one: "No. Label Name: R G B A".
    const bool is_comment = line->number > heading.header.number + (heading.underlined ? 1 : 0);
    const std::int64_t fields = count_fields(line->text, separator_);
    // Either the header or the rows may end in a separator, and R has no name above its quoted labels.
    const bool is_ragged = !is_comment && separator_ != ' ' &&
                           count_filled(line->text, separator_) == count_filled(heading.row_start, separator_);
    const bool is_labelled = !is_comment && fields == width - 1 && starts_with(heading.row_start, "\"") && !is_ragged;
    const bool fits = fields == width || is_ragged || is_labelled;
    // The comment's mark may itself be the name: "#,name,mass".
    if (is_comment && ((fits && field_at(line->text, separator_, 0).empty()) || (fields == width - 1 && fields > 1))) {
      if (!chosen.has(0)) name_ = "#";
      return;
    }
    const std::int64_t more_words = count_fields(line->text, ' ') - width;
    if (!fits && !(is_comment && (more_words == 0 || (more_words == 1 && width > 2)))) continue;
    FieldCursor field(line->text, fits ? separator_ : ' ');
    while (field.next() && field.text().empty()) {
    }
    const bool has_units = field.index() > 0 && heading.title.number == line->number - 1 &&
                           count_filled(heading.title.text, separator_) > count_filled(line->text, separator_);
    if (!is_name(field.text()) || has_units) continue;
    index_ = field.index() + (is_labelled ? 1 : 0);
    if (!chosen.has(index_)) name_ = field.text();
    return;
  }
}

void KeyColumn::observe(std::string_view row) {
  if (name_.empty()) return;
  const auto number = parse_literal(field_at(row, separator_, index_));
  if (!number || number->real != std::floor(number->real) || (rows_ > 0 && number->real <= previous_))
    return name_.clear();
  previous_ = number->real;
  counts_from_zero_ = counts_from_zero_ && previous_ == static_cast<double>(rows_);
  ++rows_;
}

}  // namespace perch::app
