#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/array.hpp"

namespace perch::app {

/// The array of an inline list: int64 (uint64 if needed) or float64, unless there is a dtype.
ArrayPtr array_from_tokens(const std::vector<std::string>& numbers, Shape shape, std::optional<DType> dtype,
                           const std::string& origin);

inline constexpr std::int64_t max_text_bytes = 64 << 20;

struct TextSpec {
  std::string origin;
  std::optional<DType> dtype = {};
  std::optional<Shape> shape = {};
  bool is_source = false;  ///< C source, where numbers are one list even without braces.
};

/// The array in the bytes of a text file: delimited rows or a C initialiser. A single row or column has rank 1.
ArrayPtr array_from_text(std::string_view bytes, const TextSpec& spec);

}  // namespace perch::app
