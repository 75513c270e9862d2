#pragma once

#include "arrays/file_spec.hpp"
#include "model/device.hpp"

namespace perch::app {

inline constexpr std::int64_t max_image_pixels = std::int64_t{1} << 28;
inline constexpr std::int64_t max_image_side = std::int64_t{1} << 24;

/// [H, W] for one channel, and otherwise [H, W, C]. Throws InputError past the limits.
Shape image_shape(std::int64_t height, std::int64_t width, int channels, const std::string& origin);

/// The reading of an image whose samples run from 0 to `white`.
Reading image_reading(ArrayPtr pixels, std::string format, int white = 255);

/// The palette of an indexed image: `channels` samples for each colour.
struct ColourMap {
  int channels = 3;
  std::vector<std::uint8_t> samples = {};
};

/// An indexed image's indices, [H, W], or their colours, as the deck or its workload chooses. Throws InputError if
/// neither does.
Reading indexed_reading(Buffer indices, const Shape& shape, const ColourMap& map, const FileSpec& spec,
                        std::string format);

}  // namespace perch::app
