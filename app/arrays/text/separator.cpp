#include "arrays/text/separator.hpp"

#include "arrays/errors.hpp"
#include "arrays/shape.hpp"
#include "arrays/strings.hpp"
#include "arrays/text/decimal_mark.hpp"
#include "arrays/text/rows.hpp"

namespace perch::app {
namespace {

constexpr std::size_t absent = std::string_view::npos;

class SeparatorEvidence {
 public:
  void observe(std::string_view row, int line) {
    ++rows_;
    if (all_digits(row)) {  // The fast path for a column of integers.
      comma_is_decimal_ = true;
      may_be_spaced_ = may_be_spaced_ && row.size() <= 4;
      return;
    }
    observe_marks(row);
    may_be_decimal_ = may_be_decimal_ && observe_comma(row);
    may_be_spaced_ = may_be_spaced_ && observe_spaces(row, line);
  }

  /// The separator: the first of `; | tab space ,` that occurs between values, outside quotes.
  char mark() const {
    for (const char separator : {';', '|', '\t', ' ', ','}) {
      if (seen_.find(separator) != absent) return separator;
    }
    return '\t';
  }

  bool semicolons_only_end_rows() const { return !inner_semicolon_; }

  /// Whether lines such as `1,5` are one column with decimal commas, not two of integers. Throws if it is ambiguous.
  bool is_decimal_column(const Heading& heading, const FileSpec& spec, const std::string& origin) const {
    if (!may_be_decimal_ || count_fields(heading.header.text, ',') == 2) return false;
    if (spec.shape) return checked_bytes(DType::uint8, *spec.shape, origin) == rows_;
    if (comma_is_decimal_) return true;
    if (spec.dtype && is_integer(*spec.dtype)) return false;
    throw error_at(origin, heading.first_row,
                   "{} may be one number with a decimal comma, or two; say which with shape: [{}] or shape: [{}, 2], "
                   "or write a decimal point, or a space after the comma",
                   excerpt(heading.row_start), rows_, rows_);
  }

  /// Throws if each line may be one number with spaces between its thousands, as `1 234,5` or `2 000`.
  void check_spaced_thousands(const std::string& origin) const {
    if (!may_be_spaced_ || spaced_.number == 0) return;
    throw error_at(origin, spaced_.number,
                   "the space in {} may mark thousands or separate two numbers; remove it, or give a shape",
                   excerpt(spaced_.text));
  }

 private:
  /// Records the separators in a row. Blanks beside a comma are only padding.
  void observe_marks(std::string_view text) {
    const bool has_comma = text.find(',') != absent;
    bool quoted = false;
    for (std::size_t at = 0; at < text.size(); ++at) {
      const char c = text[at];
      if (c == '"') quoted = !quoted;
      if (quoted || (c != ',' && c != ' ' && c != '\t' && c != ';' && c != '|')) continue;
      char found = c;
      if (c == ' ' || c == '\t') {
        const std::size_t end = text.find_first_not_of(" \t", at);
        found = text.substr(at, end - at).find('\t') != absent ? '\t' : ' ';
        const bool stray = found == ' ' && !is_digit(text[at - 1]) && text[at - 1] != '"' && has_comma;
        if (text[at - 1] == ',' || text[end] == ',' || stray) found = ',';
        at = end - 1;
      }
      inner_semicolon_ = inner_semicolon_ || (c == ';' && at + 1 < text.size());
      if (seen_.find(found) == absent) seen_ += found;
    }
  }

  /// False if the row cannot be one number with a decimal comma.
  bool observe_comma(std::string_view text) {
    const std::size_t comma = text.find(',');
    if (text.find_first_not_of("+-0123456789,eE") != absent || comma != text.rfind(',')) return false;
    if (comma == absent) return comma_is_decimal_ = true;
    const std::string_view whole = text.substr(0, comma);
    const std::string_view fraction = text.substr(comma + 1);
    if (whole.empty() || fraction.empty() || !is_digit(fraction.front()) || whole.find_first_of("eE") != absent) {
      return false;
    }
    const bool padded = whole.size() > 1 && whole.front() == '0';
    if (whole == "-0" || (!padded && fraction.size() > 1 && fraction.front() == '0')) comma_is_decimal_ = true;
    return true;
  }

  /// False if the row cannot be one number with spaces between its thousands.
  bool observe_spaces(std::string_view row, int line) {
    std::string_view rest = row;
    for (bool first = true; !rest.empty(); first = false) {
      const std::string_view word = take_word(rest, " \t\"");
      if (word.empty()) break;
      const std::string_view group = rest.empty() ? word.substr(0, word.find(',')) : word;
      const std::string_view digits = group.substr(first && starts_with(group, "-") ? 1 : 0);
      if (digits.empty() || !all_digits(digits)) return false;
      if (first ? group.size() > 4 || (!rest.empty() && group.front() == '0') : group.size() != 3) return false;
      if (!first && spaced_.number == 0 && (group != word || group.front() == '0')) spaced_ = {std::string(row), line};
    }
    return true;
  }

  std::int64_t rows_ = 0;
  std::string seen_;
  bool inner_semicolon_ = false;
  bool may_be_decimal_ = true;
  bool comma_is_decimal_ = false;  ///< Some row, such as `0,05` or `7`, cannot be two integers.
  bool may_be_spaced_ = true;
  NumberedLine spaced_;  ///< A row that looks more like one number than like several.
};

SeparatorEvidence gather_evidence(const TextFile& file, const FileSpec& spec, const Heading& heading, bool terminated) {
  const std::string_view none;
  SeparatorEvidence evidence;
  RowCursor row(file, spec);
  if (terminated) row.drop_terminators();
  while (row.next_row(heading.first_row)) {
    if (const std::string_view pair = row.number() == heading.first_row ? find_pair(row.text()) : none; !pair.empty()) {
      throw error_at(file.name(), row.number(),
                     "{} may be one complex number or two numbers; give dtype: complex128, or remove the parentheses",
                     excerpt(pair));
    }
    evidence.observe(trim(row.text()), row.number());
  }
  return evidence;
}

}  // namespace

Separator find_separator(const TextFile& file, const FileSpec& spec, const Heading& heading) {
  SeparatorEvidence evidence = gather_evidence(file, spec, heading, false);
  // A semicolon after a single number is a spreadsheet's separator, and shows that a comma marks decimals.
  const bool terminated = evidence.mark() == ';' && evidence.semicolons_only_end_rows() &&
                          !is_number_with_either_mark(field_at(heading.row_start, ';', 0));
  if (terminated) evidence = gather_evidence(file, spec, heading, true);
  char mark = evidence.mark();
  if (mark == ',' && evidence.is_decimal_column(heading, spec, file.name())) mark = ';';
  if (mark == ' ' && !spec.shape) evidence.check_spaced_thousands(file.name());
  return {mark, terminated};
}

}  // namespace perch::app
