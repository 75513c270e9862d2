#pragma once

#include <optional>
#include <string>
#include <vector>

#include "arrays/file_spec.hpp"
#include "arrays/input_file.hpp"

namespace perch::app {

/// The array of an inline list: int64 (uint64 if needed) or float64, unless there is a dtype.
ArrayPtr array_from_tokens(const std::vector<std::string>& numbers, Shape shape, std::optional<DType> dtype,
                           const std::string& origin);

/// The array in a file of the format text, c or pqr. A single row or column has rank 1.
Reading read_text(const InputFile& file, const FileSpec& spec, FileFormat format);

}  // namespace perch::app
