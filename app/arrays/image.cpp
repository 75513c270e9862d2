#include "arrays/image.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "arrays/jpeg_bmp.hpp"
#include "arrays/png.hpp"
#include "arrays/pnm.hpp"
#include "model/error.hpp"

namespace perch::app {
namespace {

class PixelArray : public Array {
 public:
  PixelArray(DType dtype, Shape shape, Buffer pixels, std::string origin)
      : Array(dtype, std::move(shape), std::move(origin)), pixels_(std::move(pixels)) {}

  void read(Span elements, void* out) const override {
    const int size = size_of(dtype());
    std::copy_n(pixels_.get() + elements.first * size, elements.count * size, static_cast<std::byte*>(out));
  }

 private:
  Buffer pixels_;
};

}  // namespace

Reading read_image(const InputFile& file, const Content& content) {
  if (content.kind == Content::Kind::png) return read_png(file);
  if (content.kind == Content::Kind::pnm) return read_pnm(file);
  if (content.kind == Content::Kind::jpeg) return read_jpeg(file);
  if (content.kind == Content::Kind::bmp) return read_bmp(file);
  throw InputError(file.name() + ": does not start as a PNG, PNM, JPEG or BMP image does; if it holds raw values, " +
                   "give format: raw and a dtype");
}

Shape image_shape(std::int64_t height, std::int64_t width, int channels, const std::string& origin) {
  if (height < 1 || width < 1) throw InputError(origin + ": an image needs at least one pixel");
  if (std::max(height, width) > max_image_side || height * width > max_image_pixels) {
    throw InputError(
        fmt::format("{}: {} by {} pixels are past the limit for an image, which is {} in all and {} on a "
                    "side; use .npy, which has none",
                    origin, width, height, max_image_pixels, max_image_side));
  }
  return channels == 1 ? Shape{height, width} : Shape{height, width, channels};
}

ArrayPtr array_from_pixels(DType dtype, Shape shape, Buffer pixels, const std::string& origin) {
  return std::make_shared<PixelArray>(dtype, std::move(shape), std::move(pixels), origin);
}

}  // namespace perch::app
