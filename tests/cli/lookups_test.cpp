// Lookups as users write them: on images, with curves, and in tables whose rows have numbers of their own.

#include "arrays/convert.hpp"
#include "cli/fixture.hpp"

namespace perch::test {
namespace {

using app::DType;
using app::Shape;
using testing::AllOf;
using testing::DoubleNear;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::Pointwise;
using Values = std::vector<double>;

class Lookups : public Program {
 protected:
  Words deck(const std::string& keys, const std::string& output) const {
    dir.write("deck.yaml", "{workload: lut, placement: global, output: " + output + ", " + keys + "}");
    return {"deck.yaml", "--once"};
  }

  std::string refusal(const std::string& keys, const std::string& output = "out.npy") const {
    const Finished finished = perch(deck(keys, output));
    EXPECT_EQ(finished.code, 2) << keys;
    return finished.err;
  }

  Values result(const std::string& keys, const Shape& shape) const {
    output_of(deck(keys, "out.npy"));
    const app::ArrayPtr array = app::open_array({dir / "out.npy"});
    EXPECT_EQ(array->shape(), shape) << keys;
    return app::read_all<double>(*app::convert(array, DType::float64));
  }

  void save_image(const Shape& shape, const std::vector<std::uint8_t>& samples) const {
    save("in.png", DType::uint8, shape, samples);
  }

  /// t.csv has a row for each of 256 levels, and a column for each function.
  void save_table(const std::vector<int (*)(int)>& columns) const {
    std::string text;
    for (int level = 0; level < 256; ++level) {
      for (const auto column : columns) text += std::to_string(column(level)) + " ";
      text += "\n";
    }
    dir.write("t.csv", text);
  }

  static int negative(int level) { return 255 - level; }
  static int half(int level) { return level / 2; }
  static int squared(int level) { return level * level / 255; }
  static int widened(int level) { return 257 * level; }
};

TEST_F(Lookups, AnIndexedImageIsLabelsUnderAPaletteAndColoursUnderChannels) {
  dir.write("in.png", read_file(source_path("tests/samples/images/palette.png")));
  save_table({negative, half, half});
  EXPECT_THAT(result("indices: in.png, table: [[1, 2], [3, 4], [5, 6], [7, 8]], layout: palette", {2, 3, 2}),
              ElementsAre(1, 2, 3, 4, 5, 6, 7, 8, 5, 6, 3, 4));
  EXPECT_EQ(result("indices: in.png, table: t.csv, layout: channels", {2, 3, 3}).at(0), 245);
  EXPECT_THAT(refusal("indices: in.png, table: [0, 0, 1, 1]"), HasSubstr("palette: indices"));
  EXPECT_THAT(result("indices: {file: in.png, palette: indices}, table: [0, 0, 1, 1]", {2, 3}),
              ElementsAre(0, 0, 1, 1, 1, 0));
}

TEST_F(Lookups, ACurvesRowsSpanItsDomain) {
  save_image({1, 2, 3}, {0, 51, 255, 102, 204, 153});
  dir.write("a.cube", "LUT_1D_SIZE 3\nDOMAIN_MAX 1 2 0.5\n0 0 0\n1 1 1\n0 4 3\n");
  EXPECT_THAT(result("indices: in.png, table: a.cube, layout: channels", {1, 2, 3}),
              Pointwise(DoubleNear(1e-14), Values{0, 0.2, 3, 0.8, 0.8, 3}));
  EXPECT_THAT(refusal("indices: in.png, table: a.cube"), HasSubstr("`layout` to channels"));
  EXPECT_THAT(result("indices: [[2, 1, 2]], table: a.cube, layout: channels", {1, 3}), ElementsAre(0, 1, 3));

  // Row k of 1001 is k, so the input x gives 1000 (x + 1) / 4.
  std::string ramp = "Version 1\nFrom -1 3\nLength 1001\nComponents 1\n{\n";
  for (int k = 0; k <= 1000; ++k) ramp += std::to_string(k) + "\n";
  dir.write("a.spi1d", ramp + "}\n");
  EXPECT_THAT(result("indices: in.png, table: a.spi1d", {1, 2, 3}),
              Pointwise(DoubleNear(1e-11), Values{250, 300, 500, 350, 450, 400}));
  save<std::uint16_t>("in.png", DType::uint16, {1, 2}, {13107, 65535});
  EXPECT_THAT(result("indices: in.png, table: a.spi1d", {1, 2}), Pointwise(DoubleNear(1e-11), Values{300, 500}));
  dir.write("in.pgm", "P2 1 1 1000 100");
  EXPECT_THAT(result("indices: in.pgm, table: a.spi1d", {1, 1}), Pointwise(DoubleNear(1e-11), Values{275}));
  save_image({1, 1, 2}, {51, 102});
  EXPECT_THAT(result("indices: in.png, table: a.spi1d", {1, 1, 2}), Pointwise(DoubleNear(1e-11), Values{300, 0.4}));
}

TEST_F(Lookups, AlphaChangesOnlyThroughAColumnOfItsOwn) {
  save_image({1, 2, 4}, {10, 20, 30, 255, 40, 50, 60, 0});
  save_table({negative});
  EXPECT_THAT(refusal("indices: in.png, table: t.csv"),
              HasSubstr("has alpha, which this table would change where it is 255"));
  save_table({squared});
  EXPECT_THAT(result("indices: in.png, table: t.csv", {1, 2, 4}), ElementsAre(0, 1, 3, 255, 6, 9, 14, 0));
  const std::string by_channel = "indices: in.png, table: t.csv, layout: channels";
  save_table({negative, half, squared});
  EXPECT_THAT(result(by_channel, {1, 2, 4}), ElementsAre(245, 10, 3, 255, 215, 25, 14, 0));
  save_table({half, half, half, negative});
  EXPECT_THAT(result(by_channel, {1, 2, 4}), ElementsAre(5, 10, 15, 0, 20, 25, 30, 255));
  save_table({widened, widened, widened});
  EXPECT_THAT(refusal(by_channel, "out.png"), HasSubstr("255 is not opaque in a PNG of 16 bits"));
  save_image({1, 1, 2}, {10, 128});
  save_table({squared});
  EXPECT_THAT(refusal("indices: in.png, table: t.csv"), HasSubstr("where it is 128"));
}

TEST_F(Lookups, AnImagesWidthIsNotTakenForItemsOrChannels) {
  save_image({1, 3}, {2, 1, 0});
  const std::string keys = "indices: in.png, table: [[1, 2, 3], [4, 5, 6], [7, 8, 9]]";
  EXPECT_THAT(refusal(keys), HasSubstr("set `layout` to palette"));
  EXPECT_THAT(refusal(keys + ", layout: channels"), HasSubstr("set `layout: palette`"));
  EXPECT_THAT(result(keys + ", layout: palette", {1, 3, 3}), ElementsAre(7, 8, 9, 4, 5, 6, 1, 2, 3));
  EXPECT_THAT(result(keys + ", layout: per_item", {1, 3}), ElementsAre(3, 5, 7));
  save_image({1, 1, 3}, {2, 1, 0});
  EXPECT_THAT(refusal(keys + ", layout: palette"), HasSubstr("set `layout: channels`"));
}

TEST_F(Lookups, NoAdviceLeadsToClipping) {
  save_image({1, 2}, {0, 3});
  EXPECT_THAT(refusal("indices: in.png, table: [5, 6]"),
              AllOf(HasSubstr("a row for each level"), Not(HasSubstr("clip"))));
  EXPECT_THAT(refusal("indices: in.png, table: [[1, 2, 3, 4], [5, 6, 7, 8]], layout: palette"),
              HasSubstr("transpose: true"));
}

TEST_F(Lookups, KeysNameTheRows) {
  dir.write("t.csv", "Z,symbol,mass,valence\n1,H,1,1\n6,C,12,4\n8,O,16,2\n");
  const std::string masses = "table: {file: t.csv, columns: mass}";
  EXPECT_THAT(
      refusal("indices: [1], " + masses),
      AllOf(HasSubstr("\"Z\""), HasSubstr("`keys` with the same file and `columns: 0`"), HasSubstr("`skip: 1`")));
  EXPECT_THAT(result("indices: [1], table: {file: t.csv, columns: mass, skip: 1}", {1}), ElementsAre(12));
  const std::string keyed = masses + ", keys: {file: t.csv, columns: 0}";
  EXPECT_THAT(result("indices: [[8, 1], [6, 8]], " + keyed, {2, 2}), ElementsAre(16, 1, 12, 16));
  EXPECT_THAT(result("indices: [-4, 1e12], table: {file: t.csv, columns: [2, 3]}, layout: palette, keys: [1e12, -4, 0]",
                     {2, 2}),
              ElementsAre(12, 4, 1, 1));
  EXPECT_THAT(refusal("indices: [1, 2], " + keyed), HasSubstr("has 2 at [1]; that is out of bounds"));
  EXPECT_THAT(refusal("indices: [-1], " + keyed), HasSubstr("out of bounds"));
  EXPECT_THAT(refusal("indices: [1], bounds: clip, " + keyed), HasSubstr("bounds: must be error"));
  EXPECT_THAT(refusal("indices: [1], keys: [1, 2], " + masses), HasSubstr("must be [3]"));
  EXPECT_THAT(refusal("indices: [1], keys: [1, 2, 1], " + masses), HasSubstr("row 0 has that key too"));
}

TEST_F(Lookups, TheDepthOfAPngFollowsTheTable) {
  output_of(deck("indices: [[0, 1]], table: [0, 9, 300]", "out.png"));
  EXPECT_THAT(load<std::uint16_t>("out.png", DType::uint16, {1, 2}), ElementsAre(0, 9));
  output_of(deck("indices: [[0, 1]], table: [0, 9, 255]", "out.png"));
  EXPECT_THAT(load<std::uint8_t>("out.png", DType::uint8, {1, 2}), ElementsAre(0, 9));
}

}  // namespace
}  // namespace perch::test
