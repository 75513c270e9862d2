#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "arrays/input_file.hpp"
#include "model/array.hpp"

namespace perch::app {

/// The header of a .npy file in C order and native byte order, as NumPy writes it.
std::string npy_header(DType dtype, const Shape& shape);

/// Checks the header; the elements are read on demand. Throws InputError.
ArrayPtr open_npy(const InputFile& file);

}  // namespace perch::app
