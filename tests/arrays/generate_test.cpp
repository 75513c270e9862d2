#include "arrays/generate.hpp"

#include <algorithm>
#include <numeric>
#include <set>

#include "arrays/values.hpp"

namespace perch::app {
namespace {

GeneratorSpec spec_of(Pattern pattern, DType dtype, std::int64_t count, std::optional<double> low = {},
                      std::optional<double> high = {}) {
  return {pattern, dtype, {count}, 1, low, high};
}

/// Calls `check` with what the 32 lanes of a warp read at once, for every step and every number of elements a lane.
template <class Check>
void for_each_warp_read(const GeneratorSpec& spec, const Check& check) {
  const std::vector<double> values = doubles_of(generate(spec));
  for (const std::size_t per_lane : {1, 2, 4, 8, 16}) {
    for (std::size_t first = 0; first < values.size(); first += 32 * per_lane) {
      for (std::size_t step = 0; step < per_lane; ++step) {
        std::set<std::int64_t> read;
        for (std::size_t lane = 0; lane < 32; ++lane) read.insert(values[first + lane * per_lane + step]);
        check(read);
      }
    }
  }
}

TEST(Generate, ValuesArePinned) {
  EXPECT_EQ(random_bits(0, 0), 0xe220a8397b1dcdaf);  // The first number of SplitMix64 from a state of zero.
  GeneratorSpec spec = spec_of(Pattern::random, DType::uint16, 4);
  spec.seed = 0;
  EXPECT_THAT(doubles_of(generate(spec)), ElementsAre(0xcdaf, 0x7b1d, 0xa839, 0xe220));
  spec.dtype = DType::float32;
  EXPECT_EQ(doubles_of(generate(spec)).front(), 0x7b1dcd * 0x1p-23 - 1);
  spec.seed = 1;
  EXPECT_NE(doubles_of(generate(spec)).front(), 0x7b1dcd * 0x1p-23 - 1);
}

TEST(Generate, FillsTheRangeEvenlyAndStaysInIt) {
  struct Range {
    GeneratorSpec spec;
    double low, high;
  };
  const auto random = [](DType dtype, std::optional<double> low = {}, std::optional<double> high = {}) {
    return spec_of(Pattern::random, dtype, 20000, low, high);
  };
  for (const Range& range : {Range{random(DType::int8), -128, 128},
                             {random(DType::uint64), 0, 0x1p64},
                             {random(DType::int16, -50, 50), -50, 50},
                             {random(DType::int32, {}, 1e9), 0, 1e9},
                             {random(DType::float16), -1, 1},
                             {random(DType::float32, 100, 100.01), 100, 100.01},
                             {random(DType::float64), -1, 1}}) {
    std::array<int, 4> quarters{};
    for (const double value : doubles_of(generate(range.spec))) {
      ASSERT_TRUE(value >= range.low && value < range.high) << value;
      ++quarters.at(static_cast<std::size_t>(4 * (value - range.low) / (range.high - range.low)));
    }
    for (const int count : quarters) EXPECT_NEAR(count, 5000, 250) << info(range.spec.dtype).name;
  }
}

TEST(Generate, BecomesIndicesOnlyWithoutARangeOfItsOwn) {
  const auto bounds = [](const ArrayPtr& array) {
    const std::vector<double> values = doubles_of(array);
    return std::vector{*std::min_element(values.begin(), values.end()),
                       *std::max_element(values.begin(), values.end())};
  };
  const ArrayPtr bytes = generate(spec_of(Pattern::random, DType::int8, 5000));
  EXPECT_THAT(bounds(bytes->as_indices_below(10)), ElementsAre(0, 9));
  EXPECT_THAT(bounds(reshape(bytes, {50, 100})->as_indices_below(1000)), ElementsAre(0, 127));
  EXPECT_EQ(generate(spec_of(Pattern::random, DType::int8, 5, 0, 3))->as_indices_below(10), nullptr);
}

TEST(Generate, AWarpReadsAsManyDifferentIndicesAsAsked) {
  for_each_warp_read(spec_of(Pattern::uniform, DType::uint16, 2048),
                     [](const auto& read) { ASSERT_EQ(read.size(), 1U); });
  for (const int range : {8, 32, 1000}) {
    for (const int distinct : {1, 3, 16, 32}) {
      GeneratorSpec spec = spec_of(Pattern::distinct, DType::int32, 1024, 0, range);
      spec.distinct = distinct;
      for_each_warp_read(spec, [&](const auto& read) {
        ASSERT_EQ(static_cast<int>(read.size()), std::min(distinct, range));
        ASSERT_LT(*read.rbegin(), range);
      });
    }
  }
}

TEST(Generate, StridedIndicesShareABank) {
  for_each_warp_read(spec_of(Pattern::strided, DType::uint16, 2048, 0, 4096), [](const auto& read) {
    ASSERT_EQ(read.size(), 32U);
    for (const std::int64_t index : read) ASSERT_EQ(index % 32, *read.begin() % 32);
  });
}

TEST(Generate, ZipfFollowsItsLaw) {
  for (const double exponent : {0.5, 1.0, 2.0}) {
    GeneratorSpec spec = spec_of(Pattern::zipf, DType::int32, 40000, 0, 50000);
    spec.exponent = exponent;
    const std::vector<double> values = doubles_of(generate(spec));
    std::vector<double> sums{0};
    for (int k = 1; k <= 50000; ++k) sums.push_back(sums.back() + std::pow(k, -exponent));
    for (const int below : {1, 10, 1000, 20000, 50000}) {
      const auto count = std::count_if(values.begin(), values.end(), [&](double value) { return value < below; });
      EXPECT_NEAR(static_cast<double>(count) / 40000, sums[below] / sums.back(), 0.01) << exponent << " " << below;
    }
  }
}

TEST(Generate, RefusesSpecsThatMakeNoSense) {
  const auto refusal = [](const GeneratorSpec& spec) { return refusal_of([&] { generate(spec); }); };
  EXPECT_THAT(refusal(spec_of(Pattern::zipf, DType::float32, 1)), HasSubstr("needs an integer dtype"));
  EXPECT_THAT(refusal(spec_of(Pattern::random, DType::uint8, 1, 0, 257)), HasSubstr("from 0 to 256 for uint8"));
  EXPECT_THAT(refusal(spec_of(Pattern::random, DType::uint8, 1, 0.5, 7)), HasSubstr("low is 0.5"));
  EXPECT_THAT(refusal(spec_of(Pattern::random, DType::int8, 1, 3, 3)), HasSubstr("must be below high"));
  EXPECT_THAT(refusal(spec_of(Pattern::random, DType::float32, 1, 2, 1)), HasSubstr("must be below high"));
  EXPECT_THAT(refusal(spec_of(Pattern::random, DType::float16, 1, 0, 1e6)), HasSubstr("within float16"));
  EXPECT_THAT(refusal({Pattern::distinct, DType::int8, {1}, 1, {}, {}, 33}), HasSubstr("from 1 to 32"));
}

}  // namespace
}  // namespace perch::app
