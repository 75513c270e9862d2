#pragma once

#include "arrays/input_file.hpp"
#include "arrays/npy.hpp"

namespace perch::app {

/// Reads elements, counted in C order, from a file whose first axis varies fastest. Needs a few MiB at most.
void read_fortran_order(const InputFile& file, const Storage& storage, Span elements, void* out);

}  // namespace perch::app
