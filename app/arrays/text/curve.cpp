#include "arrays/text/readers.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "arrays/code/initialiser.hpp"
#include "arrays/convert.hpp"
#include "arrays/errors.hpp"
#include "arrays/scan/literal.hpp"
#include "arrays/shape.hpp"
#include "arrays/strings.hpp"
#include "arrays/text/rows.hpp"

namespace perch::app {
namespace {

/// The lines above a curve's rows, each a keyword and its values.
class CurveKeywords {
 public:
  explicit CurveKeywords(const TextFile& file) : origin_(file.name()) {
    for (LineCursor line(file); line.next(); lines_ = line.number()) {
      std::string_view rest = line.text();
      const std::string_view word = take_word(rest, " \t");
      if (word.empty() || word.front() == '#') continue;
      has_brace_ = word == "{";
      if (!is_letter(word.front()) || parse_literal(word)) break;
      if (equals_ignoring_case(word, "LUT_IN_VIDEO_RANGE") || equals_ignoring_case(word, "LUT_OUT_VIDEO_RANGE"))
        throw error_at(origin_, line.number(),
                       "has {}, which Perch does not apply; export the table for full-range data", word);
      for (const std::string_view known : {"LUT_1D_SIZE", "LUT_3D_SIZE", "LUT_1D_INPUT_RANGE", "LUT_3D_INPUT_RANGE",
                                           "DOMAIN_MIN", "DOMAIN_MAX", "From", "Length", "Components"}) {
        if (equals_ignoring_case(word, known))
          found_[known] = {std::string(rest.substr(0, rest.find('#'))), line.number()};
      }
    }
  }

  int lines() const { return lines_; }
  bool has_brace() const { return has_brace_; }
  int line_of(std::string_view keyword) const { return found_.count(keyword) == 0 ? 0 : found_.at(keyword).number; }

  /// The keyword's values, which must be as many as `fallback` has. Without the keyword, `fallback` itself.
  std::vector<double> numbers(std::string_view keyword, std::vector<double> fallback) const {
    if (line_of(keyword) == 0) return fallback;
    std::vector<double> values;
    for (FieldCursor field(found_.at(keyword).text, ' '); field.next();) {
      const auto number = parse_literal(field.text());
      values.push_back(number ? number->real : NAN);
    }
    if (values.size() == fallback.size() &&
        std::all_of(values.begin(), values.end(), [](double v) { return std::isfinite(v); }))
      return values;
    throw error_at(origin_, line_of(keyword), "{} takes {} number{}", keyword, fallback.size(),
                   fallback.size() == 1 ? "" : "s");
  }

 private:
  const std::string& origin_;
  std::map<std::string_view, NumberedLine> found_;
  int lines_ = 0;
  bool has_brace_ = false;
};

std::vector<Domain> cube_domains(const CurveKeywords& keywords, bool is_3d) {
  const std::vector<double> range = keywords.numbers(is_3d ? "LUT_3D_INPUT_RANGE" : "LUT_1D_INPUT_RANGE", {0, 1});
  const std::vector<double> low = keywords.numbers("DOMAIN_MIN", {range[0], range[0], range[0]});
  const std::vector<double> high = keywords.numbers("DOMAIN_MAX", {range[1], range[1], range[1]});
  return {{low[0], high[0]}, {low[1], high[1]}, {low[2], high[2]}};
}

std::vector<Domain> spi1d_domains(const CurveKeywords& keywords, const std::string& origin) {
  const std::vector<double> range = keywords.numbers("From", {0, 1});
  const double components = keywords.numbers("Components", {1})[0];
  if (components != 1 && components != 2 && components != 3)
    throw error_at(origin, keywords.line_of("Components"), "Components must be 1, 2 or 3");
  return std::vector<Domain>(static_cast<std::size_t>(components), {range[0], range[1]});
}

}  // namespace

std::optional<Reading> read_curve(const TextFile& file, const FileSpec& spec) {
  const CurveKeywords keywords(file);
  const std::string& origin = file.name();
  const bool is_3d = keywords.line_of("LUT_3D_SIZE") > 0;
  if (is_3d && keywords.line_of("LUT_1D_SIZE") > 0) {
    throw error_at(origin, keywords.line_of("LUT_3D_SIZE"),
                   "has both LUT_1D_SIZE and LUT_3D_SIZE, for curves and then a cube; save each as a file of its own, "
                   "and apply them one after the other");
  }
  if (is_3d && !spec.columns.empty())
    throw error_in(origin, "is a three-dimensional .cube, which does not take columns");
  const bool is_spi1d = keywords.has_brace() && keywords.line_of("Length") > 0;
  if (!is_spi1d && !is_3d && keywords.line_of("LUT_1D_SIZE") == 0) return std::nullopt;
  const std::vector<Domain> domains = is_spi1d ? spi1d_domains(keywords, origin) : cube_domains(keywords, is_3d);
  const char* size_keyword = is_spi1d ? "Length" : is_3d ? "LUT_3D_SIZE" : "LUT_1D_SIZE";
  const double edge = keywords.numbers(size_keyword, {0})[0];
  if (edge != std::floor(edge))
    throw error_at(origin, keywords.line_of(size_keyword), "{} takes a whole number", size_keyword);
  const double size = is_3d ? edge * edge * edge : edge;

  FileSpec table = spec;
  table.skip = keywords.lines();
  if (is_spi1d && !spec.columns.empty()) throw error_in(origin, "is an .spi1d file, which does not take columns");
  std::optional<Reading> reading = is_spi1d ? read_initialiser(file, table, false) : read_delimited(file, table);
  const Shape shape = reading ? reading->array->shape() : Shape{0};
  const std::size_t columns = spec.columns.empty() ? domains.size() : spec.columns.size();
  if (!reading || shape.size() != 2 || static_cast<double>(shape[0]) != size ||
      shape[1] != static_cast<std::int64_t>(columns)) {
    throw error_at(origin, keywords.line_of(size_keyword),
                   "{} promises {} rows of {}, but the values have the shape {}", size_keyword, size, columns,
                   shape_text(shape));
  }
  if (is_3d) {
    const int knots = reading->traits.cube_size = static_cast<int>(edge);
    reading->array = reshape(reading->array, {knots, knots, knots, 3});
  }
  reading->format = is_spi1d ? ".spi1d" : ".cube";
  for (std::size_t i = 0; i < columns; ++i) {
    const auto* number = spec.columns.empty() ? nullptr : std::get_if<std::int64_t>(&spec.columns[i]);
    const std::size_t column = spec.columns.empty() ? i : number != nullptr ? *number : domains.size();
    if (column >= domains.size()) throw error_in(origin, "the columns of a .cube file are 0, 1 and 2");
    const Domain domain = reading->traits.domains.emplace_back(domains[column]);
    if (!(domain.low < domain.high))
      throw error_in(origin, "its domain runs from {} to {}, but must rise", domain.low, domain.high);
  }
  return reading;
}

}  // namespace perch::app
