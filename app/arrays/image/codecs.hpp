#pragma once

#include <functional>

#include "arrays/file_spec.hpp"
#include "arrays/input_file.hpp"

namespace perch::app {

/// A Windows or OS/2 bitmap: indexed, grey if its palette is a ramp of greys, RGB, or RGBA if it has a mask for alpha.
Reading read_bmp(const InputFile& file, const FileSpec& spec);

/// Grey or RGB, turned upright as its Exif orientation says. No colour profile is applied.
Reading read_jpeg(const InputFile& file);

/// A PBM, PGM or PPM image, binary or plain. Samples are not scaled, but a bitmap is 0 for black and 255 for white.
Reading read_pnm(const InputFile& file);

/// The samples as they are stored, with no gamma or profile applied. Greys of fewer than 8 bits are scaled to 8.
Reading read_png(const InputFile& file, const FileSpec& spec);

/// Throws InputError naming `path` unless an array of this type and shape can be a PNG.
void check_png_form(DType dtype, const Shape& shape, const std::string& path);

/// `depth`: the bits of a sample, 8 or 16. Throws InputError for a value that no PNG holds.
void write_png(const Array& array, int depth, const std::string& path,
               const std::function<void(std::string_view)>& append);

}  // namespace perch::app
