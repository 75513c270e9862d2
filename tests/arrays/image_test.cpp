#include <numeric>

#include "arrays/memory.hpp"
#include "arrays/output.hpp"
#include "arrays/values.hpp"

namespace perch::app {
namespace {

using namespace std::string_literals;

std::string image_bytes(const std::string& name) {
  return test::read_file(test::source_path("tests/samples/images/" + name));
}
Sample image_sample(const std::string& name) { return {name, image_bytes(name)}; }

TEST(Images, ReadsWhatPillowWrites) {
  struct Expected {
    const char* description;
    std::vector<double> values;
  };
  const std::vector<double> rgb{0, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14, 16, 17, 18, 20, 21, 22};
  std::vector<double> rgba(24);
  std::iota(rgba.begin(), rgba.end(), 0);
  const std::vector<Expected> cases{
      {"grey.png as PNG, uint8 [2, 3]", {0, 1, 2, 3, 2, 1}},
      {"grey.bmp as BMP, uint8 [2, 3]", {0, 1, 2, 3, 2, 1}},
      {"bits.png as PNG, uint8 [2, 3], scaled from 1 to 8 bits", {0, 0, 255, 255, 255, 0}},
      {"deep.png as PNG, uint16 [2, 3]", {0, 1000, 2000, 3000, 2000, 1000}},
      {"grey_alpha.png as PNG, uint8 [2, 3, 2]", {0, 1, 4, 5, 8, 9, 12, 13, 16, 17, 20, 21}},
      {"rgb.png as PNG, uint8 [2, 3, 3]", rgb},
      {"rgb.bmp as BMP, uint8 [2, 3, 3]", rgb},
      {"rgba.png as PNG, uint8 [2, 3, 4]", rgba},
      {"palette.png as PNG, uint8 [2, 3, 3], the colours of its palette",
       {10, 20, 30, 40, 50, 60, 70, 80, 90, 100, 110, 120, 70, 80, 90, 40, 50, 60}},
      {"palette_alpha.png as PNG, uint8 [2, 3, 4], the colours of its palette",
       {10, 20, 30, 0, 40, 50, 60, 128, 70, 80, 90, 255, 100, 110, 120, 255, 70, 80, 90, 255, 40, 50, 60, 128}},
      {"grey.jpg as JPEG, uint8 [8, 9]", std::vector<double>(72, 77)}};
  for (const Expected& expected : cases) {
    const std::string description = expected.description;
    Sample image = image_sample(description.substr(0, description.find(' ')));
    if (description.find("palette") == 0) image.palette(Palette::colours);
    EXPECT_EQ(image.description(), description);
    EXPECT_EQ(image.values(), expected.values) << description;
  }
  const Sample photo = image_sample("rgb.jpg");
  EXPECT_EQ(photo.array()->shape(), (Shape{8, 9, 3}));
  for (int i = 0; i < 3; ++i) EXPECT_NEAR(photo.values().at(i), 200 >> i, 2);
}

TEST(Images, AnIndexedOneGivesWhatTheDeckChooses) {
  for (const char* name : {"palette.png", "palette_alpha.png"}) {  // Of 2 bits.
    Sample mask = image_sample(name);
    EXPECT_THAT(mask.refusal(), AllOf(HasSubstr("palette: indices"), HasSubstr("palette: colours")));
    EXPECT_THAT(mask.palette(Palette::indices).values(), ElementsAre(0, 1, 2, 3, 2, 1));
    EXPECT_EQ(mask.array()->shape(), (Shape{2, 3}));
  }
  EXPECT_THAT(image_sample("rgb.png").palette(Palette::indices).refusal(), HasSubstr("has no palette"));
}

TEST(Images, AreKnownByTheirSignature) {
  EXPECT_THAT(image_sample("grey.png").dtype(DType::uint8).values(), ElementsAre(0, 1, 2, 3, 2, 1));
  EXPECT_THAT(Sample("a.jpg", image_bytes("grey.png")).description(), HasSubstr("as PNG"));
  EXPECT_THAT(Sample("a.bin", image_bytes("grey.png")).dtype(DType::uint8).refusal(), HasSubstr("format: image"));
  EXPECT_THAT(Sample("a.txt", "P1 2 x\n1 2 3\n").description(), HasSubstr("as text"));
  EXPECT_THAT(Sample("a.png", "\x01\x02").refusal(), HasSubstr("does not start as a PNG"));
}

TEST(Images, ReadsEveryKindOfPnm) {
  for (const std::string& bitmap : {"P1\n3 2\n0 1 1\n1 0 1\n"s, "P1 3 2 011101"s, "P4\n3 2\n\x60\xa0"s}) {
    EXPECT_THAT(Sample("a.pbm", bitmap).values(), ElementsAre(255, 0, 0, 0, 255, 0));
  }
  for (const std::string& grey : {"P2\n# note\n2 1\n255\n10 32\n"s, "P5 2 1 255\n\n "s, "P5\r\n2 1\r\n255\r\n\n "s,
                                  "P5 2#note\n1 99\n\n \n"s, "P5 2 1 1023\n\0\n\0 "s}) {
    EXPECT_THAT(Sample("a.pgm", grey).values(), ElementsAre(10, 32)) << grey;
  }
  EXPECT_THAT(Sample("a.ppm", "P6 1 1 65535\n\1\0\0\1\1\1"s).values(), ElementsAre(256, 1, 257));
  EXPECT_EQ(Sample("a.ppm", "P3 1 2 300 1 2 3 4 5 300").description(), "a.ppm as PNM, uint16 [2, 1, 3], white is 300");
  const TextPairs cases{{"P2 2 1 9 1", "is truncated"},
                        {"P5 2 1 255\na", "is truncated"},
                        {"P2 1 1 9 10", "a sample up to 9"},
                        {"P2 1 1 9 1 2", "is too long"},
                        {"P5 1 1 255\nabc", "is too long"},
                        {"P5 0 1 255\n", "at least one pixel"},
                        {"P2 1 1 0 0", "must be 1 or more"},
                        {"P5 2 1 99\nad", "a sample is 100"},
                        {"P5 1 1 1023\n\4\1", "a sample is 1025"},
                        {"P5 1 1 255\naP5 1 1 255\nb", "several PNM images"},
                        {"P2 1 1 9 1\nP2 1 1 9 2", "several PNM images"}};
  for (const auto& [bytes, cause] : cases) EXPECT_THAT(Sample("a.pgm", bytes).refusal(), HasSubstr(cause)) << bytes;
}

TEST(Images, NoTruncatedOrDamagedOneIsRead) {
  for (const char* name : {"rgb.png", "rgb.jpg", "grey.jpg", "rgb.bmp"}) {
    const std::string whole = image_bytes(name);
    const std::size_t padding = name == "rgb.bmp"s ? 3 : 0;
    for (std::size_t size = 20; size < whole.size() - padding; ++size) {
      EXPECT_THAT(Sample(name, whole.substr(0, size)).refusal(), HasSubstr(name)) << size;
    }
  }
  std::string flipped = image_bytes("rgb.png");
  flipped[flipped.find("IDAT") + 8] ^= 1;
  EXPECT_THAT(Sample("a.png", flipped).refusal(), HasSubstr("is a damaged PNG image"));
  for (const char* name : {"rgb.jpg", "grey.jpg"}) {
    std::string jpeg = image_bytes(name);
    jpeg.replace(jpeg.rfind("\xff\xc4") + 10, 2, "\xf0\xf0");
    EXPECT_THAT(Sample(name, jpeg).refusal(), HasSubstr("is a damaged JPEG image: Bogus Huffman table"));
  }
}

TEST(Images, AHeaderPastTheLimitIsRefused) {
  // 20,000 by 20,000 pixels each. A PNG's header has a checksum.
  const std::string png =
      "\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\x4e\x20\0\0\x4e\x20\x08\0\0\0\0\xc6\x1b\x19\xe5\0\0\0\0IDAT"s;
  std::string jpeg = image_bytes("rgb.jpg");
  jpeg.replace(jpeg.find("\xff\xc0") + 5, 4, "N N ");
  const std::string bmp = image_bytes("rgb.bmp").replace(18, 8, " N\0\0 N\0\0"s);
  for (const std::string& bytes : {png, jpeg, bmp, "P5 20000 20000 255\n"s}) {
    EXPECT_THAT(Sample("a.image", bytes).refusal(), HasSubstr("20000 by 20000 pixels are past the limit"));
  }
}

TEST(Images, APngReadsBackEqual) {
  const TempDir dir;
  for (const char* name : {"grey.png", "deep.png", "grey_alpha.png", "rgb.png", "rgba.png"}) {
    const ArrayPtr image = image_sample(name).array();
    for (const DType dtype : {image->dtype(), DType::int64, DType::float32}) {
      write_array(dir / "o.png", *convert(image, dtype));
      const ArrayPtr back = open_array({dir / "o.png", {}, {}, FileFormat::image});
      EXPECT_EQ(back->dtype(), image->dtype()) << name;
      EXPECT_EQ(back->shape(), image->shape()) << name;
      EXPECT_EQ(doubles_of(back), doubles_of(image)) << name;
    }
  }
  write_array(dir / "o.png", *convert(image_sample("grey.png").array(), DType::uint16));
  EXPECT_EQ(open_array({dir / "o.png"})->dtype(), DType::uint16);
}

TEST(Images, WhatAPngCannotHoldLeavesTheOldFile) {
  const TempDir dir;
  const auto path = dir.write("o.png", "old");
  const auto refusal = [&](const Shape& shape, const std::vector<double>& values) {
    return refusal_of([&] { write_array(path, *make_array(DType::float64, shape, values, "x")); });
  };
  EXPECT_THAT(refusal({1, 2}, {1, 0.5}), HasSubstr("element 1 is 0.5"));
  EXPECT_THAT(refusal({2, 1}, {300, -1}), HasSubstr("element 1 is -1"));
  EXPECT_THAT(refusal({2}, {1, 2}), HasSubstr("float64 [2], but a PNG holds"));
  EXPECT_THAT(refusal({1, 1, 5}, {1, 2, 3, 4, 5}), HasSubstr("up to 4 channels"));
  EXPECT_EQ(test::read_file(path), "old");
}

}  // namespace
}  // namespace perch::app
