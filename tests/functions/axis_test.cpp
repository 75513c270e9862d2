#include "functions/support.hpp"

namespace perch::test {
namespace {

template <class T>
struct Locate {
  Axis<T> axis;
  KOKKOS_FUNCTION Location<T> operator()(T x) const { return axis.locate(x); }
};

template <class T>
class AnyAxis : public testing::Test {
 protected:
  static void expect_bisections_interval(const TestAxis<T>& made, Random& random) {
    std::vector<T> points = made.points(random);
    points.insert(points.end(), {infinity<T>, -infinity<T>});
    const auto [least, greatest] = std::minmax(made.knots.front(), made.knots.back());
    check_everywhere(Locate<T>{made.axis}, points, [&, low = least, high = greatest](T x, const Location<T>& at) {
      SCOPED_TRACE(testing::Message() << "x = " << x << " in " << testing::PrintToString(made.knots));
      ASSERT_TRUE(at.index >= 0 && at.index <= std::max(0, made.size() - 2));
      EXPECT_EQ(at.outside, x < low || x > high);
      const Between wanted = made.between(x);
      if (std::isnan(x) || made.size() == 1) {
        EXPECT_TRUE(is_close(at.weight, wanted.weight, 0));
        return;
      }
      const bool flips = made.descends();
      if (wanted.doubt == 0) {
        EXPECT_TRUE(at.weight == 0 || at.weight == 1);
        EXPECT_EQ(at.index + static_cast<int>(at.weight), wanted.weight == 0 ? wanted.low : wanted.high);
        if (!flips && x < high) {
          EXPECT_EQ(at.weight, 0);
        }
        return;
      }
      EXPECT_EQ(at.index, std::min(wanted.low, wanted.high));
      EXPECT_TRUE(is_close(at.weight, flips ? 1 - wanted.weight : wanted.weight, std::isinf(x) ? 0 : wanted.doubt));
      EXPECT_TRUE(at.outside ? at.weight < 0 || at.weight > 1 : at.weight > 0 && at.weight < 1);
    });
  }
};
TYPED_TEST_SUITE(AnyAxis, Precisions, );

TYPED_TEST(AnyAxis, LocatesAsBisectionDoes) {
  Random random(1);
  for (int round = 0; round < 80; ++round) {
    const int count = round < 16 ? 1 + round / 4 : round < 76 ? 2 + random.below(40) : 3000;
    this->expect_bisections_interval(any_axis<TypeParam>(random, static_cast<Knots>(round % 4), count), random);
  }
}

TYPED_TEST(AnyAxis, LocatesAmongKnotsOfEveryMagnitude) {
  using T = TypeParam;
  std::vector<T> knots{0};
  for (T knot = std::numeric_limits<T>::denorm_min(); knot < std::numeric_limits<T>::max() / 64; knot *= 16)
    knots.push_back(knot);
  Random random(2);
  this->expect_bisections_interval({knots, Outside::clamp, Outside::clamp, {"powers", knots, Outside::clamp}}, random);
}

TEST(Axis, SearchesTheWholeAxisWhereABinHoldsMoreKnotsThanItsWordCanCount) {
  std::vector<double> knots =
      tabulate<double>(100'000, [](std::int64_t i) { return 1 + 1e-13 * static_cast<double>(i); });
  knots.front() = -1e30;
  knots.back() = 1e30;
  const Axis<double> axis("crowd", knots, Outside::clamp);
  check_everywhere(Locate<double>{axis}, std::vector{knots[1], knots[54'321], knots[99'998]},
                   [&](double x, const Location<double>& at) { EXPECT_EQ(knots[at.index], x); });
}

TEST(Axis, EvenKnotsAreThoseOfLinspace) {
  const auto axis = Axis<double>::even(-16, 0.5, 300, Outside::clamp);
  EXPECT_EQ(axis.size(), 300);
  EXPECT_EQ(axis.knot(0), -16);
  EXPECT_EQ(axis.knot(291), 0.05852842809364489);
  EXPECT_EQ(axis.knot(299), 0.5);
  EXPECT_NEAR(axis.coordinate(axis.locate(-3.3)), -3.3, 1e-14);
}

TEST(Axis, StoresEvenKnotsThatAreTooCloseForArithmetic) {
  const auto axis = Axis<float>::even(1e6F, 1e6F + 64, 513, Outside::clamp);
  for (const int i : {0, 1, 255, 511}) EXPECT_EQ(axis.locate(1e6F + static_cast<float>(i) / 8).index, i);
}

TEST(Axis, TakesAStridedView) {
  using Pairs = Kokkos::View<double**, Kokkos::LayoutRight>;
  const auto flat = to_device<double>({1, 0, 2, 0, 4, 0});
  const Axis<double> axis("x", Kokkos::subview(Pairs(flat.data(), 3, 2), Kokkos::ALL, 0), Outside::clamp);
  EXPECT_EQ(axis.locate(3).weight, 0.5);
}

TEST(Axis, NamesTheKnotThatItRefuses) {
  const auto refusal = [](const std::vector<double>& knots) {
    return message_of<Error>([&] { const Axis<double> axis("energy", knots, Outside::clamp); });
  };
  EXPECT_EQ(refusal({1, 2, 2, 1.5}), "axis \"energy\": knot 3 is 1.5, but the knots before it ascend to 2");
  EXPECT_THAT(refusal({3, 3, 2, 5}), HasSubstr("knot 3 is 5, but the knots before it descend to 2"));
  EXPECT_THAT(refusal({0, no_number<double>}), HasSubstr("knot 1 is nan"));
  EXPECT_THAT(refusal({-infinity<double>, 0}), HasSubstr("knot 0 is -inf"));
  EXPECT_THAT(refusal({-1e308, 1e308}), HasSubstr("distance from knot 0"));
  EXPECT_THAT(refusal({}), HasSubstr("has 0 knots"));
  const auto even = [](double first, double last, std::int64_t count) {
    return message_of<Error>([&] { Axis<double>::even(first, last, count, Outside::clamp); });
  };
  EXPECT_THAT(even(1, 1, 2), HasSubstr("from 1 to 1 has no room for 2 knots"));
  EXPECT_THAT(even(0, infinity<double>, 2), HasSubstr("finite length"));
  EXPECT_THAT(even(0, 1, std::int64_t{1} << 40), HasSubstr("from 1 to 2^28"));
}

}  // namespace
}  // namespace perch::test
