#pragma once

#include "arrays/content.hpp"
#include "arrays/file_spec.hpp"
#include "model/device.hpp"

namespace perch::app {

inline constexpr std::int64_t max_image_pixels = std::int64_t{1} << 28;
inline constexpr std::int64_t max_image_side = std::int64_t{1} << 24;

/// The pixels of an image as uint8 or uint16, top row first. Throws InputError.
Reading read_image(const InputFile& file, const Content& content);

/// [H, W] for one channel, and otherwise [H, W, C]. Throws InputError past the limits.
Shape image_shape(std::int64_t height, std::int64_t width, int channels, const std::string& origin);

/// An array on the memory that a decoder has filled.
ArrayPtr array_from_pixels(DType dtype, Shape shape, Buffer pixels, const std::string& origin);

}  // namespace perch::app
