#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/array.hpp"

namespace perch::app {

/// The array of an inline list: int64 (uint64 if needed) or float64, unless there is a dtype.
ArrayPtr array_from_tokens(const std::vector<std::string>& numbers, Shape shape, std::optional<DType> dtype,
                           std::string origin);

/// The array in the bytes of a text file: delimited rows or a C initialiser. A single row or column has rank 1.
ArrayPtr array_from_text(std::string_view bytes, std::optional<DType> dtype, const std::string& origin);

}  // namespace perch::app
