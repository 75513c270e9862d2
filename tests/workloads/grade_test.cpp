#include "workloads/harness.hpp"

namespace perch::test {
namespace {

/// A case whose `values` were read from a .cube file.
Case grading(const Shape& table, const ArrayPtr& pixels, const char* method) {
  Case deck_case =
      make_case("interpolate",
                {{"values", random_array(DType::float64, table, -0.1, 1.1)}, {"points", pixels}, {"method", method}});
  FileTraits& file = deck_case.settings["values"].traits;
  file.domains = {{0, 1}, {0.1, 0.9}, {-1, 2}};
  file.cube_size = table.size() == 4 ? static_cast<int>(table[0]) : 0;
  return deck_case;
}

TEST(Grade, VerifiesForEveryMethodDepthAndNumberOfChannels) {
  for (const DType dtype : {DType::uint8, DType::uint16, DType::float32}) {
    for (const int channels : {3, 4}) {
      const ArrayPtr pixels = random_array(dtype, {203, channels});
      for (const Case& each : {grading({5, 5, 5, 3}, pixels, "tetrahedral"), grading({2, 2, 2, 3}, pixels, "linear"),
                               grading({300, 3}, pixels, "linear")})
        EXPECT_TRUE(variants_verify(with_all_variants(each, {{"layout", ValueLayout::automatic}}), Span{1, 201}))
            << info(dtype).name << channels;
    }
  }
}

TEST(Grade, VerifiesWithABakedTable) {
  for (const int channels : {3, 4}) {
    const Case deck_case = grading({3, 3, 3, 3}, random_array(DType::uint8, {203, channels}), "tetrahedral");
    EXPECT_TRUE(variants_verify(with_all_variants(deck_case, {{"layout", "baked"}})));
  }
}

}  // namespace
}  // namespace perch::test
