#include "arrays/image/codecs.hpp"

#include <fmt/format.h>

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

  /// Reads a number of at most `max_value`. `one_digit` is for plain bitmaps, whose samples need no space between them.
  std::int64_t number(std::int64_t max_value, const char* what, bool one_digit = false) {
    skip_space();
    std::int64_t value = take() - '0';
    const bool valid = value >= 0 && value <= 9;
    while (valid && !one_digit && value <= max_value && is_digit(static_cast<char>(peek())))
      value = 10 * value + take() - '0';
    if (valid && value <= max_value) return value;
    throw error_in(origin_, "is a damaged PNM image: expected {} up to {} before byte {}", what, max_value, offset());
  }

  /// Skips the one white-space character that ends the header, or CR LF if the file has a byte to spare.
  void end_header(std::int64_t raster_bytes) {
    skip_comment();
    const int end = take();
    if (!is_space(static_cast<char>(end))) throw error_in(origin_, "is a damaged PNM image: its header does not end");
    if (end == '\r' && peek() == '\n' && left() > raster_bytes) take();
  }

  /// Throws unless only white space follows the last pixel.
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

void check_samples(const Array& image, int white) {
  for_each_real(image, {0, image.size()}, [&](double sample, std::int64_t) {
    if (sample > white)
      throw error_in(image.origin(), "is a damaged PNM image: a sample is {}, but its header allows up to {}", sample,
                     white);
  });
}

/// The pixels of a binary PGM or PPM image, which are read on demand.
ArrayPtr open_binary_pixels(const InputFile& file, PnmScanner& scanner, DType dtype, const Shape& shape) {
  const std::int64_t bytes = element_count(shape) * size_of(dtype);
  scanner.end_header(bytes);
  const Storage storage{dtype, shape, scanner.offset(), __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__};
  scanner.skip(bytes);
  // Only one line feed may follow. More suggests that a text-mode transfer has inserted bytes among the pixels.
  const int trailer = scanner.left() == 1 && scanner.peek() == '\n' ? 1 : 0;
  scanner.finish();
  return open_stored(file, storage, trailer);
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
  const bool full_range = white == 255 || white == 65535;

  ArrayPtr pixels;
  if (!plain && !bitmap) {
    pixels = open_binary_pixels(file, scanner, dtype, shape);
    if (!full_range) check_samples(*pixels, white);
  } else {
    if (!plain) scanner.end_header(shape[0] * ((width + 7) / 8));
    int bits = 0;
    const auto next = [&](std::int64_t i) -> std::int64_t {
      if (!bitmap) return scanner.number(white, "a sample");
      if (plain) return scanner.number(1, "a sample", true) == 0 ? 255 : 0;
      bits = i % width % 8 == 0 ? scanner.take() : bits << 1;
      return (bits & 0x80) == 0 ? 255 : 0;
    };
    const std::int64_t count = element_count(shape);
    const Buffer samples = allocate_host(count * size_of(dtype), origin);
    for (std::int64_t i = 0; i < count; ++i) {
      if (dtype == DType::uint8) samples.get()[i] = static_cast<std::byte>(next(i));
      if (dtype == DType::uint16)
        reinterpret_cast<std::uint16_t*>(samples.get())[i] = static_cast<std::uint16_t>(next(i));
    }
    scanner.finish();
    pixels = array_from_buffer(dtype, shape, samples, origin);
  }
  Reading reading = image_reading(pixels, "PNM", white);
  if (!full_range) reading.remark = fmt::format("white is {}", white);
  return reading;
}

}  // namespace perch::app
