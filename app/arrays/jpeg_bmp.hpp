#pragma once

#include "arrays/file_spec.hpp"
#include "arrays/input_file.hpp"

namespace perch::app {

/// Grey or RGB, as stored: no orientation or profile is applied.
Reading read_jpeg(const InputFile& file);

/// RGB or RGBA, or grey if it has a palette of greys.
Reading read_bmp(const InputFile& file);

}  // namespace perch::app
