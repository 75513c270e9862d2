#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "workloads/harness.hpp"

namespace perch::test {
namespace {

/// Adds `grid`: an array of knots for each axis, or its first and last.
Settings with_grid(Settings settings, const std::vector<Value>& axes) {
  settings.emplace_back("grid", static_cast<std::int64_t>(axes.size()));
  for (std::size_t i = 0; i < axes.size(); ++i) settings.emplace_back(fmt::format("grid[{}]", i), axes[i]);
  return settings;
}

const NumberLists unit_axis{{0, 1}};

Settings curve(const std::vector<double>& knots, const std::vector<double>& values, const std::vector<double>& points,
               Settings more = {}) {
  const auto list = [](const std::vector<double>& numbers) {
    return doubles({static_cast<std::int64_t>(numbers.size())}, numbers);
  };
  more.insert(more.end(), {{"values", list(values)}, {"points", list(points)}});
  return with_grid(more, {list(knots)});
}

/// The reference must accept these results, and the kernels must satisfy the reference.
void expect_results(const Settings& settings, const std::vector<double>& results) {
  const HostChunk chunk("interpolate", settings);
  const Mismatch found = chunk.judge(results);
  EXPECT_TRUE(found.passed) << found.detail;
  for (std::size_t i = 0; i < results.size(); ++i) {
    std::vector<double> wrong = results;
    wrong[i] = std::isfinite(wrong[i]) ? wrong[i] + 1e-11 * (1 + std::abs(wrong[i])) : 1;
    EXPECT_FALSE(chunk.judge(wrong).passed) << i;
  }
  EXPECT_TRUE(all_variants_verify("interpolate", settings));
}

TEST(Interpolate, KnowsJumpsEndsAndNaN) {
  const std::vector<double> points{0, 0.5, 1, 2, 3, NAN};
  expect_results(curve({0, 1, 1, 3}, {2, 4, 10, 20}, points), {2, 3, 10, 15, 20, NAN});
  expect_results(curve({3, 1, 1, 0}, {20, 10, 4, 2}, points), {2, 3, 10, 15, 20, NAN});
  expect_results(curve({0, 1}, {2, 4}, {-1, 3, INFINITY}, {{"outside", "clamp"}}), {2, 4, 4});
  expect_results(curve({0, 1}, {2, 4}, {-1, 3}, {{"outside", "extrapolate"}}), {0, 8});
  expect_results(curve({7}, {2}, {-1, 7}, {{"outside", "extrapolate"}}), {2, 2});
  expect_results(curve({0, 1, 2}, {-INFINITY, 4, 5}, {0.5, 1}), {-INFINITY, 4});
}

TEST(Interpolate, GivesAPowerLawExactlyInLogarithms) {
  const Settings logs{{"log_axes", integers({1}, {0})}, {"log_values", "true"}, {"outside", "extrapolate"}};
  expect_results(curve({1, 10, 1000}, {1, 100, 1e6}, {0.5, 3, 10, 50}, logs), {0.25, 9, 100, 2500});
  expect_results(curve({1000, 10, 1}, {1e6, 100, 1}, {3, 2000}, logs), {9, 4e6});
  expect_results(curve({1, 10, 10, 100}, {0, 2, 3, 3}, {5, 10}, logs), {0, 3});
  Settings even = with_grid(logs, {NumberLists{{1, 100}}});
  even.insert(even.end(),
              {{"grid[0].spacing", "log"}, {"values", doubles({3}, {1, 7, 49})}, {"points", doubles({1}, {10})}});
  expect_results(even, {7});
}

TEST(Interpolate, TellsAPointNearAKnotFromTheKnot) {
  expect_results(curve({1, 1e-30}, {0, -30}, {1e-20, 1e-29}, {{"log_axes", integers({1}, {0})}}), {-20, -29});
  expect_results(curve({-1, 0}, {0, 1}, {-1e-30, 0}, {{"log_values", "true"}}), {0, 1});
  expect_results(curve({-1, 0}, {NAN, 1}, {-1e-30, 0}), {NAN, 1});
}

TEST(Interpolate, VerifiesOnEvenKnotsThatFloatCanHardlyTellApart) {
  EXPECT_TRUE(all_variants_verify(
      "interpolate", with_grid({{"values", random_array(DType::float32, {7301})}}, {NumberLists{{2000, 2020.3}}}),
      {{"team", TeamShape()}}, Span{0, 500}));
}

TEST(Interpolate, PutsTheQuantitiesLast) {
  const Settings settings = with_grid({{"values", doubles({2, 2, 3}, {0, 0, 1, 1, 0, 1, 0, 1, 1, 1, 1, 1})},
                                       {"points", doubles({1, 2, 2}, {0.25, 4, 1, 2})}},
                                      {unit_axis, doubles({2}, {2, 6})});
  EXPECT_EQ(HostChunk("interpolate", settings).problem().layout().output_shape, (Shape{1, 2, 3}));
  expect_results(settings, {0.5, 0.25, 1, 0, 1, 1});
}

TEST(Interpolate, VerifiesInEveryShapeAndPrecision) {
  for (const DType dtype : {DType::float32, DType::float64}) {
    for (int axes = 1; axes <= 4; ++axes) {
      for (const int quantities : {1, 2, 5, 12}) {
        Shape shape(axes, 4);
        shape.push_back(quantities);
        std::vector<Value> grid(axes, NumberLists{{2, 0.1}});
        grid.back() = doubles({4}, {0.1, 0.11, 1.5, 2});
        Settings settings = with_grid({{"values", random_array(dtype, shape, 0.1, 9)},
                                       {"points", random_array(dtype, {37, axes}, 0.05, 2.5)},
                                       {"outside", quantities == 2 ? "clamp" : "extrapolate"}},
                                      grid);
        if (axes + quantities == 4 || axes + quantities == 7)
          settings.emplace_back("log_axes", integers({1}, {axes - 1}));
        EXPECT_TRUE(all_variants_verify("interpolate", settings, {{"team", TeamShape()}}, Span{3, 33}))
            << axes << " " << quantities;
      }
    }
  }
}

TEST(Interpolate, ComputesInFloatOnlyIfValuesAndPointsAre) {
  const auto dtype = [](DType values, DType points) {
    const Settings settings{
        {"values", random_array(values, {3})}, {"points", random_array(points, {3})}, {"outside", "clamp"}};
    return HostChunk("interpolate", settings).problem().layout().output_dtype;
  };
  EXPECT_EQ(dtype(DType::float32, DType::float32), DType::float32);
  EXPECT_EQ(dtype(DType::float32, DType::float64), DType::float64);
  EXPECT_EQ(dtype(DType::uint8, DType::float32), DType::float64);
}

TEST(Interpolate, SpreadsGeneratedPointsOverTheGrid) {
  const HostChunk chunk("interpolate", with_grid({{"values", doubles({2}, {1, 2})}}, {NumberLists{{10, 2}}}),
                        Span{0, 1000});
  const double* points = chunk.input<double>(0);
  EXPECT_NEAR(static_cast<double>(std::count_if(points, points + 1000, [](double x) { return x < 4; })), 250, 50);
}

TEST(Interpolate, NamesThePointThatIsOutside) {
  const Settings settings =
      with_grid({{"values", doubles({2, 2}, {1, 2, 3, 4})}, {"points", doubles({3, 2}, {0, 0, 1, 1.5, -1, 0})}},
                {unit_axis, unit_axis});
  EXPECT_THAT(refusal("interpolate", settings), HasSubstr("points: x.npy has 1.5 at [1, 1]; axis 1 runs from 0 to 1"));
  EXPECT_THAT(refusal("interpolate", settings, Span{2, 1}), HasSubstr("has -1 at [2, 0]"));
  EXPECT_THAT(refusal("interpolate",
                      curve({1, 2}, {1, 2}, {0}, {{"outside", "extrapolate"}, {"log_axes", integers({1}, {0})}})),
              HasSubstr("axis 0 can be extrapolated only from"));
  EXPECT_THAT(refusal("interpolate", curve({0, 1e-100}, {5, 5}, {1e300}, {{"outside", "extrapolate"}})),
              HasSubstr("only from -4.49e+207 to 4.49e+207"));
}

TEST(Interpolate, RefusesAResultThatOverflows) {
  const HostChunk chunk("interpolate",
                        curve({0, 1}, {1, 10}, {400}, {{"outside", "extrapolate"}, {"log_values", "true"}}));
  EXPECT_THROW(chunk.judge<double>({INFINITY}), InputError);
}

TEST(Interpolate, NamesWhatIsWrongWithAGrid) {
  const auto why = [](const Settings& settings) { return refusal("interpolate", settings); };
  const Settings::value_type log_axis{"log_axes", integers({1}, {0})};
  const Settings::value_type pair{"values", doubles({2}, {1, 2})};
  EXPECT_THAT(why(curve({0, 2, 1}, {1, 2, 3}, {1})),
              HasSubstr("grid[0]: knot 2 is 1, but the knots before it ascend to 2"));
  EXPECT_THAT(why(curve({0, NAN}, {1, 2}, {1})), HasSubstr("knot 1 is nan"));
  EXPECT_THAT(why(curve({0, 1}, {1, 2, 3}, {1})),
              HasSubstr("is float64 [2], but x.npy is float64 [3], with 3 along axis 0"));
  EXPECT_THAT(why(curve({0, 1}, {1, 2}, {1}, {log_axis})), HasSubstr("must be positive"));
  EXPECT_THAT(why(curve({1, 2}, {1, 2}, {1}, {{"log_axes", integers({1}, {1})}})), HasSubstr("names axis 1"));
  EXPECT_THAT(why(curve({1, 2}, {1, -2}, {1}, {{"log_values", "true"}})), HasSubstr("has -2 at [1]"));
  EXPECT_THAT(why(curve({1, 2}, {1, 2}, {1}, {{"method", "tetrahedral"}})), HasSubstr("only a colour cube"));
  EXPECT_THAT(why(with_grid({pair, log_axis}, {NumberLists{{1, 10}}})),
              HasSubstr("add `spacing: log` or `spacing: linear`"));
  EXPECT_THAT(why(with_grid({pair}, {NumberLists{{1, 1}}})), HasSubstr("must differ"));
  EXPECT_THAT(why(with_grid({pair}, {unit_axis, unit_axis})), HasSubstr("a grid of 2 axes needs an extent for each"));
  EXPECT_THAT(why({pair}), HasSubstr("grid: this key is missing"));
  EXPECT_THAT(why({{"values", random_array(DType::float32, {2, 2})}, {"points", doubles({3}, {0, 0, 0})}}),
              HasSubstr("its last extent must be 2"));
  EXPECT_THAT(why({{"values", random_array(DType::float32, {1 << 16, 1 << 16})}}), HasSubstr("from 1 to 2^30 values"));
  EXPECT_THAT(why(with_grid({{"values", random_array(DType::float32, {2})}}, {doubles({2}, {1e9, 1e9 + 1})})),
              HasSubstr("which float cannot tell from the knot before it"));
}

}  // namespace
}  // namespace perch::test
