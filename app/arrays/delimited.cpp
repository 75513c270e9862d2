#include "arrays/delimited.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "arrays/columns.hpp"
#include "arrays/decimal_mark.hpp"
#include "arrays/omissions.hpp"
#include "arrays/separator.hpp"

namespace perch::app {
namespace {

/// Finds the columns that hold the values of a table of numbers alone.
class FilledColumns {
 public:
  /// With `skip`, no column is taken for the numbers of the rows.
  FilledColumns(const FileSpec& spec, const Heading& heading, char separator)
      : header_(heading.header.number > 0 && !spec.skip ? heading.header.text : std::string_view()),
        separator_(separator),
        names_(count_fields(header_, separator)),
        first_unnamed_(names_ > 1 && field_at(header_, separator, 0).empty()),
        numbered_(!header_.empty()) {}

  /// Takes every row in turn, and passes on its cells.
  template <class Visitor>
  void observe(std::string_view row, int line, const Visitor& visit) {
    FieldCursor field(row, separator_);
    while (field.next()) {
      if (field.text().empty()) continue;
      first_ = std::min(first_, field.index());
      if (field.index() >= end_) widest_line_ = line;
      end_ = std::max(end_, field.index() + 1);
      visit(Cell{field.text(), line});
    }
    const std::int64_t fields = field.index() + 1;
    if (first_fields_ == 0) first_fields_ = fields;
    numbered_ = numbered_ && starts_with_row_number(row, fields);
  }

  /// From the first to the last that hold anything: spreadsheets export empty ones around a table.
  Span span() const {
    // A column with a name is part of the table, even without values.
    const bool named_to_end = names_ == first_fields_ && !field_at(header_, separator_, names_ - 1).empty();
    const std::int64_t end = std::max<std::int64_t>({end_, named_to_end ? names_ : 0, 1});
    const std::int64_t first = has_row_numbers() ? 1 : std::min(first_, end - 1);
    return {first, end - first};
  }

  bool has_row_numbers() const { return numbered_ && end_ > 1; }
  int widest_line() const { return widest_line_; }

 private:
  /// pandas and R write the rows' numbers as a first column without a name. R may quote them, and leave its field out
  /// of the header.
  bool starts_with_row_number(std::string_view row, std::int64_t fields) const {
    const std::string_view first = field_at(row, separator_, 0);
    if (first.empty() || !std::all_of(first.begin(), first.end(), is_digit)) return false;
    if (first_unnamed_) return fields == names_;
    return fields == names_ + 1 && trim(row).front() == '"' && std::count(row.begin(), row.end(), '"') == 2;
  }

  std::string_view header_;
  char separator_;
  std::int64_t names_;
  bool first_unnamed_;
  bool numbered_;
  std::int64_t first_fields_ = 0;
  std::int64_t first_ = max_text_bytes;
  std::int64_t end_ = 0;
  int widest_line_ = 0;
};

class DelimitedReader {
 public:
  DelimitedReader(const TextFile& file, const FileSpec& spec)
      : file_(file),
        spec_(spec),
        heading_(find_heading(file, spec)),
        chosen_(spec.columns.empty() ? std::nullopt : std::make_optional<ChosenColumns>(file, spec, heading_)),
        separator_(chosen_ ? Separator{chosen_->separator()} : find_separator(file, spec, heading_)),
        filled_(spec, heading_, separator_.mark),
        // Spreadsheets write semicolons in the countries where a point marks thousands.
        decimal_mark_(separator_.mark == ';') {}

  Reading read() {
    Cells cells{[this](const CellVisitor& visit) { visit_cells(visit); }, {0, 0}};
    cells.advice = [this](const Cell& cell) { return advice(cell); };
    Omissions omissions(heading_, separator_.mark);
    const auto observe = [&](const Cell& cell) {
      decimal_mark_.observe(cell);
      ++cells.count;
    };
    for (RowCursor row = rows(); row.next_line();) {
      omissions.observe(row);
      if (!row.is_filled() || row.number() < heading_.first_row) continue;
      if (++cells.shape[0] == 1 && chosen_) refuse_text_in_first_row(row);
      if (chosen_) {
        for (const std::string_view field : chosen_->fields_of(row.text(), row.number()))
          observe({field, row.number()});
      } else {
        filled_.observe(row.text(), row.number(), observe);
      }
    }
    const std::int64_t width = chosen_ ? count_fields(heading_.row_start, separator_.mark) : filled_.span().count;
    cells.shape[1] = chosen_ ? static_cast<std::int64_t>(spec_.columns.size()) : width;
    if (!chosen_ && filled_.has_row_numbers()) cells.count -= cells.shape[0];
    if (chosen_ && cells.count > max_text_bytes) throw error_at(file_.name(), 0, "columns repeats too many columns");

    Reading reading{nullptr, "text"};
    const bool by_name =
        std::any_of(spec_.columns.begin(), spec_.columns.end(), [](auto& c) { return c.index() == 1; });
    if (!spec_.skip && !by_name) doubt_titles(heading_, separator_.mark, width, file_.name(), reading.warnings);
    omissions.report(width, file_.name(), reading);
    if (!chosen_ && filled_.has_row_numbers()) reading.remark += ", and the column that numbers the rows";
    reading.array = array_from_cells(cells, spec_.dtype, file_.name());
    return reading;
  }

 private:
  RowCursor rows() const {
    RowCursor row(file_, spec_);
    if (separator_.terminated) row.drop_terminators();
    return row;
  }

  /// A line of keywords differs from the rows in width too, and the blame for that would fall on the row below it.
  void refuse_text_in_first_row(const RowCursor& row) {
    for (const std::string_view field : chosen_->fields_of(row.text(), row.number())) {
      if (is_number_with_either_mark(field)) continue;
      throw error_at(file_.name(), row.number(), excerpt(field) + " is not a number" + advice({field, row.number()}));
    }
  }

  void visit_cells(const CellVisitor& visit) {
    const Span columns = filled_.span();
    for (RowCursor row = rows(); row.next_row(heading_.first_row);) {
      const auto pass_on = [&](std::string_view field) {
        visit(decimal_mark_.with_point({field, row.number()}, file_.name()));
      };
      if (chosen_) {
        for (const std::string_view field : chosen_->fields_of(row.text(), row.number())) pass_on(field);
        continue;
      }
      FieldCursor field(row.text(), separator_.mark);
      for (std::int64_t column = 0; column < columns.end(); ++column) {
        const bool present = field.next() && !field.text().empty();
        if (column < columns.first) continue;
        if (!present) throw missing_value(row, column, columns.end());
        pass_on(field.text());
      }
    }
  }

  InputError missing_value(const RowCursor& row, std::int64_t column, std::int64_t width) const {
    const int widest = filled_.widest_line();
    const std::string compared = widest == 0 || widest == row.number() ? "" : fmt::format(", unlike line {}", widest);
    return error_at(file_.name(), row.number(),
                    fmt::format("{} has no value in column {} of {}{}; every row must be full. Leave out lines above "
                                "the numbers with skip, or choose among the columns with columns",
                                excerpt(trim(row.text())), column + 1, width, compared));
  }

  std::string advice(const Cell& cell) const {
    if (separator_.mark == ';' && count_fields(cell.text, ' ') > 1 && is_digit(cell.text.back())) {
      return "; if semicolons end the rows, put each on a line, or all in square brackets";
    }
    const std::string skip =
        cell.line == heading_.first_row ? fmt::format("; if this line is no row, give skip: {}", cell.line) : "";
    if (cell.text == "+" || cell.text == "-") return "; a sign must touch its number" + skip;
    return chosen_ ? skip : "; if a column holds text, choose the others with columns" + skip;
  }

  const TextFile& file_;
  const FileSpec& spec_;
  Heading heading_;
  std::optional<ChosenColumns> chosen_;
  Separator separator_;
  FilledColumns filled_;
  DecimalMark decimal_mark_;
};

}  // namespace

Reading read_delimited(const TextFile& file, const FileSpec& spec) { return DelimitedReader(file, spec).read(); }

}  // namespace perch::app
