#pragma once

#include "arrays/input_file.hpp"
#include "arrays/npy.hpp"

namespace perch::app {

/// The elements that fill a file from `storage.offset` to its end, or to `trailer` bytes before it, read on demand.
/// Throws InputError if the file is shorter or longer.
ArrayPtr open_stored(const InputFile& file, const Storage& storage, std::int64_t trailer = 0);

}  // namespace perch::app
