#include "arrays/c_type.hpp"

#include <cmath>

#include "arrays/elements.hpp"
#include "arrays/rows.hpp"

namespace perch::app {
namespace {

/// int8_t, uint_least16_t and their like.
std::optional<DType> fixed_width_type(std::string word) {
  if (const std::size_t least = word.find("_least"); least != std::string::npos) word.erase(least, 6);
  for (const DTypeInfo& type : dtypes) {
    if (is_integer(type.dtype) && word == std::string(type.name) + "_t") return type.dtype;
  }
  return std::nullopt;
}

}  // namespace

void CType::observe(std::string_view word, const Aliases& aliases) {
  if (const std::size_t open = word.find('<'); open != std::string_view::npos) {
    const std::string_view outer = word.substr(0, open).substr(starts_with(word, "std::") ? 5 : 0);
    other_ = other_ || (outer != "array" && outer != "vector");
  }
  for (std::string_view part; !(part = take_word(word, "<>:")).empty();) {
    const std::string name(part);
    named_unsigned_ = named_unsigned_ || starts_with(part, "uint");
    if (const auto alias = aliases.find(part); alias != aliases.end() && !other_ && base_.empty()) {
      *this = alias->second;
    } else if (name == "signed" || name == "unsigned") {
      sign_ = name;
    } else if (name == "short" || name == "long") {
      size_ = name;
    } else if (name == "char" || name == "int" || name == "float" || name == "double" || name == "bool" ||
               name == "_Bool" || name == "size_t" || starts_with(part, "__int") || fixed_width_type(name)) {
      other_ = other_ || !base_.empty();
      base_ = name;
    }
  }
}

std::optional<DType> CType::standard() const {
  if (other_ || is_plain_char()) return std::nullopt;
  if (base_ == "float") return DType::float32;
  if (base_ == "double") return DType::float64;
  if (base_ == "bool" || base_ == "_Bool") return DType::boolean;
  if (base_ == "size_t") return DType::uint64;
  const bool is_int = base_ == "int" || (base_.empty() && !(sign_.empty() && size_.empty()));
  if (!is_int && base_ != "char") return fixed_width_type(base_);
  const int bits = !is_int ? 8 : size_ == "short" ? 16 : size_ == "long" ? 64 : 32;
  return fixed_width_type((sign_ == "unsigned" ? "uint" : "int") + std::to_string(bits) + "_t");
}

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
  if (number.negative && number.suffix == 'u' && bits == 64) return number;  // It wraps first, to the literal's width.
  const std::uint64_t mask = ~std::uint64_t{0} >> (64 - bits);
  const std::uint64_t pattern = (number.negative ? 0 - number.magnitude : number.magnitude) & mask;
  number.negative = is_signed && pattern >> (bits - 1) != 0;
  number.magnitude = number.negative ? (0 - pattern) & mask : pattern;
  number.real = static_cast<double>(number.magnitude) * (number.negative ? -1 : 1);
  if (number.negative) number.suffix = '\0';
  return number;
}

}  // namespace perch::app
