#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "model/array.hpp"

namespace perch::app {

/// What precedes the elements in a .npy file of C order and native byte order, as NumPy writes it.
std::string npy_header(DType dtype, const Shape& shape);

/// How the elements of an array lie in a file.
struct Storage {
  DType dtype = DType::uint8;
  Shape shape;
  std::int64_t offset = 0;
  bool swapped = false;  ///< Not in this machine's byte order.
  bool fortran_order = false;
};

inline constexpr std::string_view npy_magic = "\x93NUMPY";
inline constexpr std::int64_t max_npy_header_bytes = 65536;

/// Reads the header from a file's first max_npy_header_bytes. Throws InputError naming `origin`.
Storage parse_npy_header(std::string_view start, const std::string& origin);

}  // namespace perch::app
