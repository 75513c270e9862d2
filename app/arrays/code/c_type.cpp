#include "arrays/code/c_type.hpp"

#include "arrays/strings.hpp"

namespace perch::app {

namespace {

/// The dtype of a name such as int8_t or uint_least16_t.
std::optional<DType> fixed_width_type(std::string word) {
  if (const std::size_t least = word.find("_least"); least != std::string::npos) word.erase(least, 6);
  for (const DTypeInfo& type : dtypes) {
    if (is_integer(type.dtype) && word == std::string(type.name) + "_t") return type.dtype;
  }
  return std::nullopt;
}

}  // namespace

std::optional<DType> constant_macro_type(std::string_view word) {
  // Libraries add prefixes: Q_UINT64_C, G_GUINT64_CONSTANT.
  const std::size_t start = word.rfind("INT");
  if (start == std::string_view::npos) return std::nullopt;
  const std::string_view before = word.substr(0, start);
  const std::string_view rest = word.substr(start + 3);
  const std::string_view bits = rest.substr(0, rest.find('_'));
  if (rest.substr(bits.size()) != "_C" && rest.substr(bits.size()) != "_CONSTANT") return std::nullopt;
  const bool is_unsigned = !before.empty() && before.back() == 'U';
  return fixed_width_type((is_unsigned ? "uint" : "int") + std::string(bits == "MAX" ? "64" : bits) + "_t");
}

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
    } else if (is_one_of(name, {"char", "int", "float", "double", "bool", "_Bool", "size_t"}) ||
               starts_with(part, "__int") || fixed_width_type(name)) {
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

}  // namespace perch::app
