#include "arrays/text.hpp"

#include "arrays/cells.hpp"
#include "arrays/convert.hpp"
#include "arrays/curve.hpp"
#include "arrays/delimited.hpp"
#include "arrays/ending.hpp"
#include "arrays/initialiser.hpp"
#include "arrays/pqr.hpp"

namespace perch::app {

ArrayPtr array_from_tokens(const std::vector<std::string>& numbers, Shape shape, std::optional<DType> dtype,
                           const std::string& origin) {
  const auto visit_all = [&](const CellVisitor& visit) {
    for (const std::string& number : numbers) visit({number});
  };
  return array_from_cells({visit_all, std::move(shape), static_cast<std::int64_t>(numbers.size())}, dtype, origin);
}

Reading read_text(const InputFile& file, const FileSpec& spec, FileFormat format) {
  const bool is_source = format == FileFormat::c;
  const TextFile text(file, spec.skip.value_or(0));
  std::optional<Reading> reading;
  if (format == FileFormat::pqr) reading = read_pqr(text, spec);
  if (format == FileFormat::text && !spec.skip && spec.name.empty()) {
    reading = read_curve(text, spec);
    if (!reading && !spec.format && has_ending(spec.path, {".cube"})) {
      throw error_at(
          file.name(), 0,
          "has no LUT_1D_SIZE, so it is no table of colours; to read other rows, give format: text and skip");
    }
  }
  if (!reading && (is_source || !spec.name.empty() || (text.has_brackets() && spec.columns.empty() && !spec.rows))) {
    reading = read_initialiser(text, spec, is_source);
  }
  if (!reading) reading = read_delimited(text, spec);
  ArrayPtr& array = reading->array;
  if (array->shape().size() == 2 && (array->shape()[0] == 1 || array->shape()[1] == 1)) {
    array = reshape(array, {array->size()});
  }
  return *reading;
}

}  // namespace perch::app
