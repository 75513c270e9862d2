#include <algorithm>
#include <cmath>
#include <limits>

#include "workloads/harness.hpp"

namespace perch::test {
namespace {

using Int64s = std::vector<std::int64_t>;

ArrayPtr five_tens() { return integers({5}, {10, 20, 30, 40, 50}); }

bool lut_gives(const Settings& settings, const Int64s& expected) {
  return HostChunk("lut", settings).judge(expected).passed;
}

std::vector<DType> dtypes_where(bool (*wanted)(DType)) {
  std::vector<DType> found;
  for (const DTypeInfo& each : dtypes) {
    if (wanted(each.dtype)) found.push_back(each.dtype);
  }
  return found;
}

TEST(LutReference, BoundsAreThoseOfNumpyTake) {
  EXPECT_TRUE(lut_gives({{"table", five_tens()}, {"indices", integers({4}, {0, 4, -1, -5})}}, {10, 50, 50, 10}));
  const ArrayPtr wild = integers({5}, {-7, -1, 2, 13, std::numeric_limits<std::int64_t>::min()});
  EXPECT_TRUE(lut_gives({{"table", five_tens()}, {"indices", wild}, {"bounds", "clip"}}, {10, 10, 30, 50, 10}));
  EXPECT_TRUE(lut_gives({{"table", five_tens()}, {"indices", wild}, {"bounds", "wrap"}}, {40, 50, 30, 40, 30}));
  const ArrayPtr huge = array_of(DType::uint64, {1}, std::vector{~std::uint64_t{0}});
  EXPECT_TRUE(lut_gives({{"table", five_tens()}, {"indices", huge}, {"bounds", "clip"}}, {50}));
  EXPECT_TRUE(lut_gives({{"table", five_tens()}, {"indices", huge}, {"bounds", "wrap"}}, {10}));
}

TEST(LutReference, RoundsFeedResultsBackModuloK) {
  const auto chain = [](int rounds) {
    return Settings{{"table", integers({3}, {-1, 9, 7})}, {"indices", integers({3}, {0, 1, 2})}, {"rounds", rounds}};
  };
  EXPECT_TRUE(lut_gives(chain(1), {-1, 9, 7}));
  EXPECT_TRUE(lut_gives(chain(2), {7, -1, 9}));
  EXPECT_TRUE(lut_gives(chain(3), {9, 7, -1}));
}

TEST(LutReference, EachColumnOfIndicesHasItsOwnTable) {
  EXPECT_TRUE(lut_gives({{"table", integers({2, 3}, {1, 2, 3, 4, 5, 6})}, {"indices", integers({2, 2}, {0, 0, 2, -2})}},
                        {1, 4, 3, 5}));
}

TEST(LutReference, ComparesBits) {
  const HostChunk batch("lut", {{"table", doubles({2}, {0.0, NAN})}, {"indices", integers({3}, {1, 1, 0})}},
                        Span{1, 2});
  EXPECT_TRUE(batch.judge(std::vector<double>{NAN, 0.0}).passed);
  EXPECT_FALSE(batch.judge(std::vector<double>{-NAN, 0.0}).passed);
  EXPECT_EQ(batch.judge(std::vector<double>{NAN, -0.0}).detail,
            "index 0 at [2] gave 0x8000000000000000, not 0x0000000000000000");
}

TEST(LutKeys, BoolsAndWholeFloatsAreIndices) {
  EXPECT_TRUE(lut_gives({{"table", five_tens()}, {"indices", doubles({2}, {3, -1})}}, {40, 50}));
  EXPECT_TRUE(
      lut_gives({{"table", five_tens()}, {"indices", array_of<std::uint8_t>(DType::boolean, {2}, {1, 0})}}, {20, 10}));
  EXPECT_THAT(refusal("lut", {{"table", five_tens()}, {"indices", doubles({2}, {3, 1.5})}}),
              AllOf(StartsWith("deck.yaml:3: indices:"), HasSubstr("1.5")));
}

TEST(LutKeys, MissingIndicesAreGeneratedToFitTheTable) {
  const HostChunk batch("lut", {{"table", random_array(DType::float32, {3, 300})}}, Span{0, 1000});
  EXPECT_EQ(batch.problem().layout().inputs[0]->dtype(), DType::uint16);
  EXPECT_EQ(batch.problem().layout().output_shape.back(), 3);
  EXPECT_EQ(*std::max_element(batch.input<std::uint16_t>(0), batch.input<std::uint16_t>(0) + 3000), 299);
}

TEST(LutKeys, TheFirstIndexOutOfRangeIsNamed) {
  std::vector<std::int16_t> indices(30'000);
  indices[20'001] = -6;
  indices[29'000] = 5;
  const Settings settings{{"table", five_tens()}, {"indices", array_of(DType::int16, {3, 10'000}, indices)}};
  EXPECT_THAT(refusal("lut", settings, Span{7, 29'990}),
              StartsWith("deck.yaml:3: indices: x.npy has -6 at [2, 1]; a table of 5 entries takes -5 to 4"));
  EXPECT_THAT(refusal("lut", settings, Span{25'000, 5000}), HasSubstr("5 at [2, 9000]"));
  for (const DType dtype : dtypes_where(is_integer)) {
    EXPECT_THAT(refusal("lut", {{"table", five_tens()}, {"indices", random_bytes_as(dtype, {99})}}),
                HasSubstr("takes -5"));
  }
}

TEST(LutKeys, WrongTablesAreRefused) {
  const auto of_table = [](const ArrayPtr& table) { return refusal("lut", {{"table", table}}); };
  EXPECT_THAT(of_table(integers({}, {1})), HasSubstr("[K] or [G, K]"));
  EXPECT_THAT(of_table(integers({2, 1, 2}, {1, 2, 3, 4})), HasSubstr("int64 [2, 1, 2]"));
  EXPECT_THAT(of_table(random_bytes_as(DType::complex128, {2})), HasSubstr("at most 8 bytes"));
  EXPECT_THAT(of_table(random_array(DType::uint8, {std::int64_t{1} << 31})), HasSubstr("limit is 2147483647"));
  EXPECT_THAT(of_table(integers({0}, {})), StartsWith("deck.yaml:2: table: x.npy is int64 [0]: there is nothing"));
  EXPECT_THAT(refusal("lut", {{"table", doubles({1}, {1})}, {"rounds", 2}}), StartsWith("deck.yaml:3: rounds:"));
  EXPECT_THAT(refusal("lut", {{"table", random_array(DType::int8, {3, 4})}, {"indices", integers({1, 2}, {0, 0})}}),
              AllOf(HasSubstr("[1, 2]"), HasSubstr("must be 3"), HasSubstr("[3, 4]")));
}

TEST(LutAdapter, EveryIndexTypeWithEveryValueTypeAndBounds) {
  for (const DType index : dtypes_where(is_integer)) {
    for (const DType value : dtypes_where([](DType each) { return size_of(each) <= 8; })) {
      SCOPED_TRACE(std::string(info(index).name) + " into " + std::string(info(value).name));
      const ArrayPtr table = random_bytes_as(value, {13}, 2);
      const ArrayPtr within = random_array(index, {147}, info(index).kind == 'i' ? -13 : 0, 13);
      EXPECT_TRUE(all_variants_verify("lut", {{"table", table}, {"indices", within}}));
      for (const std::string bounds : {"clip", "wrap"}) {
        for (const ArrayPtr& indices : {within, random_bytes_as(index, {147})}) {
          EXPECT_TRUE(all_variants_verify("lut", {{"table", table}, {"indices", indices}, {"bounds", bounds}},
                                          {{"width", "16"}}))
              << bounds;
        }
      }
    }
  }
}

TEST(LutAdapter, TablesAtThePlacementsLimits) {
  for (const std::int64_t entries : {1, 2, 8, 9, 16, 17, 32, 33, 64, 65, 128, 255, 256, 257, 1024, 4096, 65536}) {
    for (const DType value : {DType::uint8, DType::int16, DType::float32, DType::uint64}) {
      for (const DType index : {DType::int8, DType::uint8, DType::uint16, DType::int32}) {
        const Settings settings{{"table", random_bytes_as(value, {entries})},
                                {"indices", random_bytes_as(index, {1031}, 2)},
                                {"bounds", "wrap"}};
        EXPECT_TRUE(all_variants_verify("lut", settings, {{"width", "16"}}))
            << entries << " " << info(value).name << " by " << info(index).name;
      }
      EXPECT_TRUE(all_variants_verify("lut", {{"table", random_bytes_as(value, {entries})}}, {}, Span{5, 1031}))
          << entries << " " << info(value).name;
    }
  }
}

TEST(LutAdapter, ALargeTableWithMoreIndicesThanTheDeviceHasThreads) {
  const Settings settings{{"table", random_bytes_as(DType::uint32, {65536})},
                          {"indices", random_bytes_as(DType::uint16, {3'000'001}, 2)}};
  EXPECT_TRUE(all_variants_verify("lut", settings, {{"placement", "global"}}));
}

TEST(LutAdapter, RoundsWithAnyK) {
  for (const std::int64_t entries : {1, 7, 8, 16, 100, 256, 1000}) {
    for (const DType value : dtypes_where(is_integer)) {
      const Settings settings{{"table", random_bytes_as(value, {entries})}, {"rounds", entries == 7 ? 2 : 16}};
      EXPECT_TRUE(all_variants_verify("lut", settings, {{"width", "16"}}, Span{0, 203}))
          << entries << " " << info(value).name;
    }
  }
  EXPECT_TRUE(
      all_variants_verify("lut", {{"table", random_bytes_as(DType::int32, {5, 7})}, {"rounds", 1024}}, {}, Span{0, 9}));
}

TEST(LutAdapter, ATableForEachItem) {
  for (const Shape& shape :
       std::vector<Shape>{{1, 8}, {3, 256}, {4, 5}, {33, 8}, {64, 16}, {1027, 8}, {4096, 8}, {130, 17}}) {
    for (const DType value : {DType::uint8, DType::uint32, DType::float64}) {
      for (const DType index : {DType::uint8, DType::int32}) {
        const std::int64_t rows = shape[0] < 100 ? 67 : 5;
        const Settings settings{{"table", random_bytes_as(value, shape)},
                                {"indices", random_array(index, {rows, shape[0]})}};
        EXPECT_TRUE(all_variants_verify("lut", settings, {}, Span{2, rows - 2}))
            << shape[0] << " x " << shape[1] << " " << info(value).name << " by " << info(index).name;
      }
    }
  }
}

TEST(LutAdapter, RaggedTails) {
  for (const std::int64_t count : {0, 1, 2, 15, 16, 17, 31, 33, 63, 65, 511, 513, 4097, 70'001}) {
    for (const std::int64_t entries : {16, 256}) {
      const Settings settings{{"table", random_bytes_as(entries == 16 ? DType::uint32 : DType::uint8, {entries})},
                              {"indices", random_array(DType::uint8, {count})}};
      EXPECT_TRUE(all_variants_verify("lut", settings)) << count << " into " << entries;
    }
  }
}

TEST(LutAdapter, EmptyTablesAndASingleIndex) {
  EXPECT_TRUE(all_variants_verify("lut", {{"table", integers({0}, {})}, {"indices", integers({0}, {})}}));
  EXPECT_TRUE(all_variants_verify("lut", {{"table", integers({0, 8}, {})}, {"indices", integers({4, 0}, {})}}));
  EXPECT_TRUE(all_variants_verify("lut", {{"table", five_tens()}, {"indices", integers({}, {-2})}}));
}

}  // namespace
}  // namespace perch::test
