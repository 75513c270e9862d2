#include "arrays/pnm.hpp"

#include <fmt/format.h>

#include "arrays/image.hpp"
#include "arrays/memory.hpp"
#include "arrays/stored.hpp"
#include "arrays/text_source.hpp"

namespace perch::app {
namespace {

class PnmScanner {
 public:
  explicit PnmScanner(const InputFile& file) : file_(file) {}

  /// The next byte, or -1 at the end.
  int peek() {
    if (offset_ == file_.size()) return -1;
    if (offset_ >= block_start_ + static_cast<std::int64_t>(block_.size())) {
      block_start_ = offset_;
      block_.resize(std::min<std::int64_t>(1 << 16, file_.size() - offset_));
      file_.read(offset_, block_.data(), static_cast<std::int64_t>(block_.size()));
    }
    return static_cast<unsigned char>(block_[offset_ - block_start_]);
  }

  int take() {
    const int byte = peek();
    if (byte < 0) throw InputError(file_.name() + ": is truncated: the PNM image ends before its last pixel");
    ++offset_;
    return byte;
  }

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
    throw InputError(fmt::format("{}: is a damaged PNM image: expected {} up to {} before byte {}", file_.name(), what,
                                 most, offset_));
  }

  std::int64_t offset() const { return offset_; }
  std::int64_t left() const { return file_.size() - offset_; }

 private:
  const InputFile& file_;
  std::int64_t offset_ = 0;
  std::int64_t block_start_ = 0;
  std::string block_;
};

/// One white space ends the header; a file written as text on Windows has two.
void end_header(PnmScanner& scanner, std::int64_t raster_bytes, const std::string& origin) {
  scanner.skip_comment();
  const int end = scanner.take();
  if (!is_space(static_cast<char>(end))) throw InputError(origin + ": is a damaged PNM image: its header does not end");
  if (end == '\r' && scanner.peek() == '\n' && scanner.left() > raster_bytes) scanner.take();
}

template <class T, class Next>
ArrayPtr read_each_sample(DType dtype, const Shape& shape, const std::string& origin, const Next& next) {
  const std::int64_t count = element_count(shape);
  Buffer pixels = allocate_host(count * size_of(dtype), origin);
  for (std::int64_t i = 0; i < count; ++i) reinterpret_cast<T*>(pixels.get())[i] = static_cast<T>(next(i));
  return array_from_pixels(dtype, shape, std::move(pixels), origin);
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
  const std::int64_t white = bitmap ? 1 : scanner.number(65535, "a largest value");
  const DType dtype = white > 255 ? DType::uint16 : DType::uint8;
  Reading reading{nullptr, "PNM", bitmap || white == 255 || white == 65535 ? "" : fmt::format("white is {}", white)};

  if (!plain && !bitmap) {
    const std::int64_t bytes = element_count(shape) * size_of(dtype);
    end_header(scanner, bytes, origin);
    char last = 0;
    file.read(file.size() - 1, &last, 1);
    const bool swapped = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__;
    reading.array = open_stored(file, {dtype, shape, scanner.offset(), swapped},
                                scanner.left() == bytes + 1 && last == '\n' ? 1 : 0);
    return reading;
  }
  if (!plain) end_header(scanner, shape[0] * ((width + 7) / 8), origin);
  int bits = 0;
  const auto next = [&](std::int64_t i) -> std::int64_t {
    if (!bitmap) return scanner.number(white, "a sample");
    if (plain) return scanner.number(1, "a sample", true) == 0 ? 255 : 0;
    bits = i % width % 8 == 0 ? scanner.take() : bits << 1;
    return (bits & 0x80) == 0 ? 255 : 0;
  };
  reading.array = dtype == DType::uint16 ? read_each_sample<std::uint16_t>(dtype, shape, origin, next)
                                         : read_each_sample<std::uint8_t>(dtype, shape, origin, next);
  scanner.skip_space();
  if (scanner.left() > 0) throw InputError(origin + ": is too long: more follows the last pixel of the PNM image");
  return reading;
}

}  // namespace perch::app
