#include <cstdio>

#include <jpeglib.h>

#include "arrays/values.hpp"

namespace perch::app {
namespace {

using namespace std::string_literals;

/// 32 by 16 pixels in four flat quarters, of the levels 40 and 100 above 160 and 220. A fourth channel is 128.
std::string quartered_jpeg(J_COLOR_SPACE space, int channels, bool arithmetic = false) {
  jpeg_compress_struct jpeg{};
  jpeg_error_mgr errors{};
  jpeg.err = jpeg_std_error(&errors);
  jpeg_create_compress(&jpeg);
  unsigned char* bytes = nullptr;
  unsigned long size = 0;
  jpeg_mem_dest(&jpeg, &bytes, &size);
  jpeg.image_width = 32;
  jpeg.image_height = 16;
  jpeg.input_components = channels;
  jpeg.in_color_space = space;
  jpeg_set_defaults(&jpeg);
  jpeg_set_quality(&jpeg, 100, TRUE);
  jpeg.arith_code = arithmetic ? TRUE : FALSE;
  jpeg_start_compress(&jpeg, TRUE);
  for (int y = 0; y < 16; ++y) {
    std::vector<JSAMPLE> row(32 * channels);
    for (int i = 0; i < 32 * channels; ++i)
      row[i] = i % channels == 3 ? 128 : 40 + 60 * (i / channels / 16) + 120 * (y / 8);
    JSAMPROW start = row.data();
    jpeg_write_scanlines(&jpeg, &start, 1);
  }
  jpeg_finish_compress(&jpeg);
  jpeg_destroy_compress(&jpeg);
  std::string file(reinterpret_cast<char*>(bytes), size);
  std::free(bytes);
  return file;
}

/// The corners: top left, top right, bottom left, bottom right.
std::vector<double> corners_of(const Sample& image) {
  const std::vector<double> values = image.values();
  const Shape shape = image.array()->shape();
  const std::size_t pixel = shape.size() == 3 ? shape[2] : 1;
  const std::size_t row = shape[1] * pixel;
  return {values.front(), values.at(row - pixel), values.at(values.size() - row), values.back()};
}

TEST(Jpeg, IsTurnedUprightInEitherByteOrder) {
  // Exif says on which sides of the picture the first stored row and column lie.
  const std::vector<std::vector<double>> upright{{40, 100, 160, 220}, {100, 40, 220, 160}, {220, 160, 100, 40},
                                                 {160, 220, 40, 100}, {40, 160, 100, 220}, {160, 40, 220, 100},
                                                 {220, 100, 160, 40}, {100, 220, 40, 160}};
  // A long comment, and another use of the same marker, come first.
  const std::string before_tiff =
      "\xff\xfe\xff\xff" + std::string(0xfffd, 'c') + "\xff\xe1\0\x06XMP\0\xff\xe1\0\x22"s + "Exif\0\0"s;
  for (char orientation = 1; orientation <= 8; ++orientation) {
    for (const std::string& tiff : {"II*\0\x08\0\0\0\1\0\x12\1\3\0\1\0\0\0"s + orientation + "\0\0\0\0\0\0\0"s,
                                    "MM\0*\0\0\0\x08\0\1\1\x12\0\3\0\0\0\1\0"s + orientation + "\0\0\0\0\0\0"s}) {
      const Sample photo("a.jpg", quartered_jpeg(JCS_RGB, 3).insert(2, before_tiff + tiff));
      EXPECT_EQ(photo.array()->shape(), orientation > 4 ? (Shape{32, 16, 3}) : (Shape{16, 32, 3}));
      EXPECT_EQ(corners_of(photo), upright.at(orientation - 1)) << int{orientation};
    }
  }
}

TEST(Jpeg, ReadsAWebcamsFrameArithmeticCodingAndCmyk) {
  std::string frame = quartered_jpeg(JCS_RGB, 3);
  const std::size_t tables = frame.find("\xff\xc4");
  frame.erase(tables, frame.find("\xff\xda") - tables);
  EXPECT_THAT(corners_of(Sample("a.jpg", frame)), ElementsAre(40, 100, 160, 220));
  EXPECT_THAT(corners_of(Sample("a.jpg", quartered_jpeg(JCS_GRAYSCALE, 1, true))), ElementsAre(40, 100, 160, 220));
  EXPECT_THAT(corners_of(Sample("a.jpg", quartered_jpeg(JCS_CMYK, 4))), ElementsAre(20, 50, 80, 110));
}

TEST(Jpeg, MissingPixelsAreNotMadeUp) {
  const std::string whole = quartered_jpeg(JCS_GRAYSCALE, 1);
  EXPECT_THAT(Sample("a.jpg", whole.substr(0, whole.size() - 8) + "\xff\xd9").refusal(),
              HasSubstr("is a damaged JPEG"));
  std::string deep = whole;
  deep[deep.find("\xff\xc0") + 4] = 12;
  EXPECT_THAT(Sample("a.jpg", deep).refusal(), HasSubstr("must be converted to PNG"));
}

TEST(Jpeg, TheScansAreLimited) {
  // One grey pixel, progressive: a quantisation table, a frame, and a Huffman table with a single code.
  std::string jpeg = "\xff\xd8\xff\xdb\0\x43\0"s + std::string(64, 1) +
                     "\xff\xc2\0\x0b\x08\0\x01\0\x01\x01\x01\x11\0"s + "\xff\xc4\0\x14\0\x01"s + std::string(16, 0);
  const std::string scan = "\xff\xda\0\x08\x01\x01\0\0\0\0\x7f"s;
  for (int i = 0; i < 256; ++i) jpeg += scan;
  EXPECT_THAT(Sample("a.jpg", jpeg + "\xff\xd9").values(), ElementsAre(128));
  EXPECT_THAT(Sample("a.jpg", jpeg + scan + "\xff\xd9").refusal(), HasSubstr("past the limit of 256 scans"));
}

}  // namespace
}  // namespace perch::app
