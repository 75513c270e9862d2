#include "arrays/scan/cells.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "arrays/elements.hpp"
#include "arrays/errors.hpp"
#include "arrays/memory.hpp"
#include "arrays/scan/literal.hpp"

namespace perch::app {
namespace {

/// The value of a literal after C converts it to this type. Where C does not define that, the literal unchanged.
Literal c_value(Literal number, DType type) {
  using Kind = Literal::Kind;
  if (number.kind == Kind::complex || number.kind == Kind::huge_integer) return number;
  if (type == DType::boolean) return {Kind::integer, false, number.real != 0 ? 1U : 0U, number.real != 0 ? 1.0 : 0.0};
  if (!is_integer(type)) {
    float rounded = 0;
    if (type == DType::float64 || !narrow_to(number.real, rounded)) return number;
    if (rounded != number.real) number.kind = Kind::real;
    number.real = rounded;
    number.suffix = 'f';
    return number;
  }
  const int bits = 8 * size_of(type);
  const bool is_signed = info(type).kind == 'i';
  if (number.kind == Kind::real) {
    const double whole = std::trunc(number.real);
    const double end = std::ldexp(1.0, is_signed ? bits - 1 : bits);
    if (!(whole < end && whole >= (is_signed ? -end : 0))) return number;
    return {Kind::integer, whole < 0, static_cast<std::uint64_t>(std::abs(whole)), whole + 0.0};
  }
  if (number.negative && number.suffix == 'u' && bits == 64) return number;  // Its value depends on its own width.
  const std::uint64_t mask = ~std::uint64_t{0} >> (64 - bits);
  const std::uint64_t pattern = (number.negative ? 0 - number.magnitude : number.magnitude) & mask;
  number.negative = is_signed && pattern >> (bits - 1) != 0;
  number.magnitude = number.negative ? (0 - pattern) & mask : pattern;
  number.real = static_cast<double>(number.magnitude) * (number.negative ? -1 : 1);
  if (number.negative) number.suffix = '\0';
  return number;
}

Literal literal_of(const Cells& cells, const Cell& cell, bool single, const std::string& origin) {
  if (const auto number = parse_literal(cell.text, {cells.from_c, single}))
    return cells.declared ? c_value(*number, *cells.declared) : *number;
  throw error_at(origin, cell.line, "{} is not a number{}", excerpt(cell.text), cells.advice ? cells.advice(cell) : "");
}

DType infer_dtype(const Cells& cells, const std::string& origin) {
  bool any_complex = false;
  bool any_real = false;
  bool all_f = true;
  bool all_u = true;
  std::uint64_t largest = 0;
  cells.visit([&](const Cell& cell) {
    const Literal number = literal_of(cells, cell, false, origin);
    any_complex = any_complex || number.kind == Literal::Kind::complex;
    any_real = any_real || number.kind == Literal::Kind::real;
    all_f = all_f && number.suffix == 'f';
    all_u = all_u && number.suffix == 'u' && !number.negative;
    if (!number.negative) largest = std::max(largest, number.magnitude);
  });
  if (any_complex) return DType::complex128;
  if (any_real) return all_f ? DType::float32 : DType::float64;
  if (largest > std::numeric_limits<std::int64_t>::max()) return DType::uint64;
  return all_u && cells.count > 0 && largest >> 32 == 0 ? DType::uint32 : DType::int64;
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

}  // namespace

ArrayPtr array_from_cells(const Cells& cells, std::optional<DType> dtype, const std::string& origin) {
  const DType type = dtype ? *dtype : infer_dtype(cells, origin);
  const bool single = type == DType::float32 || type == DType::complex64;
  std::vector<std::byte> bytes(cells.count * size_of(type));
  std::size_t filled = 0;
  cells.visit([&](const Cell& cell) {
    if (filled == bytes.size()) throw SystemError(origin + ": has changed while it was read");
    const Literal number = literal_of(cells, cell, single, origin);
    const auto store = [&](auto zero) {
      return store_literal(number, type, reinterpret_cast<decltype(zero)*>(bytes.data() + filled));
    };
    if (!visit_part_type(type, store)) {
      throw error_at(origin, cell.line, "{} cannot hold {}", info(type).name, excerpt(cell.text));
    }
    filled += size_of(type);
  });
  bytes.resize(filled);
  return array_from_bytes(type, cells.shape, std::move(bytes), origin);
}

}  // namespace perch::app
