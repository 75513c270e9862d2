#include "arrays/cube.hpp"

#include <fmt/format.h>

#include "arrays/delimited.hpp"
#include "arrays/heading.hpp"
#include "arrays/literal.hpp"
#include "arrays/shape.hpp"

namespace perch::app {
namespace {

/// Whether a keyword's line leaves the inputs from 0 to 1.
bool keeps_domain(std::string_view keyword, std::string_view values) {
  const bool is_range = keyword == "LUT_1D_INPUT_RANGE";
  if (!is_range && keyword != "DOMAIN_MIN" && keyword != "DOMAIN_MAX") return true;
  for (FieldCursor value(values, ' '); value.next() && !starts_with(value.text(), "#");) {
    const auto number = parse_literal(value.text());
    const bool upper = is_range ? value.index() == 1 : keyword == "DOMAIN_MAX";
    if (!number || number->real != (upper ? 1 : 0)) return false;
  }
  return true;
}

}  // namespace

std::optional<Reading> read_cube(const TextFile& file, const FileSpec& spec) {
  FileSpec table = spec;
  KeptLine size;
  KeptLine domain;
  for (LineCursor line(file); line.next(); table.skip = line.number()) {
    std::string_view rest = line.text();
    const std::string_view keyword = take_word(rest, " \t");
    if (keyword.empty() || keyword.front() == '#') continue;
    if (!is_letter(keyword.front()) || parse_literal(keyword)) break;
    if (keyword == "LUT_3D_SIZE") {
      throw error_at(file.name(), line.number(),
                     "is a three-dimensional .cube, which needs interpolation between colours; Perch reads those with "
                     "LUT_1D_SIZE alone. To take its rows as a plain table, give skip");
    }
    if (keyword == "LUT_1D_SIZE") size = {std::string(take_word(rest, " \t#")), line.number()};
    if (!keeps_domain(keyword, rest)) domain = {std::string(trim(line.text())), line.number()};
  }
  if (size.number == 0) return std::nullopt;

  Reading reading = read_delimited(file, table);
  const Shape& shape = reading.array->shape();
  const auto entries = parse_literal(size.text);
  if (!entries || entries->real != static_cast<double>(shape[0]) || (spec.columns.empty() && shape[1] != 3)) {
    throw error_at(file.name(), size.number,
                   fmt::format("LUT_1D_SIZE promises {} rows of 3 values, but they have the shape {}",
                               excerpt(size.text), shape_text(shape)));
  }
  if (domain.number > 0) {
    reading.warnings.push_back(warning_at(file.name(), domain.number,
                                          excerpt(domain.text) + " is not applied: an index picks a row, counted from "
                                                                 "0. Give skip to read the rows without this warning"));
  }
  reading.format = ".cube";
  return reading;
}

}  // namespace perch::app
