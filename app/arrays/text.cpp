#include "arrays/text.hpp"

#include <fmt/core.h>

#include "arrays/convert.hpp"
#include "arrays/delimited.hpp"
#include "arrays/elements.hpp"
#include "arrays/initialiser.hpp"
#include "arrays/literal.hpp"
#include "arrays/memory.hpp"

namespace perch::app {
namespace {

Literal literal_of(const Cell& cell, LiteralRules rules, const std::string& origin) {
  if (const auto number = parse_literal(cell.text, rules)) return *number;
  throw error_at(origin, cell.line, excerpt(cell.text) + " is not a number");
}

DType infer_dtype(const Cells& cells, const std::string& origin) {
  bool any_real = false;
  bool all_f = true;
  bool all_u = true;
  std::uint64_t largest = 0;
  for (const Cell& cell : cells.values) {
    const Literal number = literal_of(cell, {cells.from_c}, origin);
    if (number.kind == Literal::Kind::complex) return DType::complex128;
    any_real = any_real || number.kind == Literal::Kind::real;
    all_f = all_f && number.suffix == 'f';
    all_u = all_u && number.suffix == 'u' && !number.negative;
    if (!number.negative) largest = std::max(largest, number.magnitude);
  }
  if (any_real) return all_f ? DType::float32 : DType::float64;
  if (largest > std::numeric_limits<std::int64_t>::max()) return DType::uint64;
  return all_u && !cells.values.empty() && largest >> 32 == 0 ? DType::uint32 : DType::int64;
}

template <class T>
bool store_literal(const Literal& number, DType dtype, T* parts) {
  if (dtype == DType::boolean && number.real > 1) return false;
  if (parts_of(dtype) == 2 ? !narrow_to(number.imaginary, parts[1]) : number.imaginary != 0) return false;
  if (number.negative && number.suffix == 'u')
    return false;  // C would wrap it, to a width that the text does not give.
  if (!std::is_integral_v<T>) return narrow_to(number.real, parts[0]);
  if (number.kind == Literal::Kind::huge_integer) return false;
  if (number.kind != Literal::Kind::integer) return narrow_to(number.real, parts[0]);
  if (!number.negative) return narrow_to(number.magnitude, parts[0]);
  return number.magnitude <= std::uint64_t{1} << 63 &&
         narrow_to(static_cast<std::int64_t>(0 - number.magnitude), parts[0]);
}

ArrayPtr array_from_cells(const Cells& cells, std::optional<DType> given, const std::string& origin) {
  const DType dtype = given ? *given : infer_dtype(cells, origin);
  const LiteralRules rules{cells.from_c, dtype == DType::float32 || dtype == DType::complex64};
  std::vector<std::byte> bytes(cells.values.size() * size_of(dtype));
  std::byte* element = bytes.data();
  for (const Cell& cell : cells.values) {
    const Literal number = literal_of(cell, rules, origin);
    const auto store = [&](auto zero) {
      return store_literal(number, dtype, reinterpret_cast<decltype(zero)*>(element));
    };
    if (!visit_part_type(dtype, store)) {
      throw error_at(origin, cell.line, fmt::format("{} cannot hold {}", info(dtype).name, excerpt(cell.text)));
    }
    element += size_of(dtype);
  }
  return array_from_bytes(dtype, cells.shape, std::move(bytes), origin);
}

}  // namespace

ArrayPtr array_from_tokens(const std::vector<std::string>& numbers, Shape shape, std::optional<DType> dtype,
                           const std::string& origin) {
  Cells cells{{}, std::move(shape)};
  for (const std::string& number : numbers) cells.values.push_back({number});
  return array_from_cells(cells, dtype, origin);
}

ArrayPtr array_from_text(std::string_view bytes, const TextSpec& spec) {
  std::string text = clean_text(bytes, spec.origin);
  if (spec.is_source && !has_initialiser(text)) {
    text = "{" + text + "}";  // A fragment that is included between braces.
    if (!has_initialiser(text)) throw error_at(spec.origin, 0, "holds no initialiser of numbers, such as {1, 2, 3}");
  }
  Cells cells = has_initialiser(text) ? parse_initialiser(text, spec.origin) : parse_delimited(text, spec);
  if (cells.shape.size() == 2 && (cells.shape[0] == 1 || cells.shape[1] == 1)) {
    cells.shape = {element_count(cells.shape)};
  }
  const ArrayPtr array = array_from_cells(cells, spec.dtype, spec.origin);
  return spec.shape ? reshape(array, *spec.shape) : array;
}

}  // namespace perch::app
