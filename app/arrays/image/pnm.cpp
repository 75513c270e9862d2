#include "arrays/image/codecs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "arrays/binary/stored.hpp"
#include "arrays/blocks.hpp"
#include "arrays/errors.hpp"
#include "arrays/image/pixels.hpp"
#include "arrays/memory.hpp"
#include "arrays/strings.hpp"

namespace perch::app {
namespace {

class PnmScanner : public ByteCursor {
 public:
  explicit PnmScanner(const InputFile& file)
      : ByteCursor(file, "the PNM image ends before its last pixel"), origin_(file.name()) {}

  void skip_comment() {
    if (peek() != '#') return;
    while (peek() >= 0 && peek() != '\n' && peek() != '\r') take();
  }

  void skip_space() {
    for (skip_comment(); peek() >= 0 && is_space(static_cast<char>(peek())); skip_comment()) take();
  }

  /// A number up to `most`. The digits of a plain bitmap need nothing between them.
  std::int64_t number(std::int64_t most, const char* what, bool one_digit = false) {
    skip_space();
    std::int64_t value = take() - '0';
    const bool valid = value >= 0 && value <= 9;
    while (valid && !one_digit && value <= most && is_digit(static_cast<char>(peek())))
      value = 10 * value + take() - '0';
    if (valid && value <= most) return value;
    throw error_in(origin_, "is a damaged PNM image: expected {} up to {} before byte {}", what, most, offset());
  }

  /// Only white space may follow the last pixel.
  void finish() {
    skip_space();
    if (left() <= 0) return;
    const bool another = take() == 'P' && peek() >= '1' && peek() <= '7';
    if (another) throw error_in(origin_, "holds several PNM images; put each in a file of its own, as pamsplit does");
    throw error_in(origin_, "is too long: more follows the last pixel of the PNM image");
  }

 private:
  const std::string& origin_;
};

/// One white space ends the header; a file written as text on Windows has two.
void end_header(PnmScanner& scanner, std::int64_t raster_bytes, const std::string& origin) {
  scanner.skip_comment();
  const int end = scanner.take();
  if (!is_space(static_cast<char>(end))) throw error_in(origin, "is a damaged PNM image: its header does not end");
  if (end == '\r' && scanner.peek() == '\n' && scanner.left() > raster_bytes) scanner.take();
}

template <class T, class Next>
ArrayPtr read_each_sample(DType dtype, const Shape& shape, const std::string& origin, const Next& next) {
  const std::int64_t count = element_count(shape);
  Buffer pixels = allocate_host(count * size_of(dtype), origin);
  for (std::int64_t i = 0; i < count; ++i) reinterpret_cast<T*>(pixels.get())[i] = static_cast<T>(next(i));
  return array_from_pixels(dtype, shape, std::move(pixels), origin);
}

template <class T>
void check_samples(const Array& image, std::int64_t white) {
  if (white == std::numeric_limits<T>::max()) return;
  for_each_element<T>(image, [&](T sample, std::int64_t) {
    if (sample <= white) return;
    throw error_in(image.origin(), "is a damaged PNM image: a sample is {}, but its header allows up to {}", sample,
                   white);
  });
}

}  // namespace

Reading read_pnm(const InputFile& file) {
  const std::string& origin = file.name();
  PnmScanner scanner(file);
  scanner.take();
  const int kind = scanner.take() - '0';
  const bool plain = kind <= 3;
  const bool bitmap = kind % 3 == 1;
  constexpr std::int64_t longest_side = std::int64_t{1} << 40;
  const std::int64_t width = scanner.number(longest_side, "a width");
  const Shape shape = image_shape(scanner.number(longest_side, "a height"), width, kind % 3 == 0 ? 3 : 1, origin);
  const auto white = static_cast<int>(bitmap ? 255 : scanner.number(65535, "a largest value"));
  if (white == 0) throw error_in(origin, "is a damaged PNM image: its largest value must be 1 or more");
  const DType dtype = white > 255 ? DType::uint16 : DType::uint8;
  const auto reading_of = [&](ArrayPtr pixels) {
    Reading reading = image_reading(std::move(pixels), "PNM", white);
    if (white != 255 && white != 65535) reading.remark = fmt::format("white is {}", white);
    return reading;
  };

  if (!plain && !bitmap) {
    const std::int64_t bytes = element_count(shape) * size_of(dtype);
    end_header(scanner, bytes, origin);
    const Storage storage{dtype, shape, scanner.offset(), __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__};
    const std::int64_t trailer = std::max<std::int64_t>(scanner.left() - bytes, 0);
    scanner.skip(bytes);
    // More than a line end may be pixels that a text transfer has pushed along.
    const bool ends_well = trailer == 1 && scanner.peek() == '\n';
    scanner.finish();
    const ArrayPtr pixels = open_stored(file, storage, ends_well ? 1 : 0);
    (dtype == DType::uint16 ? check_samples<std::uint16_t> : check_samples<std::uint8_t>)(*pixels, white);
    return reading_of(pixels);
  }
  if (!plain) end_header(scanner, shape[0] * ((width + 7) / 8), origin);
  int bits = 0;
  const auto next = [&](std::int64_t i) -> std::int64_t {
    if (!bitmap) return scanner.number(white, "a sample");
    if (plain) return scanner.number(1, "a sample", true) == 0 ? 255 : 0;
    bits = i % width % 8 == 0 ? scanner.take() : bits << 1;
    return (bits & 0x80) == 0 ? 255 : 0;
  };
  const ArrayPtr pixels = dtype == DType::uint16 ? read_each_sample<std::uint16_t>(dtype, shape, origin, next)
                                                 : read_each_sample<std::uint8_t>(dtype, shape, origin, next);
  scanner.finish();
  return reading_of(pixels);
}

}  // namespace perch::app
