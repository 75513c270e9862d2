#pragma once

#include <functional>

#include "arrays/file_spec.hpp"
#include "arrays/input_file.hpp"

namespace perch::app {

/// The samples as they are stored, with no gamma or profile applied. Greys of fewer than 8 bits are scaled to 8.
Reading read_png(const InputFile& file, const FileSpec& spec);

/// Throws InputError naming `path` unless an array of this type and shape can be a PNG.
void check_png_form(DType dtype, const Shape& shape, const std::string& path);

/// uint8 takes 8 bits and uint16 takes 16. Other types take 16 if any value is above 255.
bool needs_deep_png(const Array& array);

/// With 16 bits if `deep`, or if the array needs them. Throws InputError for a value that no PNG holds.
void write_png(const Array& array, bool deep, const std::string& path,
               const std::function<void(std::string_view)>& append);

}  // namespace perch::app
