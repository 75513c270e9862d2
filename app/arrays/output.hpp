#pragma once

#include <filesystem>

#include "model/array.hpp"

namespace perch::app {

enum class OutputFormat { npy, raw, text, png };

/// The format that the file's ending names; .npy if it has none. Throws InputError for an unknown ending.
OutputFormat output_format(const std::filesystem::path& path);

/// Throws InputError if the format that the ending names cannot hold such an array.
void check_output_form(const std::filesystem::path& path, DType dtype, const Shape& shape);

/// Writes atomically, in the format that the ending names. With `deep_png`, a PNG has 16 bits whatever its values.
void write_array(const std::filesystem::path& path, const Array& array, bool deep_png = false);

/// Whether the array needs a 16-bit PNG: it is uint16, or has a wider type and a value above 255.
bool needs_deep_png(const Array& array);

}  // namespace perch::app
