// docs/functions.md.

#include <perch/interpolant.hpp>
#include <perch/kernels/interpolate/baked.hpp>
#include <perch/kernels/interpolate/points.hpp>

#include "documented/common.hpp"

namespace documented {
namespace {

TEST(Documented, TabulatedFunctions) {
  using Axis = perch::Axis<double>;
  const Axis x = Axis::even(0, 2, 3, perch::Outside::clamp, perch::Outside::extrapolate);
  const Axis y("y", std::vector<double>{0, 4}, perch::Outside::clamp);
  const auto [index, weight, outside] = x.locate(1.5);
  EXPECT_THAT((std::vector<double>{1.0 * index, weight, 1.0 * outside, x.knot(x.size() - 1), x.coordinate({1, 0.5})}),
              ElementsAre(1, 0.5, 0, 2, 1.5));

  perch::Interpolant<double, 2, 2> both("both", {x, y}, std::vector<double>(12));
  both.update(std::vector<double>{0, 0, 0, 4, 1, 1, 1, 5, 2, 2, 2, 6});
  const Kokkos::Array<double, 2> state = both(x.locate(1.5), perch::Knot{1});
  EXPECT_EQ(state[1], both.select<1>(1.5, 4));
  const perch::Interpolant<double, 2> sum = both.extract<1>("sum");
  const auto [value, gradient] = sum.with_gradient(1, 2);
  sum.require_invertible<1>();
  sum.prefetch(1, 2);
  EXPECT_THAT((std::vector<double>{value, gradient[1], sum.invert<1>(3, 1), sum.locate_inverse<0>(3.5, 2).weight}),
              ElementsAre(3, 1, 2, 0.5));

  const perch::CurveFamily<double> curves("curves", std::vector<int>{1, 2}, {0, 0, 1}, {7, 1, 3},
                                          perch::Outside::clamp);
  EXPECT_EQ(curves(curves.size() - 1, 0.5), 2);
  const perch::CubicFamily<double, perch::Spacing::any> cubics("cubics", y, {0, 16}, {0, 8});
  const auto [square, derivative] = cubics(0, cubics.locate(3));
  EXPECT_THAT((std::vector<double>{square, derivative}), ElementsAre(9, 6));

  const perch::Choice choice =
      perch::Choice("global").with(perch::ValueLayout::packed).with(perch::KnotSearch::bisection);
  EXPECT_EQ(choice.layout(), perch::ValueLayout::packed);
  EXPECT_EQ(perch::TunedChoice{}.search, perch::KnotSearch::guide);

  [[maybe_unused]] const Kokkos::DefaultExecutionSpace space;
  [[maybe_unused]] const Kokkos::View<double**, Kokkos::LayoutRight> rows;
  [[maybe_unused]] const Kokkos::View<std::uint8_t**, Kokkos::LayoutRight> pixels;
  [[maybe_unused]] const perch::Table<perch::ColourNode> nodes;
  static_assert(perch::quantity_group<float> == 4);
  RETURNS(void, perch::interpolate(space, sum, rows, rows, choice, perch::InterpolateOptions{1, true}));
  RETURNS(void,
          perch::grade(space, nodes, pixels, pixels, choice, perch::GradeOptions{perch::ColourMethod::linear, 33}));
  RETURNS(void, perch::BakedColours(space, nodes, {}).apply(space, pixels, pixels));
}

}  // namespace
}  // namespace documented
