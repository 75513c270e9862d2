#pragma once

#include <filesystem>

#include "model/array.hpp"

namespace perch::app {

enum class OutputFormat { npy, raw, text, png };

/// By the ending: raw for .bin and .raw, text for .csv, .tsv and .txt, PNG for .png, .npy for any other.
OutputFormat output_format(const std::filesystem::path& path);

/// A warning if the ending promises a format that is not the one written; otherwise empty.
std::string doubt_output_ending(const std::filesystem::path& path);

/// Throws InputError if the format that the ending names cannot hold such an array.
void check_output_form(const std::filesystem::path& path, DType dtype, const Shape& shape);

/// Writes atomically, in the format that the ending names.
void write_array(const std::filesystem::path& path, const Array& array);

}  // namespace perch::app
