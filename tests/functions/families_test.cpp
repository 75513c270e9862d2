#include "functions/grid.hpp"

namespace perch::test {
namespace {

template <class T>
struct OnCurve {
  int curve;
  T x;
};

template <class T, int Count>
struct ReadCurve {
  CurveFamily<T, Count> family;
  KOKKOS_FUNCTION Pack<T, Count + 1> operator()(const OnCurve<T>& at) const {
    Pack<T, Count + 1> found{};
    if constexpr (Count == 1) {
      found[0] = family(at.curve, at.x);
    } else {
      for (int q = 0; q < Count; ++q) found[q] = family(at.curve, at.x)[q];
    }
    found[Count] = family.template select<Count - 1>(at.curve, at.x);
    return found;
  }
};

template <class T, int Count>
void expect_curves(int seed) {
  Random random(seed);
  for (int round = 0; round < 8; ++round) {
    std::vector<TestGrid<T, 1, Count>> curves;
    std::vector<int> counts;
    std::vector<T> knots;
    std::vector<T> values;
    std::vector<OnCurve<T>> points;
    const Outside below = round % 2 == 0 ? Outside::clamp : Outside::extrapolate;
    const Outside above = round / 2 % 2 == 0 ? Outside::clamp : Outside::extrapolate;
    for (int curve = 0; curve < 1 + round; ++curve) {
      auto& grid = curves.emplace_back(any_grid<T, 1, Count>(random));
      TestAxis<T>& axis = grid.axes[0];
      axis.below = below;
      axis.above = above;
      axis.even = false;
      counts.push_back(axis.size());
      knots.insert(knots.end(), axis.knots.begin(), axis.knots.end());
      values.insert(values.end(), grid.values.begin(), grid.values.end());
      for (const T x : axis.points(random)) points.push_back({curve, x});
    }
    const CurveFamily<T, Count> family("family", counts, to_device(knots), values, below, above);
    check_everywhere(ReadCurve<T, Count>{family}, points, [&](const OnCurve<T>& at, const auto& found) {
      for (int q = 0; q <= Count; ++q) {
        const Reference wanted = curves[at.curve].reference({{at.x}}, std::min(q, Count - 1));
        EXPECT_TRUE(is_close(found[q], wanted.value, wanted.allowed)) << "curve " << at.curve << " at " << at.x;
      }
    });
  }
}

TEST(CurveFamily, AgreesWithTheReference) {
  expect_curves<float, 1>(1);
  expect_curves<double, 5>(2);
  expect_curves<float, 4>(3);
}

TEST(CurveFamily, KeepsAKnotsValueBesideAnInfinity) {
  const CurveFamily<double> family("log", {3}, {0, 1, 2}, {-infinity<double>, 5, -infinity<double>}, Outside::clamp);
  check_everywhere(ReadCurve<double, 1>{family},
                   std::vector<OnCurve<double>>{{0, 0}, {0, 0.5}, {0, 1}, {0, 1.5}, {0, 9}},
                   [](const auto& at, const auto& found) { EXPECT_EQ(found[0], at.x == 1 ? 5 : -infinity<double>); });
}

TEST(CurveFamily, NamesWhatItRefuses) {
  const auto refusal = [](const std::vector<int>& counts, const std::vector<double>& knots, std::size_t values) {
    return message_of<Error>(
        [&] { CurveFamily<double, 2>("sigma", counts, knots, std::vector<double>(values), Outside::clamp); });
  };
  EXPECT_EQ(refusal({1, 3}, {5, 1, 3, 2}, 8),
            "family \"sigma\", curve 1: knot 2 is 2, but the knots before it ascend to 3");
  EXPECT_THAT(refusal({1, 3}, {5, 1, 3}, 8), HasSubstr("has 3 knots, but the counts of its curves add up to 4"));
  EXPECT_THAT(refusal({2}, {1, 2}, 3), HasSubstr("has 3 values, but needs 2 x 2"));
  EXPECT_THAT(refusal({2, 0}, {1, 2}, 4), HasSubstr("curve 1 has 0 knots"));
  EXPECT_THAT(refusal({}, {}, 0), HasSubstr("has no curves"));
}

/// From the coordinate, and from its Location.
template <class T, Spacing Accepted>
struct ReadCubic {
  CubicFamily<T, Accepted> family;
  KOKKOS_FUNCTION Pack<ValueAndDerivative<T>, 2> operator()(const OnCurve<T>& at) const {
    return {{family(at.curve, at.x), family(at.curve, family.axis().locate(at.x))}};
  }
};

/// In Hermite's basis, with the tangent outside.
template <class T>
std::array<Reference, 2> cubic_reference(const TestAxis<T>& axis, const T* values, const T* derivatives, T x) {
  const Between at = axis.between(x);
  if (std::isnan(x)) return {{{x}, {x}}};
  if (at.slope == 0) return {{{values[at.low]}, {0}}};
  const long double t = std::clamp<long double>(at.weight, 0, 1);
  const long double s = 1 - t;
  const long double v[] = {values[at.low], values[at.high], derivatives[at.low] / at.slope,
                           derivatives[at.high] / at.slope};
  const long double value = s * s * ((1 + 2 * t) * v[0] + t * v[2]) + t * t * ((1 + 2 * s) * v[1] - s * v[3]);
  const long double rise = 6 * s * t * (v[1] - v[0]) + s * (1 - 3 * t) * v[2] + t * (1 - 3 * s) * v[3];
  // The values and the derivatives are below 1.
  const long double size = 2 + 2 / at.slope;
  const long double allowed = size * (6 * at.doubt + 16 * epsilon<T> * (1 + std::abs(at.weight)));
  const bool is_knot = at.weight == 0 || at.weight == 1;
  const long double step_doubt = axis.even ? axis.between(std::nextafter(axis.knots[0], axis.knots[1])).doubt : 0;
  return {{{value + (at.weight - t) * rise, is_knot && !axis.descends() ? 0 : allowed},
           {rise * at.slope, (allowed + size * step_doubt) * at.slope}}};
}

template <class T, Spacing Accepted>
void expect_cubics(int seed) {
  Random random(seed);
  for (int round = 0; round < 24; ++round) {
    constexpr std::array kinds{Knots::even, Knots::uneven, Knots::repeated};
    const bool any = Accepted == Spacing::any;
    const TestAxis<T> axis = any_axis<T>(random, kinds[any ? round % 3 : 0], (any ? 1 : 2) + round);
    const auto draw = [&] {
      return tabulate<T>(3 * axis.size(), [&](std::int64_t /*i*/) { return 2 * random.unit() - 1; });
    };
    const std::vector<T> values = draw();
    const std::vector<T> derivatives = draw();
    std::vector<OnCurve<T>> points;
    for (const T x : axis.points(random)) points.push_back({random.below(3), x});
    const ReadCubic<T, Accepted> read{{"cubics", axis.axis, values, derivatives}};
    check_everywhere(read, points, [&](const OnCurve<T>& at, const auto& found) {
      const int first = at.curve * axis.size();
      const auto [value, derivative] = cubic_reference(axis, &values[first], &derivatives[first], at.x);
      // At a repeated end knot, the reference has no interval to take a derivative from.
      const bool is_jump = std::count(axis.knots.begin(), axis.knots.end(), at.x) > 1;
      for (int way = 0; way < 2; ++way) {
        EXPECT_TRUE(is_close(found[way].value, value.value, value.allowed)) << round << " at " << at.x;
        EXPECT_TRUE(is_jump || is_close(found[way].derivative, derivative.value, derivative.allowed))
            << round << " at " << at.x;
      }
    });
  }
}

TEST(CubicFamily, AgreesWithHermitesFormula) {
  expect_cubics<float, Spacing::even>(1);
  expect_cubics<double, Spacing::even>(2);
  expect_cubics<double, Spacing::any>(3);
}

TEST(CubicFamily, FollowsItsTangentHoweverFar) {
  const ReadCubic<float, Spacing::even> read{
      {"f", Axis<float>::even(0, 1, 2, Outside::extrapolate), {3e6F, 3e6F}, {0.1F, 0.1F}}};
  check_everywhere(read, std::vector<OnCurve<float>>{{0, 1e6F}, {0, -1e6F}},
                   [](const auto& at, const auto& found) { EXPECT_NEAR(found[0].value, 3e6F + at.x / 10, 1); });
}

TEST(CubicFamily, NamesWhatItRefuses) {
  const auto even = Axis<double>::even(0, 1, 2, Outside::clamp);
  const auto refusal = [](const Axis<double>& axis, const std::vector<double>& values,
                          const std::vector<double>& derivatives) {
    return message_of<Error>([&] { CubicFamily<double>("pair", axis, values, derivatives); });
  };
  EXPECT_THAT(refusal(even, {1, 2, 3, 4}, {0, 0, 0, infinity<double>}),
              HasSubstr("curve 1 has the derivative inf at knot 1"));
  EXPECT_THAT(refusal(even, {1, 2, 3, 4}, {0, 0}), HasSubstr("in its derivatives, has 2 values, but needs 2 x 2"));
  EXPECT_THAT(refusal(even, {1, 2, 3}, {0, 0, 0}), HasSubstr("has 3 values"));
  EXPECT_THAT(refusal({"r", {0, 1}, Outside::clamp}, {1, 2}, {0, 0}), HasSubstr("perch::Spacing::any"));
  EXPECT_THAT(refusal({}, {1}, {0}), HasSubstr("has no knots"));
}

}  // namespace
}  // namespace perch::test
