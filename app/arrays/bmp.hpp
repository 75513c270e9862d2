#pragma once

#include "arrays/file_spec.hpp"
#include "arrays/input_file.hpp"

namespace perch::app {

/// A Windows or OS/2 bitmap: indexed, grey if its palette is a ramp of greys, RGB, or RGBA if it has a mask for alpha.
Reading read_bmp(const InputFile& file, const FileSpec& spec);

}  // namespace perch::app
