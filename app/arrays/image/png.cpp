#include "arrays/image/codecs.hpp"

#include <fmt/format.h>
#include <png.h>

#include <array>
#include <exception>

#include "arrays/blocks.hpp"
#include "arrays/elements.hpp"
#include "arrays/errors.hpp"
#include "arrays/image/pixels.hpp"
#include "arrays/memory.hpp"
#include "arrays/shape.hpp"

namespace perch::app {
namespace {

/// libpng's state for one file. It reports an error by a long jump, which must cross no destructor and no catch.
class PngSession {
 public:
  using Transfer = std::function<void(png_bytep, std::size_t)>;
  enum class Direction { read, write };

  PngSession(Direction direction, std::string name, Transfer transfer)
      : direction_(direction), name_(std::move(name)), transfer_(std::move(transfer)) {
    const auto create = direction == Direction::read ? png_create_read_struct : png_create_write_struct;
    png = create(PNG_LIBPNG_VER_STRING, this, on_error, [](png_structp, png_const_charp) {});
    if (png != nullptr) info = png_create_info_struct(png);
    if (info == nullptr) {
      release();
      throw std::bad_alloc();
    }
    if (direction == Direction::read) png_set_read_fn(png, this, on_transfer);
    if (direction == Direction::write) png_set_write_fn(png, this, on_transfer, [](png_structp) {});
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);  // image_shape checks the size instead.
  }
  PngSession(const PngSession&) = delete;
  PngSession& operator=(const PngSession&) = delete;
  ~PngSession() { release(); }

  /// Runs calls to libpng, which must make no object with a destructor, and throws what went wrong in them.
  template <class Calls>
  void run(const Calls& calls) {
    if (setjmp(png_jmpbuf(png)) == 0) return calls();
    if (failure_) std::rethrow_exception(failure_);
    if (direction_ == Direction::write) throw SystemError(name_ + ": cannot write: " + message_.data());
    throw error_in(name_, "is a damaged PNG image: {}", message_.data());
  }

  png_structp png = nullptr;
  png_infop info = nullptr;

 private:
  static void on_error(png_structp png, png_const_charp message) {
    auto& kept = static_cast<PngSession*>(png_get_error_ptr(png))->message_;
    std::string_view(message).copy(kept.data(), kept.size() - 1);
    png_longjmp(png, 1);
  }

  static void on_transfer(png_structp png, png_bytep data, std::size_t bytes) {
    auto& session = *static_cast<PngSession*>(png_get_io_ptr(png));
    try {
      return session.transfer_(data, bytes);
    } catch (...) {
      session.failure_ = std::current_exception();
    }
    png_error(png, "");
  }

  void release() {
    if (direction_ == Direction::read) png_destroy_read_struct(&png, &info, nullptr);
    if (direction_ == Direction::write) png_destroy_write_struct(&png, &info);
  }

  Direction direction_;
  std::string name_;
  Transfer transfer_;
  std::exception_ptr failure_;
  std::array<char, 200> message_{};
};

/// PNG's samples are big-endian.
void use_native_order(png_structp png) {
  if (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__) png_set_swap(png);
}

/// The palette, with alpha if any colour has it.
ColourMap png_colour_map(png_structp png, png_infop info) {
  png_colorp colours = nullptr;
  png_bytep alphas = nullptr;
  int colour_count = 0;
  int alpha_count = 0;
  png_get_PLTE(png, info, &colours, &colour_count);
  png_get_tRNS(png, info, &alphas, &alpha_count, nullptr);
  ColourMap map{alpha_count > 0 ? 4 : 3};
  for (int i = 0; i < colour_count; ++i) {
    map.samples.insert(map.samples.end(), {colours[i].red, colours[i].green, colours[i].blue});
    if (alpha_count > 0) map.samples.push_back(i < alpha_count ? alphas[i] : 255);
  }
  return map;
}

}  // namespace

Reading read_png(const InputFile& file, const FileSpec& spec) {
  std::int64_t offset = 0;
  PngSession session(PngSession::Direction::read, file.name(), [&](png_bytep data, std::size_t size) {
    const auto bytes = static_cast<std::int64_t>(size);
    if (bytes > file.size() - offset) throw error_in(file.name(), "is truncated: the PNG image does not end");
    file.read(offset, data, bytes);
    offset += bytes;
  });
  png_structp png = session.png;
  png_infop info = session.info;
  session.run([&] {
    // Text and profile chunks are not needed, and may decompress to any size.
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);
    png_read_info(png, info);
  });
  const std::int64_t height = png_get_image_height(png, info);
  const std::int64_t width = png_get_image_width(png, info);
  image_shape(height, width, 1, file.name());
  const int stored_bits = png_get_bit_depth(png, info);
  const bool has_palette = png_get_color_type(png, info) == PNG_COLOR_TYPE_PALETTE;

  int passes = 1;
  session.run([&] {
    if (has_palette) png_set_packing(png);
    if (!has_palette && stored_bits < 8) png_set_expand_gray_1_2_4_to_8(png);
    use_native_order(png);
    passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
  });
  const auto row_bytes = static_cast<std::int64_t>(png_get_rowbytes(png, info));
  // The pages are touched only as rows arrive, so a false size in the header costs no memory.
  Buffer pixels = allocate_host(height * row_bytes, file.name());
  session.run([&] {
    for (std::int64_t row = 0; row < passes * height; ++row) {
      png_read_row(png, reinterpret_cast<png_bytep>(pixels.get()) + row % height * row_bytes, nullptr);
    }
    png_read_end(png, nullptr);
  });
  const Shape shape = image_shape(height, width, png_get_channels(png, info), file.name());
  if (has_palette) return indexed_reading(std::move(pixels), shape, png_colour_map(png, info), spec, "PNG");
  const DType dtype = stored_bits == 16 ? DType::uint16 : DType::uint8;
  Reading reading = image_reading(array_from_buffer(dtype, shape, std::move(pixels), file.name()), "PNG",
                                  stored_bits == 16 ? 65535 : 255);
  if (stored_bits < 8) reading.remark = fmt::format("scaled from {} to 8 bits", stored_bits);
  if (png_color_16p key = nullptr; png_get_tRNS(png, info, nullptr, nullptr, &key) != 0 && key != nullptr) {
    reading.traits.transparent =
        reading.traits.channels == 3
            ? std::vector<int>{key->red, key->green, key->blue}
            : std::vector<int>{key->gray * (stored_bits < 8 ? 255 / ((1 << stored_bits) - 1) : 1)};
  }
  return reading;
}

void check_png_form(DType dtype, const Shape& shape, const std::string& path) {
  if (parts_of(dtype) == 2 || (shape.size() != 2 && (shape.size() != 3 || shape[2] < 1 || shape[2] > 4))) {
    throw error_in(path,
                   "the result is {} {}, but a PNG holds whole numbers as [H, W], or as [H, W, C] with up to 4 "
                   "channels; write a .npy file",
                   info(dtype).name, shape_text(shape));
  }
  image_shape(shape[0], shape[1], 1, path);
}

void write_png(const Array& array, int depth, const std::string& path,
               const std::function<void(std::string_view)>& append) {
  const Shape& shape = array.shape();
  check_png_form(array.dtype(), shape, path);
  constexpr std::array colour_types{PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA, PNG_COLOR_TYPE_RGB,
                                    PNG_COLOR_TYPE_RGB_ALPHA};
  const std::int64_t channels = shape.size() == 3 ? shape[2] : 1;
  const int colour_type = colour_types.at(channels - 1);
  PngSession session(PngSession::Direction::write, path, [&](png_bytep data, std::size_t size) {
    append({reinterpret_cast<const char*>(data), size});
  });
  png_structp png = session.png;
  session.run([&] {
    png_set_IHDR(png, session.info, shape[1], shape[0], depth, colour_type, PNG_INTERLACE_NONE,
                 PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    png_write_info(png, session.info);
    use_native_order(png);
  });
  const std::int64_t row_size = shape[1] * channels;
  std::vector<std::uint16_t> samples(row_size);
  std::vector<png_byte> bytes;
  for (std::int64_t row = 0; row < shape[0]; ++row) {
    const Span span{row * row_size, row_size};
    for_each_real(array, span, [&](double value, std::int64_t at) {
      if (narrow_to(value, samples[at - span.first])) return;
      throw error_in(path,
                     "element {} is {}, but a PNG holds whole numbers from 0 to 65535; scale and round the table, or "
                     "write a .npy file",
                     at, value);
    });
    if (depth == 8) bytes.assign(samples.begin(), samples.end());
    session.run([&] { png_write_row(png, depth == 8 ? bytes.data() : reinterpret_cast<png_bytep>(samples.data())); });
  }
  session.run([&] { png_write_end(png, nullptr); });
}

}  // namespace perch::app
