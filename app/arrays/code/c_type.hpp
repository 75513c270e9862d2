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
  /// The names that a file's typedefs have given to types.
  using Aliases = std::map<std::string, CType, std::less<>>;

  void observe(std::string_view word, const Aliases& aliases);

  /// Nothing unless it is one of the standard's, with the width that it has here. Plain char has no fixed sign.
  std::optional<DType> standard() const;

  bool is_plain_char() const { return base_ == "char" && sign_.empty() && !other_; }

  /// Also by its name, as for uint8 or uint_fast8_t.
  bool is_unsigned() const { return sign_ == "unsigned" || named_unsigned_; }

 private:
  std::string sign_;
  std::string size_;  ///< short or long.
  std::string base_;
  bool other_ = false;  ///< A template, a pair or a compiler's own type.
  bool named_unsigned_ = false;
};

/// The type that one of C's own constant macros names: uint64 for UINT64_C.
std::optional<DType> constant_macro_type(std::string_view word);

}  // namespace perch::app
