#include "functions/grid.hpp"

namespace perch::test {
namespace {

template <class T, int Rank, int Count>
struct Results {
  T value[Count];
  T with_gradient[Count];
  T gradient[Rank][Count];
  T last;  ///< From select.
};

template <class T, int Rank, int Count>
struct Evaluate {
  Interpolant<T, Rank, Count> function;

  KOKKOS_FUNCTION static T part(T value, int /*quantity*/) { return value; }
  KOKKOS_FUNCTION static T part(const Kokkos::Array<T, Count>& values, int quantity) { return values[quantity]; }

  template <std::size_t... A>
  KOKKOS_FUNCTION Results<T, Rank, Count> at(const Pack<T, Rank>& x, std::index_sequence<A...> /*axes*/) const {
    Results<T, Rank, Count> found{};
    const auto value = function(x[A]...);
    const auto [again, gradient] = function.with_gradient(x[A]...);
    for (int q = 0; q < Count; ++q) {
      found.value[q] = part(value, q);
      found.with_gradient[q] = part(again, q);
      for (int a = 0; a < Rank; ++a) found.gradient[a][q] = part(gradient[a], q);
    }
    found.last = function.template select<Count - 1>(function.axis(A).locate(x[A])...);
    return found;
  }

  KOKKOS_FUNCTION auto operator()(const Pack<T, Rank>& x) const { return at(x, std::make_index_sequence<Rank>()); }
};

template <class T, int Rank, int Count>
void expect_reference(int seed) {
  Random random(seed);
  for (int round = 0; round < (Rank == 1 ? 40 : 12) && !testing::Test::HasFailure(); ++round) {
    SCOPED_TRACE(testing::Message() << Rank << " axes, " << Count << " quantities, round " << round);
    auto grid = any_grid<T, Rank, Count>(random);
    const bool has_infinities = round % 3 == 2;
    for (T& value : grid.values) value = has_infinities && random.below(6) == 0 ? -infinity<T> : value;
    const auto check = [&](const Pack<T, Rank>& x, const Results<T, Rank, Count>& found) {
      for (int q = 0; q < Count; ++q) {
        const Reference wanted = grid.reference(x, q);
        // Beside an infinity, extrapolation has no meaning, and even the reference's weight may round to 0 or 1.
        bool is_decided = true;
        for (int a = 0; a < Rank && has_infinities; ++a) {
          const Between at = grid.axes[a].between(x[a]);
          is_decided = is_decided && !(at.doubt > 0 && (at.weight <= 0 || at.weight >= 1));
        }
        if (!is_decided) continue;
        EXPECT_TRUE(is_close(found.value[q], wanted.value, wanted.allowed)) << x[0];
        EXPECT_TRUE(is_close(found.with_gradient[q], wanted.value, wanted.allowed)) << x[0];
        EXPECT_TRUE(q + 1 < Count || is_close(found.last, wanted.value, wanted.allowed)) << x[0];
        for (int a = 0; a < Rank && !has_infinities; ++a) {
          const TestAxis<T>& axis = grid.axes[a];
          // At a knot of a descending axis, the cell is on the other side than the reference's.
          if (axis.descends() && std::count(axis.knots.begin(), axis.knots.end(), x[a]) > 0) continue;
          const Reference slope = grid.reference(x, q, a);
          if (std::isnan(wanted.value) || !(slope.allowed < std::numeric_limits<T>::max() * epsilon<T>)) continue;
          EXPECT_TRUE(is_close(found.gradient[a][q], slope.value, slope.allowed)) << "axis " << a << " at " << x[a];
        }
      }
    };
    check_everywhere(Evaluate<T, Rank, Count>{grid.function()}, grid.points(random, Rank < 4 ? 150 : 60), check);
  }
}

TEST(Interpolant, AgreesWithTheReferenceOnOneAxis) {
  expect_reference<float, 1, 1>(1);
  expect_reference<double, 1, 1>(2);
  expect_reference<double, 1, 3>(3);
}

TEST(Interpolant, AgreesWithTheReferenceOnSeveralAxes) {
  expect_reference<float, 2, 3>(4);
  expect_reference<double, 3, 1>(5);
  expect_reference<float, 3, 6>(6);
  expect_reference<double, 4, 2>(7);
  expect_reference<float, 5, 1>(8);
}

template <class T>
struct EvaluatePack {
  Interpolant<T, 1> curve;
  KOKKOS_FUNCTION Pack<T, 4> operator()(const Pack<T, 4>& points) const { return curve(points); }
};

TEST(Interpolant, EvaluatesAPackAsItDoesEachPoint) {
  Random random(9);
  for (int round = 0; round < 30; ++round) {
    const auto grid = any_grid<float, 1, 1>(random);
    std::vector<Pack<float, 4>> packs(60);
    const auto points = grid.points(random, 240);
    for (int i = 0; i < 240; ++i) packs[i % 60][i / 60] = points[i][0];
    check_everywhere(EvaluatePack<float>{grid.function()}, packs, [&](const auto& x, const auto& found) {
      for (int i = 0; i < 4; ++i) {
        const Reference wanted = grid.reference({{x[i]}}, 0);
        EXPECT_TRUE(is_close(found[i], wanted.value, wanted.allowed)) << x[i];
      }
    });
  }
}

/// f(x, y) = 10 x + y + x y on the knots 0, 1, 2 and 0, 1, 3, which bilinear interpolation gives exactly.
Interpolant<double, 2> bilinear(Outside outside = Outside::clamp) {
  return {"f",
          {Axis<double>::even(0, 2, 3, outside), Axis<double>("y", {0, 1, 3}, outside)},
          {0, 1, 3, 10, 12, 16, 20, 23, 29}};
}

TEST(Interpolant, TakesKnotsAndLocations) {
  const auto f = bilinear();
  EXPECT_EQ(f(Knot{2}, 2.0), 26);
  EXPECT_EQ(f(0.5, Knot{2}), 9.5);
  EXPECT_EQ(f(Knot{2}, Knot{2}), 29);
  EXPECT_EQ(f(Location<double>{1, 0.5}, 2), 20);
  const auto [value, gradient] = f.with_gradient(Knot{2}, 2.0);
  EXPECT_THAT((std::vector<double>{value, gradient[0], gradient[1]}), testing::ElementsAre(26, 0, 3));
}

TEST(Interpolant, HasAOneSidedGradientAtAnEndAndNoneWhereItIsClamped) {
  EXPECT_EQ(bilinear().with_gradient(2, 3).gradient[0], 13);
  EXPECT_EQ(bilinear().with_gradient(2.5, 3).gradient[0], 0);
  EXPECT_EQ(bilinear(Outside::extrapolate).with_gradient(2.5, 3).gradient[0], 13);
}

TEST(Interpolant, ExtrapolatesFarWithoutLosingAConstant) {
  const Interpolant<float, 1> f("f", {Axis<float>::even(0, 2, 3, Outside::extrapolate)}, {0.1F, 0.1F, 0.7F});
  EXPECT_EQ(f(-1e9F), 0.1F);
  EXPECT_EQ(f(infinity<float>), infinity<float>);
}

TEST(Interpolant, SurvivesADifferenceThatOverflows) {
  const Interpolant<float, 1> f("f", {Axis<float>("x", {0, 1}, Outside::clamp)}, {-3e38F, 3e38F});
  check_everywhere(Evaluate<float, 1, 1>{f}, std::vector<Pack<float, 1>>{{{0.5F}}},
                   [](const auto& /*x*/, const auto& found) { EXPECT_NEAR(found.value[0], 0, 1e32); });
}

TEST(Interpolant, ReadsAViewInAnyLayout) {
  const auto flat = to_device(tabulate<double>(12, [](std::int64_t i) { return i; }));
  const auto axis = [](int count) { return Axis<double>::even(0, 1, count, Outside::clamp); };
  const auto at = [&](const auto& view) {
    return Interpolant<double, 2, 2>("f", {axis(3), axis(2)}, view)(Knot{1}, 0)[1];
  };
  EXPECT_EQ(at(flat), 5);
  EXPECT_EQ(at(Kokkos::View<double***, Kokkos::LayoutRight>(flat.data(), 3, 2, 2)), 5);
  EXPECT_EQ(at(Kokkos::View<const double***, Kokkos::LayoutLeft>(flat.data(), 3, 2, 2)), 7);
  EXPECT_EQ(at(Kokkos::View<double***, Kokkos::LayoutStride>(flat.data(), Kokkos::LayoutStride(3, 2, 2, 1, 2, 6))), 8);
}

TEST(Interpolant, ExtractsQuantitiesInTheGivenOrder) {
  const Interpolant<double, 1, 3> all("all", {Axis<double>::even(0, 1, 2, Outside::clamp)}, {1, 2, 3, 5, 6, 7});
  const auto some = all.extract<2, 0>("some")(0.5);
  EXPECT_THAT((std::vector<double>{some[0], some[1], all.extract<1>("one")(0.5)}), testing::ElementsAre(5, 3, 4));
}

TEST(Interpolant, AnUpdateReachesEveryCopyAndLayout) {
  for (const Axis<double>& axis :
       {Axis<double>::even(0, 2, 3, Outside::clamp), Axis<double>("x", {0, 1, 2}, Outside::clamp)}) {
    Interpolant<double, 1> curve("curve", {axis}, {1, 2, 3});
    const Evaluate<double, 1, 1> copy{curve};
    for (const double wanted : {2.5, -infinity<double>, 6.0}) {
      check_everywhere(copy, std::vector<Pack<double, 1>>{{{1.5}}},
                       [&](const auto& /*x*/, const auto& found) { EXPECT_EQ(found.value[0], wanted); });
      curve.update(to_device<double>({0, wanted == 2.5 ? -infinity<double> : 4, 8}));
    }
  }
}

TEST(Interpolant, NamesShapesThatDisagree) {
  const auto axis = Axis<double>::even(0, 1, 3, Outside::clamp);
  EXPECT_EQ(message_of<Error>([&] {
              Interpolant<double, 2, 4>("eos", {axis, axis}, Kokkos::View<double***>("v", 4, 3, 3));
            }),
            "interpolant \"eos\" has 4 x 3 x 3 values, but needs 3 x 3 x 4: its knots, and then its quantities");
  EXPECT_THAT(message_of<Error>([&] {
                Interpolant<double, 2>("f", {axis}, {1, 2, 3});
              }),
              HasSubstr("axis 1 has no knots"));
  const auto wide = Axis<double>::even(0, 1, 1 << 20, Outside::clamp);
  EXPECT_THAT(message_of<Error>([&] {
                Interpolant<double, 2>("f", {wide, wide}, {1});
              }),
              HasSubstr("the limit is 2^30"));
  auto f = bilinear();
  EXPECT_THAT(message_of<Error>([&] { f.update({1, 2}); }), HasSubstr("has 2 values, but needs 3 x 3"));
  EXPECT_EQ(f(2, 3), 29);
  EXPECT_THAT(message_of<Error>([] { Interpolant<double, 1>().update({1}); }), HasSubstr("default-constructed"));
}

}  // namespace
}  // namespace perch::test
