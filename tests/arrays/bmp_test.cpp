#include "arrays/values.hpp"

namespace perch::app {
namespace {

using namespace std::string_literals;

std::string little_endian_words(std::initializer_list<std::int64_t> words, int bytes = 4) {
  std::string text;
  for (const std::int64_t word : words) {
    for (int i = 0; i < bytes; ++i) text += static_cast<char>(word >> 8 * i);
  }
  return text;
}

/// `table`: the masks or the palette, which lie between the header and the pixels.
std::string bmp_file(const std::string& header, const std::string& table, const std::string& pixels) {
  return "BM" + little_endian_words({0, 0, static_cast<std::int64_t>(14 + header.size() + table.size())}) + header +
         table + pixels;
}

std::string info_header(int width, int height, int bits, int compression = 0, int size = 40) {
  return little_endian_words({size, width, height, bits << 16 | 1, compression, 0, 0, 0, 0, 0});
}

const std::string three_colours = little_endian_words({0x010203, 0x040506, 0x070809});

TEST(Bmp, TheFourthByteIsAlphaOnlyUnderAMask) {
  const std::string pixels = little_endian_words({0x7f010203, 0x00040506});
  EXPECT_THAT(Sample("a.bmp", bmp_file(info_header(2, 1, 32), "", pixels)).values(), ElementsAre(1, 2, 3, 4, 5, 6));
  const std::string masks = little_endian_words({0xff, 0xff00, 0xff0000});
  EXPECT_THAT(Sample("a.bmp", bmp_file(info_header(2, 1, 32, 3), masks, pixels)).values(),
              ElementsAre(3, 2, 1, 6, 5, 4));
  EXPECT_THAT(Sample("a.bmp", bmp_file(info_header(2, 1, 32, 3, 56), masks + little_endian_words({0xff000000}), pixels))
                  .values(),
              ElementsAre(3, 2, 1, 127, 6, 5, 4, 0));
}

TEST(Bmp, SixteenBitsAreScaledAndASpareTableIsSkipped) {
  EXPECT_THAT(Sample("a.bmp", bmp_file(info_header(1, 1, 16), "", little_endian_words({0x7c01}))).values(),
              ElementsAre(255, 0, 8));
  EXPECT_THAT(Sample("a.bmp", bmp_file(info_header(1, 1, 16, 3), little_endian_words({0xf800, 0x7e0, 0x1f}),
                                       little_endian_words({0x07e0})))
                  .values(),
              ElementsAre(0, 255, 0));
  EXPECT_THAT(Sample("a.bmp", bmp_file(info_header(1, 2, 24), std::string(1200, 'x'), "\3\2\1\0\6\5\4\0"s)).values(),
              ElementsAre(4, 5, 6, 1, 2, 3));
}

TEST(Bmp, IndicesAreReadUnderEitherHeaderAndInEitherDirection) {
  const std::string core = little_endian_words({12}) + little_endian_words({3, 2, 1, 4}, 2);
  Sample old("a.bmp", bmp_file(core, "\3\2\1\6\5\4\11\10\7", "\x01\x20\0\0\x22\x10\0\0"s));
  EXPECT_THAT(old.refusal(), HasSubstr("is an indexed image"));
  EXPECT_THAT(old.palette(Palette::indices).values(), ElementsAre(2, 2, 1, 0, 1, 2));
  EXPECT_THAT(old.palette(Palette::colours).values(),
              ElementsAre(7, 8, 9, 7, 8, 9, 4, 5, 6, 1, 2, 3, 4, 5, 6, 7, 8, 9));
  EXPECT_THAT(
      Sample("a.bmp", bmp_file(info_header(1, -2, 8), three_colours, "\2\0\0\0\1"s)).palette(Palette::indices).values(),
      ElementsAre(2, 1));
  EXPECT_THAT(Sample("a.bmp", bmp_file(info_header(3, 1, 1), little_endian_words({0xffffff, 0}), "\x40")).values(),
              ElementsAre(255, 0, 255));
  EXPECT_THAT(Sample("a.bmp", bmp_file(info_header(1, 1, 8), three_colours, "\3")).palette(Palette::colours).refusal(),
              HasSubstr("its palette has 3 colours"));
}

TEST(Bmp, RunsAreUnpacked) {
  const auto runs = [](int bits, const std::string& codes) {
    return bmp_file(info_header(5, 3, bits, bits == 8 ? 1 : 2), three_colours, codes);
  };
  // A run and three single pixels; then a move up and to the right, a run, and an early end.
  EXPECT_THAT(Sample("a.bmp", runs(8, "\2\1\0\3\2\0\2\0\0\0\0\2\1\1\2\2\0\1"s)).palette(Palette::indices).values(),
              ElementsAre(0, 2, 2, 0, 0, 0, 0, 0, 0, 0, 1, 1, 2, 0, 2));
  EXPECT_THAT(
      Sample("a.bmp", runs(4, "\5\x12\0\0\0\5\x21\x01\x20\0\0\0\1\x10\0\1"s)).palette(Palette::indices).values(),
      ElementsAre(1, 0, 0, 0, 0, 2, 1, 0, 1, 2, 1, 2, 1, 2, 1));
  EXPECT_THAT(Sample("a.bmp", runs(8, "\11\1\0\1"s)).refusal(), HasSubstr("a run passes the end of its row"));
  EXPECT_THAT(Sample("a.bmp", runs(8, "\5\1\0\0"s)).refusal(), HasSubstr("is truncated"));
}

}  // namespace
}  // namespace perch::app
