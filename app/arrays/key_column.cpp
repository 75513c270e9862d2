#include "arrays/key_column.hpp"

#include <cmath>

#include "arrays/literal.hpp"

namespace perch::app {

KeyColumn::KeyColumn(const Heading& heading, const ChosenColumns& chosen) : separator_(chosen.separator()) {
  const std::int64_t width = count_fields(heading.row_start, separator_);
  for (auto line = heading.above.rbegin(); line != heading.above.rend(); ++line) {
    // A header in a comment may have blanks for separators, and within a name: "No. Label Name: R G B A".
    const bool is_comment = line->number > heading.header.number + (heading.underlined ? 1 : 0);
    const std::int64_t fields = count_fields(line->text, separator_);
    // The header or the rows alone may end in a separator, and R has no name above its quoted labels.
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
