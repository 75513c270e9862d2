#include "arrays/text/readers.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "arrays/errors.hpp"
#include "arrays/scan/cells.hpp"
#include "arrays/shape.hpp"
#include "arrays/strings.hpp"
#include "arrays/text/columns.hpp"
#include "arrays/text/decimal_mark.hpp"
#include "arrays/text/heading.hpp"
#include "arrays/text/row_checks.hpp"
#include "arrays/text/rows.hpp"
#include "arrays/text/separator.hpp"

namespace perch::app {
namespace {

/// Finds the columns that hold values, when the deck chooses none.
class FilledColumns {
 public:
  /// With `skip`, no column is taken for row numbers.
  FilledColumns(const FileSpec& spec, const Heading& heading, char separator)
      : header_(heading.header.number > 0 && !spec.skip ? heading.header.text : std::string_view()),
        separator_(separator),
        names_(count_fields(header_, separator)),
        first_unnamed_(names_ > 1 && field_at(header_, separator, 0).empty()),
        numbered_(!header_.empty()) {}

  /// Call for every row, in order. Visits the cells that are not empty.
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

  /// The columns from the first to the last with any value: spreadsheets export empty ones around a table.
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
  /// pandas and R write row numbers as an unnamed first column. R may quote them, and omit their field in the header.
  bool starts_with_row_number(std::string_view row, std::int64_t fields) const {
    const std::string_view first = field_at(row, separator_, 0);
    if (first.empty() || !all_digits(first)) return false;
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

/// Whether a number has a decimal mark or a negative exponent: pandas writes 0.00001 as 1e-05.
bool has_fraction(std::string_view number) {
  if (starts_with(number, "-")) number.remove_prefix(1);
  return std::any_of(number.begin(), number.end(), [](char c) { return c == '.' || c == ',' || c == '-'; });
}

bool rest_is_empty(FieldCursor field) {
  while (field.next()) {
    if (!field.text().empty()) return false;
  }
  return true;
}

/// The keys to use while finding the heading and the columns. `comments: false` is dropped unless all rows start
/// with a comment mark, so that real comments are not mistaken for rows.
FileSpec probe_spec(const TextFile& file, FileSpec spec) {
  if (spec.comments != false) return spec;
  FileSpec plain = spec;
  plain.comments.reset();
  for (RowCursor row(file, plain); row.next_line();) {
    if (row.is_filled() && has_number(row.text())) return plain;
  }
  return spec;
}

class DelimitedReader {
 public:
  DelimitedReader(const TextFile& file, const FileSpec& spec, const FileSpec& probe)
      : file_(file),
        spec_(spec),
        heading_(find_heading(file, probe)),
        chosen_(spec.columns.empty() ? std::nullopt : std::make_optional<ChosenColumns>(file, probe, heading_)),
        separator_(chosen_ ? Separator{chosen_->separator()} : find_separator(file, spec, heading_)),
        filled_(spec, heading_, separator_.mark),
        // Spreadsheets separate with semicolons in the countries where a point marks thousands.
        decimal_mark_(separator_.mark == ';'),
        skipped_(heading_, separator_.mark),
        totals_(heading_, separator_.mark) {
    if (chosen_ && !spec.skip) key_column_.emplace(heading_, *chosen_);
  }

  bool starts_as_pqr() const {
    const std::string_view record = field_at(heading_.row_start, ' ', 0);
    return record == "ATOM" || record == "REMARK" || starts_with(record, "HETATM");
  }

  Reading read() {
    first_pass();
    const std::int64_t width = chosen_ ? count_fields(heading_.row_start, separator_.mark) : filled_.span().count;
    const std::int64_t columns = chosen_ ? static_cast<std::int64_t>(spec_.columns.size()) : width;
    const bool has_row_numbers = !chosen_ && filled_.has_row_numbers();
    if (has_row_numbers) cell_count_ -= row_count_;
    if (chosen_ && cell_count_ > max_text_bytes) throw error_in(file_.name(), "columns repeats too many columns");
    is_run_ = spec_.shape && !has_row_numbers && cell_count_ != row_count_ * columns &&
              cell_count_ == checked_bytes(DType::uint8, *spec_.shape, file_.name());

    Cells cells{[this](const CellVisitor& visit) { visit_cells(visit); },
                is_run_ ? Shape{cell_count_} : Shape{row_count_, columns}, cell_count_};
    cells.advice = [this](const Cell& cell) { return advice(cell); };
    Reading reading{array_from_cells(cells, spec_.dtype, file_.name()), "text", skipped_.remark()};
    if (has_row_numbers) reading.remark += ", and the column that numbers the rows";
    if (key_column_)
      reading.traits = {0, 0, false, {}, key_column_->name(), key_column_->index(), heading_.first_row - 1};

    if (heading_.empty_row.number > spec_.skip.value_or(0)) check_empty_row(heading_, separator_.mark, file_.name());
    if (!spec_.skip && !spec_.has_column_names() && !has_row_numbers) {
      check_header(heading_, separator_.mark, width, file_.name());
      check_numbered_header();
    }
    skipped_.check(spec_, width, file_.name());
    if (!spec_.rows && !spec_.shape) totals_.check(*reading.array, file_.name());
    return reading;
  }

 private:
  RowCursor rows() const {
    RowCursor row(file_, spec_);
    if (separator_.terminated) row.drop_terminators();
    if (chosen_) row.set_row_test([this](std::string_view line) { return chosen_->fits(line); });
    return row;
  }

  /// The first pass: counts the rows and cells, and feeds the checks.
  void first_pass() {
    const auto observe = [&](const Cell& cell) {
      decimal_mark_.observe(cell);
      has_decimals_ = has_decimals_ || has_fraction(cell.text);
      ++cell_count_;
    };
    for (RowCursor row = rows(); row_count_ != spec_.rows && row.next_line();) {
      if (chosen_ && row.is_comment() && row.number() > heading_.header.number) check_comment(row);
      skipped_.observe(row);
      if (!row.is_filled() || row.number() < heading_.first_row) continue;
      check_single_frame(row);
      if (++row_count_ == 1 && chosen_) check_first_row(row);
      if (chosen_) {
        for (const std::string_view field : chosen_->fields_of(row.text(), row.number()))
          observe({field, row.number()});
      } else {
        filled_.observe(row.text(), row.number(), observe);
      }
      totals_.observe(row.text(), row.number(), chosen_.has_value());
      if (key_column_) key_column_->observe(row.text());
    }
    if (spec_.rows && row_count_ < *spec_.rows)
      throw error_in(file_.name(), "rows asks for {}, but the table has {}", *spec_.rows, row_count_);
  }

  /// Throws if a comment could be a row whose label starts with # or %, unless the deck gives `comments`.
  void check_comment(const RowCursor& row) {
    if (row.is_filled()) heading_.first_row = std::min(heading_.first_row, row.number());
    if (spec_.comments || !chosen_->fits(row.line().with_comments())) return;
    throw error_at(
        file_.name(), row.number(),
        "{} may be a comment or a row; give comments: true to skip such lines, or comments: false to read them",
        excerpt(trim(row.line().with_comments())));
  }

  /// Throws where a second frame starts: at an ITEM line in a LAMMPS dump, or at the atom count in an XYZ file.
  void check_single_frame(const RowCursor& row) const {
    const std::string_view text = trim(row.text());
    const auto counts_the_rows = [&](const NumberedLine& line) {
      return line.number == heading_.first_row - 2 && trim(line.text) == std::to_string(row_count_);
    };
    const bool is_xyz = all_digits(text) &&
                        std::any_of(heading_.above.begin(), heading_.above.end(), counts_the_rows) &&
                        count_fields(heading_.row_start, ' ') > 3;
    if (row_count_ == 0 || !(is_xyz || text == "ITEM: TIMESTEP" || text == "ITEM: TIME")) return;
    throw error_at(file_.name(), row.number(),
                   "the file has several frames, and the next starts here; give rows: {} to read the one above. With "
                   "it, skip picks any other, by counting all lines above its first atom",
                   row_count_);
  }

  /// Throws if the first row is 0, 1, 2, .. above decimals: pandas writes that as the header of unnamed columns.
  void check_numbered_header() const {
    FieldCursor field(heading_.row_start, separator_.mark);
    while (field.next()) {
      if (field.text() != std::to_string(field.index())) return;
    }
    const bool has_names = count_fields(heading_.header.text, separator_.mark) == field.index() + 1 &&
                           heading_.header.number == heading_.first_row - 1;
    if (field.index() == 0 || !has_decimals_ || has_names) return;
    throw error_at(file_.name(), heading_.first_row,
                   "{} may number the columns or be a row; give skip: {} if it is a header, or skip: {} if it is a row",
                   excerpt(heading_.row_start), heading_.first_row, heading_.first_row - 1);
  }

  /// Checked early: a line of keywords also differs from the rows in width, and that error would name the next line.
  void check_first_row(const RowCursor& row) {
    for (const std::string_view field : chosen_->fields_of(row.text(), row.number())) {
      if (is_number_with_either_mark(field)) continue;
      throw error_at(file_.name(), row.number(), "{} is not a number{}", excerpt(field), advice({field, row.number()}));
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
        if (!present && is_run_ && rest_is_empty(field)) break;
        if (!present) throw missing_value(row, column, columns.end());
        pass_on(field.text());
      }
    }
  }

  InputError missing_value(const RowCursor& row, std::int64_t column, std::int64_t width) const {
    const int widest = filled_.widest_line();
    const std::string compared = widest == 0 || widest == row.number() ? "" : fmt::format(", unlike line {}", widest);
    const std::string run = spec_.shape ? fmt::format(", since shape does not fit its {} values", cell_count_)
                                        : ", unless the values are one run and shape gives their number";
    return error_at(file_.name(), row.number(),
                    "{} has no value in column {} of {}{}; every row must be full{}. Lines above the table need skip, "
                    "lines below it rows, and columns chooses among its columns",
                    excerpt(trim(row.text())), column + 1, width, compared, is_run_ ? "" : run);
  }

  std::string advice(const Cell& cell) const {
    if (separator_.mark == ';' && count_fields(cell.text, ' ') > 1 && is_digit(cell.text.back())) {
      return "; if semicolons end the rows, put each on a line, or all in square brackets";
    }
    // A damaged decimal belongs to a row, so `skip` is not suggested for it.
    const bool is_decimal = cell.text.find_first_of("0123456789") < 2 && cell.text.find('.') != std::string_view::npos;
    const std::string skip = cell.line == heading_.first_row && !is_decimal
                                 ? fmt::format("; mend it, or give skip: {} if this line is no row", cell.line)
                                 : "";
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
  SkippedLines skipped_;
  TotalRows totals_;
  std::optional<KeyColumn> key_column_;
  std::int64_t row_count_ = 0;
  std::int64_t cell_count_ = 0;
  bool has_decimals_ = false;
  bool is_run_ = false;  ///< The lines differ in length, but the deck's shape fits the number of values.
};

}  // namespace

Reading read_delimited(const TextFile& file, const FileSpec& spec) {
  DelimitedReader reader(file, spec, probe_spec(file, spec));
  try {
    return reader.read();
  } catch (const InputError& error) {
    if (!reader.starts_as_pqr()) throw;
    throw InputError(std::string(error.what()) + ". But if this is a PQR file, give format: pqr instead");
  }
}

}  // namespace perch::app
