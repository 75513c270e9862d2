#pragma once

#include "arrays/file_spec.hpp"
#include "arrays/input_file.hpp"

namespace perch::app {

/// A PBM, PGM or PPM image, binary or plain. Samples are not scaled, but a bitmap is 0 for black and 255 for white.
Reading read_pnm(const InputFile& file);

}  // namespace perch::app
