#include "arrays/image/codecs.hpp"

#include <algorithm>
#include <cstdlib>

#include "arrays/errors.hpp"
#include "arrays/image/pixels.hpp"
#include "arrays/memory.hpp"

namespace perch::app {
namespace {

constexpr const char* bmp_truncated = "the BMP image ends before its last pixel";

InputError damaged_bmp(const InputFile& file, const std::string& cause) {
  return error_in(file.name(), "is a damaged BMP image: {}", cause);
}

std::uint32_t take_little_endian(ByteCursor& bytes, int count) {
  std::uint32_t value = 0;
  for (int i = 0; i < count; ++i) value |= static_cast<std::uint32_t>(bytes.take()) << 8 * i;
  return value;
}

/// The bits of one channel in a pixel of 16 to 32 bits.
class ChannelMask {
 public:
  explicit ChannelMask(std::uint32_t mask)
      : mask_(mask), shift_(mask == 0 ? 0 : __builtin_ctz(mask)), bits_(__builtin_popcount(mask)) {}

  bool is_one_run_of_up_to_8_bits() const { return bits_ <= 8 && mask_ >> shift_ == (1U << bits_) - 1; }

  /// The channel's value, widened to 8 bits by repeating its bits.
  std::uint8_t of(std::uint32_t pixel) const {
    std::uint32_t value = (pixel & mask_) >> shift_ << (8 - bits_);
    for (int filled = bits_; filled > 0 && filled < 8; filled *= 2) value |= value >> filled;
    return static_cast<std::uint8_t>(value);
  }

 private:
  std::uint32_t mask_;
  int shift_;
  int bits_;
};

struct BmpHeader {
  std::int64_t raster = 0;  ///< The offset of the pixels.
  std::int64_t width = 0;
  std::int64_t height = 0;
  bool top_down = false;
  int bits = 0;
  bool run_length = false;
  std::vector<ChannelMask> masks;  ///< Above 8 bits a pixel: red, green, blue and any alpha.
  ColourMap colours;               ///< Up to 8 bits a pixel: the palette.

  std::int64_t row_start(std::int64_t stored_row) const {
    return (top_down ? stored_row : height - 1 - stored_row) * width;
  }
  std::int64_t row_bytes() const { return (width * bits + 7) / 8; }
  std::int64_t padding() const { return -row_bytes() & 3; }
};

/// Reads the palette. It has one channel if all its colours are grey.
ColourMap take_colours(ByteCursor& bytes, std::int64_t count, int entry_bytes) {
  ColourMap colours;
  ColourMap greys{1};
  for (std::int64_t i = 0; i < count; ++i) {
    const std::uint32_t entry = take_little_endian(bytes, entry_bytes);
    for (const int shift : {16, 8, 0}) colours.samples.push_back(static_cast<std::uint8_t>(entry >> shift));
    if ((entry & 0xffffff) == (entry & 0xff) * 0x010101) greys.samples.push_back(static_cast<std::uint8_t>(entry));
  }
  return 3 * greys.samples.size() == colours.samples.size() ? greys : colours;
}

BmpHeader read_bmp_header(const InputFile& file) {
  enum Compression : std::uint32_t { none = 0, rle8 = 1, rle4 = 2, masked = 3, masked_with_alpha = 6 };
  constexpr int file_header = 14;
  ByteCursor bytes(file, bmp_truncated, 10);
  BmpHeader header;
  header.raster = take_little_endian(bytes, 4);
  const std::int64_t size = take_little_endian(bytes, 4);
  const bool is_core = size == 12;
  const bool is_os2 = size == 64;
  header.width = static_cast<std::int32_t>(take_little_endian(bytes, is_core ? 2 : 4));
  const std::int64_t height = static_cast<std::int32_t>(take_little_endian(bytes, is_core ? 2 : 4));
  header.height = std::abs(height);
  header.top_down = height < 0;
  image_shape(header.height, header.width, 1, file.name());
  bytes.skip(2);
  const int bits = header.bits = static_cast<int>(take_little_endian(bytes, 2));
  std::uint32_t compression = none;
  std::int64_t colours = 0;
  if (!is_core) {
    compression = take_little_endian(bytes, 4);
    bytes.skip(12);
    colours = take_little_endian(bytes, 4);
    bytes.skip(4);
  }
  header.run_length = (compression == rle8 && bits == 8) || (compression == rle4 && bits == 4);
  const bool has_masks = (compression == masked || compression == masked_with_alpha) && !is_os2 && bits > 8;
  if (compression != none && !header.run_length && !has_masks) {
    throw error_in(file.name(), "is a BMP image of {} bits with compression {}; convert it to PNG", bits, compression);
  }
  if (bits != 1 && bits != 2 && bits != 4 && bits != 8 && bits != 16 && bits != 24 && bits != 32) {
    throw error_in(file.name(), "is a BMP image of {} bits a pixel; convert it to PNG", bits);
  }

  if (has_masks) {
    for (int i = 0; i < (size >= 56 || compression == masked_with_alpha ? 4 : 3); ++i) {
      const std::uint32_t mask = take_little_endian(bytes, 4);
      if (i == 3 && mask == 0) break;
      if (!header.masks.emplace_back(mask).is_one_run_of_up_to_8_bits())
        throw error_in(file.name(), "is a BMP image whose channels are not of up to 8 bits; convert it to PNG");
    }
  } else if (bits > 8) {
    const int each = bits == 16 ? 5 : 8;
    for (const int place : {2, 1, 0}) header.masks.emplace_back(((1U << each) - 1) << place * each);
  }
  bytes.skip(std::max<std::int64_t>(file_header + size - bytes.offset(), 0));
  if (header.raster < bytes.offset()) throw damaged_bmp(file, "its pixels start within its header");
  if (bits > 8) return header;

  const int entry_bytes = is_core ? 3 : 4;
  const std::int64_t room = std::min<std::int64_t>((header.raster - bytes.offset()) / entry_bytes, 1 << bits);
  header.colours = take_colours(bytes, colours == 0 ? room : std::min(colours, room), entry_bytes);
  return header;
}

void unpack_rows(const InputFile& file, const BmpHeader& header, std::uint8_t* out) {
  ByteCursor bytes(file, bmp_truncated, header.raster);
  const int bits = header.bits;
  for (std::int64_t row = 0; row < header.height; ++row, bytes.skip(header.padding())) {
    std::uint8_t* to = out + header.row_start(row) * std::max<std::int64_t>(header.masks.size(), 1);
    for (std::int64_t x = 0; x < header.width;) {
      const std::uint32_t word = take_little_endian(bytes, (bits + 7) / 8);
      for (const ChannelMask& mask : header.masks) *to++ = mask.of(word);
      if (bits > 8) ++x;
      for (int shift = 8 - bits; shift >= 0 && x < header.width; shift -= bits, ++x)
        *to++ = static_cast<std::uint8_t>(word >> shift & ((1U << bits) - 1));
    }
  }
}

/// Decodes RLE8 and RLE4. Pixels that the runs skip have index 0.
void unpack_runs(const InputFile& file, const BmpHeader& header, std::uint8_t* out) {
  enum Escape { end_of_row, end_of_image, move };
  ByteCursor bytes(file, bmp_truncated, header.raster);
  const std::int64_t padded_width = (header.row_bytes() + header.padding()) * 8 / header.bits;
  std::int64_t x = 0;
  std::int64_t row = 0;
  std::int64_t cleared = 0;  // Rows are cleared as they are reached, so a false size in the header costs no memory.
  const auto clear_rows = [&](std::int64_t end) {
    for (; cleared < end; ++cleared) std::fill_n(out + header.row_start(cleared), header.width, 0);
  };
  const auto put = [&](int byte, int position) {
    if (x >= padded_width) throw damaged_bmp(file, "a run passes the end of its row");
    clear_rows(row + 1);
    const int index = header.bits == 8 ? byte : position % 2 == 0 ? byte >> 4 : byte & 15;
    if (x < header.width) out[header.row_start(row) + x] = static_cast<std::uint8_t>(index);
    ++x;
  };
  while (row < header.height) {
    const int count = bytes.take();
    const int code = bytes.take();
    if (count > 0) {
      for (int i = 0; i < count; ++i) put(code, i);
    } else if (code == end_of_row) {
      x = 0;
      ++row;
    } else if (code == end_of_image) {
      break;
    } else if (code == move) {
      x += bytes.take();
      row += bytes.take();
    } else {  // `code` literal pixels, padded to an even number of bytes.
      for (int i = 0, byte = 0; i < code; ++i) put(byte = header.bits == 8 || i % 2 == 0 ? bytes.take() : byte, i);
      bytes.skip((code * header.bits + 7) / 8 % 2);
    }
  }
  clear_rows(header.height);
}

/// Whether the palette is how BMP stores a grey image: level i at index i, or equal steps between black and white.
bool is_grey_ramp(const ColourMap& map) {
  const int last = static_cast<int>(map.samples.size()) - 1;
  const auto is = [&](const auto& level) {
    for (int i = 0; i <= last; ++i) {
      if (map.samples[i] != level(i)) return false;
    }
    return true;
  };
  return map.channels == 1 && last > 0 &&
         (is([](int i) { return i; }) || is([&](int i) { return 255 * i / last; }) ||
          is([&](int i) { return 255 - 255 * i / last; }));
}

}  // namespace

Reading read_bmp(const InputFile& file, const FileSpec& spec) {
  const BmpHeader header = read_bmp_header(file);
  const Shape shape =
      image_shape(header.height, header.width, std::max(static_cast<int>(header.masks.size()), 1), file.name());
  const std::int64_t stored = header.height * (header.row_bytes() + header.padding()) - header.padding();
  if (!header.run_length && header.raster + stored > file.size())
    throw error_in(file.name(), "is truncated: {}", bmp_truncated);
  Buffer pixels = allocate_host(element_count(shape), file.name());
  (header.run_length ? unpack_runs : unpack_rows)(file, header, reinterpret_cast<std::uint8_t*>(pixels.get()));
  if (header.bits > 8) return image_reading(array_from_buffer(DType::uint8, shape, pixels, file.name()), "BMP");
  if (spec.palette || !is_grey_ramp(header.colours)) return indexed_reading(pixels, shape, header.colours, spec, "BMP");
  FileSpec grey = spec;
  grey.palette = Palette::colours;
  return image_reading(indexed_reading(pixels, shape, header.colours, grey, "BMP").array, "BMP");
}

}  // namespace perch::app
