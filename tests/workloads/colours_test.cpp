#include "workloads/harness.hpp"

namespace perch::test {
namespace {

ArrayPtr four_colours(const Shape& shape) {
  return integers(shape, {10, 20, 30, 40, 50, 60, 70, 80, 90, 100, 110, 120});
}

bool colours_are(const Settings& settings, const Shape& shape, const std::vector<std::int64_t>& expected) {
  const HostChunk chunk("lut", settings);
  return chunk.problem().layout().output_shape == shape && chunk.judge(expected).passed;
}

TEST(Colours, APaletteGivesEachIndexARow) {
  for (const Shape& shape : {Shape{4, 3}, Shape{4, 1, 3}, Shape{1, 4, 3}}) {
    EXPECT_TRUE(colours_are(
        {{"table", four_colours(shape)}, {"indices", integers({2, 2}, {0, 3, 2, 1})}, {"layout", "palette"}}, {2, 2, 3},
        {10, 20, 30, 100, 110, 120, 70, 80, 90, 40, 50, 60}));
  }
}

TEST(Colours, EachChannelReadsItsOwnColumn) {
  EXPECT_TRUE(colours_are({{"table", four_colours({4, 1, 3})},
                           {"indices", integers({1, 2, 3}, {0, 1, 2, 3, 3, 0})},
                           {"layout", "channels"}},
                          {1, 2, 3}, {10, 50, 90, 100, 110, 30}));
}

TEST(Colours, ARowOrAColumnIsAPlainTableUnlessTheIndicesFitIt) {
  const std::vector<std::int64_t> tens{10, 20, 30};
  for (const Shape& shape : {Shape{1, 3}, Shape{3, 1}, Shape{1, 3, 1}}) {
    EXPECT_TRUE(colours_are({{"table", integers(shape, tens)}, {"indices", integers({2}, {2, 0})}}, {2}, {30, 10}));
    EXPECT_TRUE(
        colours_are({{"table", integers(shape, tens)}, {"indices", integers({3}, {0, 2, 1})}}, {3}, {10, 30, 20}));
  }
  EXPECT_TRUE(colours_are({{"table", integers({3, 1}, tens)}, {"indices", integers({3}, {0, -1, 0})}}, {3}, tens));
}

TEST(Colours, AColumnThatFitsOnlyByClippingNeedsALayout) {
  Settings settings{
      {"table", integers({3, 1}, {10, 20, 30})}, {"indices", integers({3}, {2, 2, 0})}, {"bounds", "clip"}};
  EXPECT_THAT(refusal("lut", settings), HasSubstr("give it `shape: 3`, or set `layout: per_item`"));
  settings.emplace_back("layout", "per_item");
  EXPECT_TRUE(colours_are(settings, {3}, {10, 20, 30}));
}

TEST(Colours, RefusalsNameTheLayout) {
  const ArrayPtr grey = integers({2, 2}, {0, 3, 2, 1});
  EXPECT_THAT(refusal("lut", {{"table", four_colours({4, 3})}, {"indices", grey}}), HasSubstr("`layout`"));
  EXPECT_THAT(refusal("lut", {{"table", four_colours({4, 1, 3})}, {"indices", grey}}), HasSubstr("`layout`"));
  EXPECT_THAT(refusal("lut", {{"table", four_colours({4, 3})}, {"indices", grey}, {"layout", "channels"}}),
              HasSubstr("`layout: palette`"));
  EXPECT_THAT(refusal("lut", {{"table", four_colours({2, 2, 3})}, {"layout", "palette"}}), HasSubstr("[K, 1, C]"));
  EXPECT_THAT(refusal("lut", {{"layout", "palette"}, {"rounds", 2}}), HasSubstr("fed back"));
  EXPECT_THAT(
      refusal("lut", {{"table", four_colours({4, 3})}, {"indices", integers({2}, {1, 4})}, {"layout", "palette"}}),
      HasSubstr("4 at [1]"));
}

const Candidate one_width{{"width", "16"}};

TEST(ColourKernels, EveryVariantTakesEightBitImagesWithAnyTail) {
  for (const std::int64_t channels : {3, 4}) {
    for (const std::int64_t pixels : {1, 6, 11, 64, 16411}) {
      const ArrayPtr table = random_bytes_as(DType::uint8, {256, channels});
      EXPECT_TRUE(all_variants_verify(
          "lut", {{"table", table}, {"indices", random_bytes_as(DType::uint8, {pixels})}, {"layout", "palette"}},
          one_width));
      EXPECT_TRUE(all_variants_verify(
          "lut",
          {{"table", table}, {"indices", random_bytes_as(DType::uint8, {pixels, channels})}, {"layout", "channels"}},
          one_width));
    }
  }
}

TEST(ColourKernels, EveryVariantTakesOtherTypesAndChannels) {
  for (const auto& [values, channels, index] : {std::tuple{DType::uint8, 3, DType::int64},
                                                {DType::uint8, 3, DType::uint8},
                                                {DType::uint8, 2, DType::uint8},
                                                {DType::uint16, 3, DType::uint16},
                                                {DType::float32, 3, DType::int8},
                                                {DType::float64, 4, DType::int32}}) {
    const ArrayPtr table = random_bytes_as(values, {5, channels});
    EXPECT_TRUE(all_variants_verify(
        "lut",
        {{"table", table}, {"indices", random_bytes_as(index, {1003})}, {"layout", "palette"}, {"bounds", "wrap"}},
        one_width));
    EXPECT_TRUE(all_variants_verify("lut",
                                    {{"table", table},
                                     {"indices", random_bytes_as(index, {1003, channels})},
                                     {"layout", "channels"},
                                     {"bounds", "clip"}},
                                    one_width));
  }
}

TEST(LutKernels, EveryVariantTakes256WideEntries) {
  for (const DType values : {DType::uint16, DType::int32}) {
    const ArrayPtr table = random_bytes_as(values, {256});
    EXPECT_TRUE(
        all_variants_verify("lut", {{"table", table}, {"indices", random_bytes_as(DType::uint8, {1003})}}, one_width));
    EXPECT_TRUE(all_variants_verify(
        "lut",
        {{"table", table}, {"indices", random_bytes_as(DType::int16, {1003})}, {"bounds", "wrap"}, {"rounds", 3}},
        one_width));
  }
}

}  // namespace
}  // namespace perch::test
