#include <cmath>

#include "workloads/harness.hpp"

namespace perch::test {
namespace {

using Doubles = std::vector<double>;

TEST(AccumulateReference, AddsARowAScalarOrAnArrayOnce) {
  const auto with_addend = [](const ArrayPtr& addend, std::optional<Span> units = {}) {
    return HostChunk("accumulate", {{"array", integers({2, 2}, {1, 2, 3, 4})}, {"addend", addend}}, units);
  };
  EXPECT_TRUE(with_addend(integers({2}, {10, 20})).judge(Doubles{11, 22, 13, 24}).passed);
  EXPECT_TRUE(with_addend(doubles({}, {0.5})).judge(Doubles{1.5, 2.5, 3.5, 4.5}).passed);
  EXPECT_TRUE(with_addend(integers({2, 2}, {10, 20, 30, 40}), Span{1, 3}).judge(Doubles{22, 33, 44}).passed);
  EXPECT_EQ(with_addend(integers({2}, {10, 20}), Span{1, 1}).judge(Doubles{13, 44}).detail,
            "4 + 20 at [1, 1] gave 44, not 24");
}

TEST(AccumulateReference, IsExactAndAllowsNanOnlyWhereTheSumIsNan) {
  const HostChunk batch("accumulate", {{"array", doubles({3}, {NAN, 1, -0.0})}, {"addend", doubles({1}, {-0.0})}});
  EXPECT_TRUE(batch.judge(Doubles{NAN, 1, -0.0}).passed);
  EXPECT_FALSE(batch.judge(Doubles{0, 1, -0.0}).passed);
  EXPECT_FALSE(batch.judge(Doubles{NAN, NAN, -0.0}).passed);
  EXPECT_FALSE(batch.judge(Doubles{NAN, std::nextafter(1.0, 2.0), -0.0}).passed);
  EXPECT_FALSE(batch.judge(Doubles{NAN, 1, 0.0}).passed);
}

TEST(AccumulateKeys, AMissingArrayFitsTheAddend) {
  const HostChunk batch("accumulate", {{"addend", doubles({3}, {1, 2, 3})}}, Span{});
  EXPECT_EQ(batch.problem().layout().output_shape.back(), 3);
  EXPECT_EQ(batch.problem().layout().output_dtype, DType::float32);
}

TEST(AccumulateKeys, WrongTypesAndShapesAreRefused) {
  EXPECT_THAT(refusal("accumulate", {{"array", random_array(DType::uint8, {4})}}),
              HasSubstr("must be float32 or float64"));
  EXPECT_EQ(
      refusal("accumulate", {{"array", random_array(DType::float32, {5, 4})}, {"addend", doubles({2}, {1, 2})}}),
      "deck.yaml:3: addend: x.npy is float64 [2], but must be a number, a row [4] or of the array's shape [5, 4]");
  EXPECT_THAT(refusal("accumulate", {{"addend", random_bytes_as(DType::complex64, {4})}}), HasSubstr("must be real"));
}

TEST(AccumulateKeys, AnIntegerThatWouldBeRoundedIsNamed) {
  constexpr std::int64_t last_odd = (std::int64_t{1} << 53) - 1;
  EXPECT_EQ(refusal("accumulate", {{"array", integers({2}, {1, last_odd + 2})}}),
            "deck.yaml:2: array: x.npy: element 1 is 9007199254740993, which float64 would round; to allow that, add "
            "`dtype: float64`");
  EXPECT_THAT(refusal("accumulate", {{"array", integers({1}, {INT64_MAX})}}), HasSubstr("9223372036854775807"));
  EXPECT_THAT(
      refusal("accumulate", {{"array", random_array(DType::float32, {3})}, {"addend", integers({}, {-16777217})}}),
      AllOf(HasSubstr("addend: "), HasSubstr("-16777217, which float32 would round")));

  const HostChunk exact("accumulate", {{"array", integers({2}, {last_odd, INT64_MIN})}, {"addend", integers({}, {0})}});
  EXPECT_TRUE(exact.judge(Doubles{0x1p53 - 1, -0x1p63}).passed);
}

TEST(AccumulateAdapter, AnyRowLengthAndNumberOfRows) {
  for (const DType dtype : {DType::float32, DType::float64}) {
    for (const std::int64_t columns : {0, 1, 2, 3, 4, 7, 16, 17, 1001}) {
      for (const std::int64_t rows : {0, 1, 5, 67}) {
        EXPECT_TRUE(all_variants_verify("accumulate", {{"array", random_array(dtype, {rows, columns})}}))
            << rows << " x " << columns << " " << info(dtype).name;
      }
    }
  }
}

TEST(AccumulateAdapter, FullAndScalarAddendsOfAnyBitsFromAnyStart) {
  for (const DType dtype : {DType::float32, DType::float64}) {
    for (const std::int64_t count : {1, 3, 17, 4099}) {
      for (const ArrayPtr& addend : {random_bytes_as(dtype, {count + 1}, 2), doubles({}, {0.1})}) {
        const Settings settings{{"array", random_bytes_as(dtype, {count + 1})}, {"addend", addend}};
        EXPECT_TRUE(all_variants_verify("accumulate", settings, {}, Span{1, count}))
            << count << " " << info(dtype).name;
      }
    }
  }
}

}  // namespace
}  // namespace perch::test
