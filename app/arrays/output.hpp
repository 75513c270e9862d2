#pragma once

#include <filesystem>

#include "model/array.hpp"

namespace perch::app {

enum class OutputFormat { npy, raw, text };

/// By the ending: raw for .bin and .raw, text for .csv, .tsv and .txt, .npy for any other.
OutputFormat output_format(const std::filesystem::path& path);

/// Writes atomically, in the format that the ending names.
void write_array(const std::filesystem::path& path, const Array& array);

}  // namespace perch::app
