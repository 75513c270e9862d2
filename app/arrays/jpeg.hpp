#pragma once

#include "arrays/file_spec.hpp"
#include "arrays/input_file.hpp"

namespace perch::app {

/// Grey or RGB, turned upright as its Exif orientation says. No colour profile is applied.
Reading read_jpeg(const InputFile& file);

}  // namespace perch::app
