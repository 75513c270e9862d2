#pragma once

#include "arrays/input_file.hpp"
#include "model/array.hpp"

namespace perch::app {

/// The layout of an array in a file.
struct Storage {
  DType dtype = DType::uint8;
  Shape shape;
  std::int64_t offset = 0;
  bool swapped = false;  ///< Not in this machine's byte order.
  bool fortran_order = false;
};

/// The elements that fill a file from `storage.offset` to its end, or to `trailer` bytes before it, read on demand.
/// Throws InputError if the file is shorter or longer.
ArrayPtr open_stored(const InputFile& file, const Storage& storage, std::int64_t trailer = 0);

}  // namespace perch::app
