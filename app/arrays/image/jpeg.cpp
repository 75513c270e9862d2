#include "arrays/image/codecs.hpp"

#include <fmt/format.h>
#include <libexif/exif-data.h>

#include <algorithm>
#include <array>
#include <csetjmp>
#include <cstdio>

// jpeglib.h needs <cstdio>, and jerror.h needs jpeglib.h.
#include <jpeglib.h>

#include <jerror.h>

#include "arrays/errors.hpp"
#include "arrays/image/pixels.hpp"
#include "arrays/memory.hpp"

namespace perch::app {
namespace {

/// libjpeg's state for one file. It reports an error by a long jump, which must cross no destructor and no catch.
class JpegSession {
 public:
  explicit JpegSession(const InputFile& file) : origin_(file.name()), bytes_(allocate_host(file.size(), origin_)) {
    file.read(0, bytes_.get(), file.size());
    jpeg.err = jpeg_std_error(&errors_);
    jpeg.client_data = &jump_;
    errors_.error_exit = on_error;
    errors_.emit_message = on_message;
    progress_.progress_monitor = on_progress;
    run([&] {
      jpeg_create_decompress(&jpeg);
      jpeg_mem_src(&jpeg, reinterpret_cast<unsigned char*>(bytes_.get()), file.size());
    });
    jpeg.progress = &progress_;
  }
  JpegSession(const JpegSession&) = delete;
  JpegSession& operator=(const JpegSession&) = delete;
  ~JpegSession() { jpeg_destroy_decompress(&jpeg); }

  /// Runs calls to libjpeg, which must make no object with a destructor, and throws what went wrong in them.
  template <class Calls>
  void run(const Calls& calls) {
    if (setjmp(jump_) == 0) return calls();
    const int code = errors_.msg_code;
    if (jpeg.input_scan_number > max_scans)
      throw error_in(origin_, "is past the limit of {} scans in a JPEG image", max_scans);
    if (code == JERR_OUT_OF_MEMORY) throw std::bad_alloc();
    if (code == JWRN_JPEG_EOF) throw error_in(origin_, "is truncated: the JPEG image does not end");
    std::array<char, JMSG_LENGTH_MAX> message{};
    errors_.format_message(reinterpret_cast<j_common_ptr>(&jpeg), message.data());
    if (code == JERR_BAD_PRECISION || code == JERR_SOF_UNSUPPORTED)
      throw error_in(origin_, "is a kind of JPEG image that must be converted to PNG: {}", message.data());
    throw error_in(origin_, "is a damaged JPEG image: {}", message.data());
  }

  jpeg_decompress_struct jpeg{};

 private:
  static constexpr int max_scans = 256;  ///< Bounds the time: a scan of a few bytes can cost a pass over all pixels.

  [[noreturn]] static void on_error(j_common_ptr state) {
    std::longjmp(*static_cast<std::jmp_buf*>(state->client_data), 1);
  }

  /// Warnings are errors, since libjpeg then invents pixels. The three exceptions come from cameras and are harmless.
  static void on_message(j_common_ptr state, int level) {
    const int code = state->err->msg_code;
    if (level < 0 && code != JWRN_EXTRANEOUS_DATA && code != JWRN_JFIF_MAJOR && code != JWRN_NOT_SEQUENTIAL)
      on_error(state);
  }

  static void on_progress(j_common_ptr state) {
    if (reinterpret_cast<j_decompress_ptr>(state)->input_scan_number > max_scans) on_error(state);
  }

  const std::string& origin_;
  Buffer bytes_;
  jpeg_error_mgr errors_{};
  jpeg_progress_mgr progress_{};
  std::jmp_buf jump_{};
};

/// The Exif orientation, from 1 to 8. It is 1 if the image is stored upright, or has no valid tag.
int exif_orientation(const jpeg_decompress_struct& jpeg) {
  for (jpeg_saved_marker_ptr marker = jpeg.marker_list; marker != nullptr; marker = marker->next) {
    const std::unique_ptr<ExifData, void (*)(ExifData*)> exif(
        exif_data_new_from_data(marker->data, marker->data_length), exif_data_unref);
    if (!exif) throw std::bad_alloc();
    const ExifEntry* entry = exif_content_get_entry(exif->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION);
    if (entry == nullptr || entry->size < 2) continue;
    const ExifByteOrder order = exif_data_get_byte_order(exif.get());
    const ExifLong value = entry->format == EXIF_FORMAT_LONG && entry->size >= 4 ? exif_get_long(entry->data, order)
                                                                                 : exif_get_short(entry->data, order);
    return value >= 1 && value <= 8 ? static_cast<int>(value) : 1;
  }
  return 1;
}

/// The layout of the upright image: stored pixel (x, y) goes to `corner + y * down + x * across`.
struct UprightLayout {
  std::int64_t height, width, corner, down, across;
};

UprightLayout upright_layout(int orientation, std::int64_t height, std::int64_t width) {
  const bool transposed = orientation > 4;
  const bool reversed_x = orientation == 2 || orientation == 3 || orientation == 7 || orientation == 8;
  const bool reversed_y = orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
  const std::int64_t down = transposed ? 1 : width;
  const std::int64_t across = transposed ? height : 1;
  return {transposed ? width : height, transposed ? height : width,
          (reversed_y ? (height - 1) * down : 0) + (reversed_x ? (width - 1) * across : 0), reversed_y ? -down : down,
          reversed_x ? -across : across};
}

}  // namespace

Reading read_jpeg(const InputFile& file) {
  JpegSession session(file);
  jpeg_decompress_struct& jpeg = session.jpeg;
  session.run([&] {
    jpeg_save_markers(&jpeg, JPEG_APP0 + 1, 0xffff);
    jpeg_read_header(&jpeg, TRUE);
  });
  image_shape(jpeg.image_height, jpeg.image_width, 1, file.name());
  if (jpeg.out_color_space == JCS_UNKNOWN) throw error_in(file.name(), "is a JPEG image with unknown channels");
  const int orientation = exif_orientation(jpeg);
  const UprightLayout place = upright_layout(orientation, jpeg.image_height, jpeg.image_width);
  const int stored = jpeg.num_components;
  const int channels = std::min(stored, 3);
  const Shape shape = image_shape(place.height, place.width, channels, file.name());

  session.run([&] { jpeg_start_decompress(&jpeg); });
  Buffer pixels = allocate_host(element_count(shape), file.name());
  std::vector<JSAMPLE> row(std::size_t{jpeg.image_width} * stored);
  for (std::int64_t y = 0; y < jpeg.image_height; ++y) {
    JSAMPROW from = row.data();
    session.run([&] { jpeg_read_scanlines(&jpeg, &from, 1); });
    for (std::int64_t x = 0; x < jpeg.image_width; ++x, from += stored) {
      std::byte* to = pixels.get() + (place.corner + y * place.down + x * place.across) * channels;
      // CMYK is stored inverted, so R = C K / 255, and likewise for G and B.
      for (int c = 0; c < channels; ++c) to[c] = std::byte(stored == 4 ? (from[c] * from[3] + 127) / 255 : from[c]);
    }
  }
  session.run([&] { jpeg_finish_decompress(&jpeg); });
  Reading reading = image_reading(array_from_buffer(DType::uint8, shape, std::move(pixels), file.name()), "JPEG");
  if (orientation != 1) reading.remark = fmt::format("turned upright from Exif orientation {}", orientation);
  return reading;
}

}  // namespace perch::app
