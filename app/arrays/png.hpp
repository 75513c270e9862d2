#pragma once

#include <functional>

#include "arrays/file_spec.hpp"
#include "arrays/input_file.hpp"

namespace perch::app {

/// The samples as they are stored, with no gamma or profile applied. A palette is looked up, and fewer than 8 bits
/// are scaled to 8.
Reading read_png(const InputFile& file);

/// Throws InputError naming `path` unless an array of this type and shape can be a PNG.
void check_png_form(DType dtype, const Shape& shape, const std::string& path);

/// uint8 takes 8 bits and uint16 takes 16. Other types take as few as hold their values, or throw InputError.
void write_png(const Array& array, const std::string& path, const std::function<void(std::string_view)>& append);

}  // namespace perch::app
