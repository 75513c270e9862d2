#include "arrays/jpeg_bmp.hpp"

#include <stb_image.h>

#include <algorithm>
#include <bitset>
#include <cstdlib>
#include <exception>

#include "arrays/image.hpp"
#include "model/error.hpp"

namespace perch::app {
namespace {

/// A file as stb reads it. stb takes bytes past the end for zeros, so asking for any is noted here.
struct StbSource {
  const InputFile& file;
  std::int64_t offset = 0;
  bool ran_out = false;
  std::exception_ptr failure = {};

  static int read(void* user, char* data, int size) {
    auto& source = *static_cast<StbSource*>(user);
    const auto bytes = static_cast<int>(std::clamp<std::int64_t>(source.file.size() - source.offset, 0, size));
    source.ran_out = source.ran_out || bytes == 0;
    try {
      source.file.read(source.offset, data, bytes);
    } catch (...) {
      source.failure = std::current_exception();
      source.offset = source.file.size();
      return 0;
    }
    source.offset += bytes;
    return bytes;
  }

  static void skip(void* user, int bytes) { static_cast<StbSource*>(user)->offset += std::max(bytes, 0); }

  static int at_end(void* user) {
    const auto& source = *static_cast<StbSource*>(user);
    return source.offset >= source.file.size() ? 1 : 0;
  }

  void check(bool decoded, const std::string& format, const char* variants) const {
    if (failure) std::rethrow_exception(failure);
    if (ran_out) throw InputError(file.name() + ": is truncated: the " + format + " image does not end");
    if (decoded) return;
    throw InputError(file.name() + ": is a damaged " + format + " image, or one with " + variants +
                     ", which Perch does not read; convert it to PNG");
  }
};

constexpr stbi_io_callbacks stb_callbacks{StbSource::read, StbSource::skip, StbSource::at_end};

/// With `channels` 0, as many as the file has.
Reading decode_with_stb(const InputFile& file, const std::string& format, const char* variants, int channels) {
  int width = 0;
  int height = 0;
  int stored = 0;
  StbSource source{file};
  stbi_uc* decoded = stbi_load_from_callbacks(&stb_callbacks, &source, &width, &height, &stored, channels);
  Buffer pixels(reinterpret_cast<std::byte*>(decoded), stbi_image_free);
  source.check(decoded != nullptr, format, variants);
  const Shape shape = image_shape(height, width, channels == 0 ? stored : channels, file.name());
  return {array_from_pixels(DType::uint8, shape, std::move(pixels), file.name()), format};
}

std::int64_t little_endian(std::string_view bytes, std::size_t at, int size) {
  std::uint32_t value = 0;
  for (int i = size; i-- > 0;) value = value << 8 | (at + i < bytes.size() ? bytes[at + i] & 0xff : 0);
  return static_cast<std::int32_t>(value);
}

std::int64_t big_endian(std::string_view pair) { return (pair[0] & 0xff) << 8 | (pair[1] & 0xff); }

/// The height and width in a frame's header.
void check_jpeg_frame(std::string_view frame, const InputFile& file) {
  if (frame.size() < 5) return;
  const std::int64_t height = big_endian(frame.substr(1, 2));
  const std::int64_t width = big_endian(frame.substr(3, 2));
  image_shape(height, width, 1, file.name());
  // Each block of 8 by 8 pixels takes a bit at least. stb would fill what is missing with grey.
  if (height * width / 64 / 8 > file.size()) {
    throw InputError(file.name() + ": is truncated: the JPEG image is too short for its pixels");
  }
}

/// By the byte that names a Huffman table: 0 to 3 for DC, and 16 to 19 for AC.
using HuffmanTables = std::bitset<256>;

/// Before version 2.28, stb writes past its tables if one has more than 256 codes.
void check_huffman_tables(std::string_view tables, const InputFile& file, HuffmanTables& defined) {
  constexpr std::size_t head = 17;  // Which table it is, and the number of codes of each length.
  while (!tables.empty()) {
    std::size_t codes = 0;
    for (const char count : tables.substr(1, head - 1)) codes += static_cast<unsigned char>(count);
    if (codes > 256 || head + codes > tables.size()) {
      throw InputError(file.name() + ": is a damaged JPEG image, or is truncated: a Huffman table is impossible");
    }
    defined.set(tables.front() & 0xff);
    tables.remove_prefix(head + codes);
  }
}

/// stb would decode with a table that was never filled. Frames cut from a Motion JPEG have none.
void check_jpeg_scan(std::string_view scan, bool progressive, const HuffmanTables& defined, const InputFile& file) {
  if (scan.size() < 6) return;
  const std::size_t tail = scan.size() - 3;  // The first and last coefficient, and the bits that are refined.
  const bool needs_ac = !progressive || scan[tail] != 0;
  const bool needs_dc = !progressive || (scan[tail] == 0 && (scan[tail + 2] & 0xf0) == 0);
  for (std::size_t at = 2; at < tail; at += 2) {
    if ((needs_dc && !defined[(scan[at] & 0xf0) >> 4]) || (needs_ac && !defined[16 + (scan[at] & 0x0f)])) {
      throw InputError(file.name() + ": is a JPEG image that lacks a Huffman table; convert it to PNG");
    }
  }
}

/// Looks at a JPEG's segments before stb does, which takes their word.
void check_jpeg(const InputFile& file) {
  constexpr std::int64_t longest_segment = 2 + 0xffff;
  HuffmanTables defined;
  int frame = 0;
  std::string window;
  std::int64_t start = 0;
  for (std::int64_t at = 2; at + 4 <= file.size();) {
    if (start + static_cast<std::int64_t>(window.size()) < std::min(at + longest_segment, file.size())) {
      start = at;
      window.resize(std::min(4 * longest_segment, file.size() - at));
      file.read(at, window.data(), static_cast<std::int64_t>(window.size()));
    }
    const std::string_view rest = std::string_view(window).substr(at - start);
    const int marker = rest[0] == '\xff' ? rest[1] & 0xff : 0;
    if (marker == 0xd9) return;                                                 // The end of the image.
    if (marker == 0 || marker == 0xff || (marker >= 0xd0 && marker <= 0xd7)) {  // Coded pixels, or padding.
      at += static_cast<std::int64_t>(std::min(rest.find('\xff', 1), rest.size()));
      continue;
    }
    const std::int64_t length = std::max<std::int64_t>(big_endian(rest.substr(2, 2)), 2);
    if (marker == 0xc4) check_huffman_tables(rest.substr(4, length - 2), file, defined);
    if (marker == 0xda && frame != 0) check_jpeg_scan(rest.substr(4, length - 2), frame == 0xc2, defined, file);
    if (marker >= 0xc0 && marker <= 0xc2) {
      check_jpeg_frame(rest.substr(4, length - 2), file);
      frame = marker;
    }
    at += 2 + length;
  }
}

}  // namespace

Reading read_jpeg(const InputFile& file) {
  check_jpeg(file);
  return decode_with_stb(file, "JPEG", "12 bits, lossless or arithmetic coding", 0);
}

Reading read_bmp(const InputFile& file) {
  const std::string head = file.start(2048);
  const std::int64_t raster = little_endian(head, 10, 4);
  const std::int64_t palette = 14 + little_endian(head, 14, 4);
  const bool is_os2 = palette == 26;
  const std::int64_t width = little_endian(head, 18, is_os2 ? 2 : 4);
  const std::int64_t height = std::abs(is_os2 ? little_endian(head, 20, 2) : little_endian(head, 22, 4));
  const std::int64_t bits = little_endian(head, is_os2 ? 24 : 28, 2);
  const std::int64_t compression = is_os2 ? 0 : little_endian(head, 30, 4);
  image_shape(height, width, 1, file.name());
  constexpr const char* variants = "compression or a rare header";
  StbSource source{file};
  source.check((compression == 0 || compression == 3) && raster >= palette && !(is_os2 && bits <= 8), "BMP", variants);
  source.ran_out = raster + (height - 1) * ((width * bits + 31) / 32 * 4) + (width * bits + 7) / 8 > file.size();
  source.check(true, "BMP", variants);

  bool grey = bits <= 8;
  for (std::int64_t at = palette; grey && at + 4 <= std::min<std::int64_t>(raster, head.size()); at += 4) {
    grey = head[at] == head[at + 1] && head[at] == head[at + 2];
  }
  return decode_with_stb(file, "BMP", variants, grey ? 1 : 0);
}

}  // namespace perch::app
