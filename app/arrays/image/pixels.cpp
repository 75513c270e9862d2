#include "arrays/image/pixels.hpp"

#include <algorithm>

#include "arrays/errors.hpp"
#include "arrays/memory.hpp"

namespace perch::app {

Shape image_shape(std::int64_t height, std::int64_t width, int channels, const std::string& origin) {
  if (height < 1 || width < 1) throw error_in(origin, "an image needs at least one pixel");
  if (std::max(height, width) > max_image_side || height * width > max_image_pixels) {
    throw error_in(origin,
                   "{} by {} pixels are past the limit for an image, which is {} in all and {} on a side; use .npy, "
                   "which has none",
                   width, height, max_image_pixels, max_image_side);
  }
  return channels == 1 ? Shape{height, width} : Shape{height, width, channels};
}

Reading image_reading(ArrayPtr pixels, std::string format, int white) {
  const int channels = pixels->shape().size() == 3 ? static_cast<int>(pixels->shape()[2]) : 1;
  return {std::move(pixels), std::move(format), "", {channels, white}};
}

Reading indexed_reading(Buffer indices, const Shape& shape, const ColourMap& map, const FileSpec& spec,
                        std::string format) {
  const std::string origin = spec.path.string();
  const std::optional<Palette> choice = spec.palette ? spec.palette : spec.default_palette;
  if (!choice) {
    throw error_in(origin,
                   "is an indexed image; say what is meant, as in {{file: {}, palette: indices}} for the labels of a "
                   "mask, or palette: colours for a picture",
                   spec.path.filename().string());
  }
  if (*choice == Palette::indices) {
    const ArrayPtr array = array_from_buffer(DType::uint8, shape, std::move(indices), origin);
    return {array, std::move(format), "the indices of its palette", {1, 0, true}};
  }
  const std::int64_t count = element_count(shape);
  const int colours = static_cast<int>(map.samples.size()) / map.channels;
  Buffer pixels = allocate_host(count * map.channels, origin);
  for (std::int64_t i = 0; i < count; ++i) {
    const int index = std::to_integer<int>(indices.get()[i]);
    if (index >= colours) {
      throw error_in(origin, "is a damaged {} image: a pixel has the index {}, but its palette has {} colours", format,
                     index, colours);
    }
    std::copy_n(&map.samples[index * map.channels], map.channels,
                reinterpret_cast<std::uint8_t*>(pixels.get()) + i * map.channels);
  }
  const Shape coloured = image_shape(shape[0], shape[1], map.channels, origin);
  const ArrayPtr array = array_from_buffer(DType::uint8, coloured, std::move(pixels), origin);
  return {array, std::move(format), "the colours of its palette", {map.channels, 255, true}};
}

}  // namespace perch::app
