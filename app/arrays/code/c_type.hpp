#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "model/dtype.hpp"

namespace perch::app {

/// The element type of an array in C, gathered from the words of its declaration.
class CType {
 public:
  /// The file's typedefs, by name.
  using Aliases = std::map<std::string, CType, std::less<>>;

  void observe(std::string_view word, const Aliases& aliases);

  /// The dtype of a standard C type, with `long` as 64 bits. Nothing for other types, and for plain char.
  std::optional<DType> standard() const;

  bool is_plain_char() const { return base_ == "char" && sign_.empty() && !other_; }

  /// Whether the type is declared `unsigned`, or has a name such as uint8 or uint_fast8_t.
  bool is_unsigned() const { return sign_ == "unsigned" || named_unsigned_; }

 private:
  std::string sign_;
  std::string size_;  ///< "short", "long" or empty.
  std::string base_;
  bool other_ = false;  ///< Not an arithmetic type: a template, or several types at once.
  bool named_unsigned_ = false;
};

/// The type of a standard constant macro: uint64 for UINT64_C.
std::optional<DType> constant_macro_type(std::string_view word);

}  // namespace perch::app
