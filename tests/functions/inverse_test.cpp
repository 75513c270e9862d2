#include "functions/grid.hpp"

namespace perch::test {
namespace {

/// The point holds the wanted value in the place of the coordinate along the axis.
template <class T, int Rank, int Along>
struct Invert {
  Interpolant<T, Rank> function;

  template <std::size_t... A>
  KOKKOS_FUNCTION T at(const Pack<T, Rank>& x, std::index_sequence<A...> /*others*/) const {
    return function.template invert<Along>(x[Along], x[A + (int{A} >= Along)]...);
  }
  KOKKOS_FUNCTION T operator()(const Pack<T, Rank>& x) const { return at(x, std::make_index_sequence<Rank - 1>()); }
};

/// Values that rise or fall along one axis by steps of many sizes, some of them 0.
template <class T, int Rank, int Along>
TestGrid<T, Rank, 1> monotone_grid(Random& random, int knots) {
  auto grid = any_grid<T, Rank, 1>(random);
  grid.axes[Along] = any_axis<T>(random, random.below(2) == 0 ? Knots::even : Knots::uneven, knots);
  int stride = 1;
  for (int a = Along + 1; a < Rank; ++a) stride *= grid.axes[a].size();
  const int direction = random.below(2) == 0 ? 1 : -1;
  grid.values.assign(grid.nodes(), 0);
  for (int node = 0; node < grid.nodes(); ++node) {
    const int knot = node / stride % knots;
    const bool is_flat = knot > 1 && knot + 1 < knots && random.below(4) == 0;
    grid.values[node] = static_cast<T>(knot == 0 ? random.unit()
                                                 : grid.values[node - stride] +
                                                       (is_flat ? 0 : direction * std::pow(10, 1 - 2 * random.unit())));
  }
  return grid;
}

template <class T, int Rank, int Along>
void expect_inverse(int seed) {
  Random random(seed);
  for (const int knots : {2, 3, 7, 30, 31, 256, 257, 600}) {
    SCOPED_TRACE(testing::Message() << knots << " knots on axis " << Along << " of " << Rank);
    const auto grid = monotone_grid<T, Rank, Along>(random, knots);
    const TestAxis<T>& axis = grid.axes[Along];
    std::vector<Pack<T, Rank>> wanted;
    for (auto point : grid.points(random, 100)) {
      bool is_monotone = true;  // It need not be where another coordinate is extrapolated.
      for (int a = 0; a < Rank; ++a) {
        const long double weight = grid.axes[a].between(point[a]).weight;
        is_monotone = is_monotone && (a == Along || !(weight < 0 || weight > 1));
      }
      point[Along] = static_cast<T>(grid.reference(point, 0).value);
      if (is_monotone) wanted.push_back(point);
    }
    check_everywhere(Invert<T, Rank, Along>{grid.function()}, wanted, [&](auto point, T found) {
      const T value = std::exchange(point[Along], found);
      // The value must lie between those a few roundings to either side of the result.
      const T step =
          8 * epsilon<T> * std::max({std::abs(found), std::abs(axis.knots.front()), std::abs(axis.knots.back())});
      point[Along] = found - step;
      const Reference before = grid.reference(point, 0);
      point[Along] = found + step;
      const Reference after = grid.reference(point, 0);
      const long double allowed =
          std::abs(after.value - before.value) + before.allowed + 8 * epsilon<T> * std::abs(value);
      EXPECT_TRUE(is_close(value, (before.value + after.value) / 2, allowed)) << found;
    });
  }
}

TEST(Inverse, GivesACoordinateThatHasTheValue) {
  expect_inverse<float, 1, 0>(1);
  expect_inverse<double, 2, 0>(2);
  expect_inverse<double, 3, 2>(3);
  expect_inverse<float, 3, 1>(4);
}

Interpolant<double, 1> curve_of(const std::vector<double>& values, Outside above = Outside::clamp) {
  const auto count = static_cast<int>(values.size());
  return {"curve", {Axis<double>::even(0, count - 1, count, Outside::clamp, above)}, values};
}

void expect_coordinate(const Interpolant<double, 1>& curve, double value, double wanted) {
  check_everywhere(Invert<double, 1, 0>{curve}, std::vector<Pack<double, 1>>{{{value}}},
                   [&](const auto& /*point*/, double found) { EXPECT_TRUE(is_close(found, wanted, 1e-14)) << value; });
}

TEST(Inverse, FollowsTheRuleOfEachEndAndTakesTheLaterKnotOfAFlat) {
  const auto curve = curve_of({1, 2, 2, 2, 4, 8}, Outside::extrapolate);
  for (const auto& [value, wanted] : {std::pair{-infinity<double>, 0.0}, {0, 0}, {2, 3}, {8, 5}, {10, 5.5}})
    expect_coordinate(curve, value, wanted);
  expect_coordinate(curve, no_number<double>, no_number<double>);
  EXPECT_TRUE(curve.locate_inverse<0>(0.5).outside);
  EXPECT_FALSE(curve.locate_inverse<0>(8).outside);
  expect_coordinate(curve_of({1, 2, 2}, Outside::extrapolate), 3, 2);
}

TEST(Inverse, AllowsInfiniteValues) {
  const auto curve = curve_of({-infinity<double>, 1, 2, 3, 4, infinity<double>});
  for (const auto& [value, wanted] : {std::pair{-5.0, 1.0}, {2.5, 2.5}, {7, 4}, {-infinity<double>, 0}})
    expect_coordinate(curve, value, wanted);
}

TEST(Inverse, DropsAGuideThatExtrapolationMisleads) {
  // At x = 2, the values are 100 + y, which no bracket of the cell from 0 to 1 encloses.
  const std::vector<double> values = tabulate<double>(2 * 60, [](std::int64_t i) { return i / 60 * 50 + i % 60; });
  const Interpolant<double, 2> f(
      "f", {Axis<double>::even(0, 1, 2, Outside::extrapolate), Axis<double>::even(0, 59, 60, Outside::clamp)}, values);
  check_everywhere(Invert<double, 2, 1>{f}, std::vector<Pack<double, 2>>{{{2, 103.5}}},
                   [](const auto& /*point*/, double found) { EXPECT_NEAR(found, 3.5, 1e-13); });
  EXPECT_EQ(f.invert<1>(53.5, Knot{1}), 3.5);
  const auto unit = Axis<double>::even(0, 1, 2, Outside::extrapolate);
  EXPECT_THAT((Interpolant<double, 2>("reversed", {unit, unit}, {0, 2, 0, 1}).invert<1>(-0.5, 3)), testing::IsNan());
}

TEST(Inverse, NamesWhereValuesAreNotMonotone) {
  const auto axis = [](int count) { return Axis<double>::even(0, 1, count, Outside::clamp); };
  const Interpolant<double, 2> f("energy", {axis(2), axis(3)}, {1, 2, 3, 4, 6, 5});
  const std::string complaint =
      "perch: interpolant \"energy\" has no inverse along axis 1: its values are not monotone: they rise after node "
      "(0, 0), "
      "but go from 6 at (1, 1) to 5 at (1, 2)";
  EXPECT_EQ(message_of<Error>([&] { f.invert<1>(2, 0); }), complaint);
  EXPECT_EQ(message_of<Error>([&] { f.require_invertible<1>(); }), complaint);
  EXPECT_EQ(f.invert<0>(2.5, 0), 0.5);
  EXPECT_THAT(message_of<Error>([] {
                curve_of({1, no_number<double>}).require_invertible<0>();
              }),
              HasSubstr("node (1) is NaN"));
  EXPECT_THAT(message_of<Error>([] { curve_of({1}).require_invertible<0>(); }), HasSubstr("only one knot"));
}

TEST(Inverse, StopsAKernelWithThatMessage) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto launch = [] {
    using Kernel = CallAtEach<Invert<double, 1, 0>, Pack<double, 1>, double>;
    Kokkos::parallel_for("invert", 1,
                         Kernel{{curve_of({1, 3, 2})}, to_device<Pack<double, 1>>({{{2}}}), to_device<double>({0})});
    Kokkos::fence();
  };
  // An exception may also leave a launch, if one thread runs it.
  EXPECT_DEATH([&]() noexcept { launch(); }(), "go from 3 at .1. to 2 at .2.");
}

TEST(Inverse, FollowsAnUpdate) {
  auto curve = curve_of({0, 1, 0, 1, 0, 1});
  const Interpolant<double, 1> copy = curve;
  curve.update({10, 8, 6, 4, 2, 0});
  expect_coordinate(copy, 3, 3.5);
  auto guided = curve_of({0, 0, 0, 0, 0, 0});
  guided.update({0, 1, 2, 3, 4, 1000});
  expect_coordinate(guided, 502, 4.5);
  guided.update({0, 1, 0, 1, 0, 1});
  EXPECT_THROW(guided.require_invertible<0>(), Error);
}

}  // namespace
}  // namespace perch::test
