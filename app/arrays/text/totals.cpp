#include "arrays/text/totals.hpp"

#include <algorithm>
#include <cmath>

#include "arrays/blocks.hpp"
#include "arrays/elements.hpp"
#include "arrays/errors.hpp"
#include "arrays/strings.hpp"
#include "arrays/text/rows.hpp"

namespace perch::app {
namespace {

bool is_any_label(std::string_view text, std::initializer_list<std::string_view> labels) {
  if (!text.empty() && text.back() == ':') text.remove_suffix(1);
  return std::any_of(labels.begin(), labels.end(), [&](auto label) { return equals_ignoring_case(text, label); });
}

/// Below a table, more words mean a summary than within one.
bool has_summary_word(std::string_view row) {
  for (std::string_view word; !(word = take_word(row, any_separator)).empty();) {
    if (is_any_label(word, {"total", "totals", "sum", "sums", "mean", "average", "summe", "gesamt", "somme", "suma",
                            "totale", "totaal"}))
      return true;
  }
  return false;
}

struct ColumnSum {
  double sum = 0;
  double size = 0;  ///< Of the terms' magnitudes.
  std::int64_t terms = 0;
  double first = 0;  ///< That is not zero.
  double previous = 0;
  double latest = 0;

  void add(double value) {
    if (terms == 0) first = value;
    previous = latest;
    sum += latest = value;
    size += std::abs(value);
    terms += value != 0 ? 1 : 0;
  }
  bool is_near(double a, double b) const { return std::abs(a - b) <= 1e-7 * size; }

  /// Zeros, terms that cancel, series that double and even steps.
  bool is_by_design() const {
    return is_near(sum, 0) || is_near(sum, 2 * latest) || is_near(sum + first, 2 * latest) ||
           is_near(sum - latest, latest - previous);
  }

  /// Whether the sum has at most two significant digits, which chance often hits.
  bool is_round() const {
    const double unit = std::pow(10.0, std::floor(std::log10(std::abs(sum))) - 1);
    return is_near(sum, unit * std::round(sum / unit));
  }
};

/// If the last row holds the sums of those above, within `slack` of their size, the weight of the additions that bear
/// that out; else nothing. A narrow table with both signs often adds up by chance.
std::optional<std::int64_t> confirming_additions(const Array& table, double slack) {
  const std::int64_t rows = table.shape()[0];
  const std::int64_t width = table.shape()[1];
  if (rows < 3 || parts_of(table.dtype()) == 2) return std::nullopt;
  std::vector<ColumnSum> columns(width);
  std::vector<double> last(width);
  for_each_real(table, {0, table.size()}, [&](double value, std::int64_t at) {
    const std::int64_t column = at % width;
    if (at >= width) columns[column].add(last[column]);
    last[column] = value;
  });
  std::int64_t additions = 0;
  for (std::int64_t i = 0; i < width; ++i) {
    const ColumnSum& column = columns[i];
    if (!std::isfinite(column.size) || !(std::abs(column.sum - last[i]) <= slack * column.size)) return std::nullopt;
    if (column.is_by_design() || (width <= 2 && !column.is_near(std::abs(column.sum), column.size))) continue;
    additions += (column.terms - 1) * (column.terms > 2 && !column.is_round() ? 2 : 1);
  }
  return additions;
}

}  // namespace

void Totals::observe(std::string_view row, int line, bool labelled) {
  last_.text = row.substr(0, 4096);
  last_.number = line;
  if (!labelled || std::none_of(row.begin(), row.end(), [](char c) { return is_letter(c); })) return;
  for (FieldCursor field(row, separator_); named_.number == 0 && field.next();) {
    if (is_any_label(field.text(), {"total", "subtotal", "grand total", "sum"})) named_ = last_;
  }
}

void Totals::check(const Array& table, const std::string& origin) const {
  constexpr std::int64_t beyond_chance = 4;
  const std::int64_t rows = table.shape()[0];
  if (named_.number > 0 && named_.number != last_.number) {
    throw error_at(origin, named_.number,
                   "{} may be a total; remove it, or give rows: {} if it is data like the other rows",
                   excerpt(trim(named_.text)), rows);
  }
  const auto label_of = [this](std::string_view row) { return field_at(row, separator_, 0); };
  const bool lost_label = !label_of(heading_.row_start).empty() && label_of(last_.text).empty();
  // A sheet rounds the terms and their sum separately.
  const std::optional<std::int64_t> additions = confirming_additions(table, lost_label ? 1e-2 : 1e-7);
  const bool adds_up = additions && (*additions >= beyond_chance || lost_label);
  if (rows > 1 && (adds_up || named_.number > 0 || has_summary_word(last_.text))) {
    throw error_at(origin, last_.number,
                   "{} may be a total of the rows above; give rows: {} to leave it out, or rows: {} if it is data",
                   excerpt(trim(last_.text)), rows - 1, rows);
  }
}

}  // namespace perch::app
