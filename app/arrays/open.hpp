#pragma once

#include "arrays/file_spec.hpp"

namespace perch::app {

/// Opens a file in the format that the deck gives, or else that its signature or ending shows. Text and compressed
/// images are read at once, and the others on demand. Throws InputError naming the file and, for text, the line.
Reading open_file(const FileSpec& spec);

inline ArrayPtr open_array(const FileSpec& spec) { return open_file(spec).array; }

/// For the run's output: "gamma.csv as text, int64 [256], skipped line 1".
std::string reading_text(const Reading& reading);

/// The array of an inline list: int64 (uint64 if needed) or float64, unless there is a dtype.
ArrayPtr array_from_tokens(const std::vector<std::string>& numbers, Shape shape, std::optional<DType> dtype,
                           const std::string& origin);

}  // namespace perch::app
