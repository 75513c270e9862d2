#pragma once

#include <filesystem>

#include "model/array.hpp"

namespace perch::app {

enum class OutputFormat { npy, raw, text, png };

/// By the ending: raw for .bin and .raw, text for .csv, .tsv and .txt, PNG for .png, .npy for .npy or none. Throws
/// InputError for any other.
OutputFormat output_format(const std::filesystem::path& path);

/// Throws InputError if the format that the ending names cannot hold such an array.
void check_output_form(const std::filesystem::path& path, DType dtype, const Shape& shape);

/// Writes atomically, in the format that the ending names. With `deep_png`, a PNG has 16 bits whatever its values.
void write_array(const std::filesystem::path& path, const Array& array, bool deep_png = false);

/// uint8 takes 8 bits and uint16 takes 16. Other types take 16 if any value is above 255.
bool needs_deep_png(const Array& array);

}  // namespace perch::app
