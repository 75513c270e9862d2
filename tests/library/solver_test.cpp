#include "library/scene.hpp"
#include "library/tool_events.hpp"

namespace perch::fmm::test {
namespace {

std::vector<Point> shaped(const std::string& shape, int count, unsigned seed = 1) {
  std::mt19937 random(seed);
  const auto fraction = [&] { return (static_cast<double>(random()) + 0.5) * 0x1p-32; };
  const auto side = static_cast<int>(std::ceil(std::cbrt(count)));
  std::vector<Point> points;
  for (int i = 0; i < count; ++i) {
    Point p{fraction(), fraction(), fraction()};
    const double z = 2 * p[1] - 1;
    const Point direction{std::sqrt(1 - z * z) * std::cos(2 * M_PI * p[2]),
                          std::sqrt(1 - z * z) * std::sin(2 * M_PI * p[2]), z};
    const int row = i / side;
    if (shape == "sphere") p = direction;
    if (shape == "plummer") p = scaled(direction, 1 / std::sqrt(std::pow(p[0], -2.0 / 3) - 1));
    if (shape == "line") p = {p[0], 2 * p[0], 0};
    if (shape == "grid") p = {1.0 * (i % side), 1.0 * (row % side), std::floor(1.0 * row / side)};
    if (shape == "two_clusters") p = minus(scaled(p, 1e-4), scaled({1, 1, 1}, i % 2));
    if (shape == "far") p = minus(p, {1000, -2000, 500});
    if (shape == "repeated" && i % 3 != 0)
      p = i % 3 == 1 ? Point{0.3, 0.3, 0.3} : Point{std::floor(5 * p[0]) / 5, 0.5, 0.25};
    points.push_back(p);
  }
  return points;
}

template <class T>
void expect_tolerances_hold(const std::vector<Point>& points, std::initializer_list<double> tolerances) {
  const Scene<T> scene(points);
  for (const double tolerance : tolerances) {
    Solver<T> solver(Space(), scene.sources, with_tree(tolerance));
    scene.expect_within(solver, tolerance);
  }
}

class SolverCloud : public testing::TestWithParam<std::string> {};

TEST_P(SolverCloud, MeetsEachTolerance) {
  const std::vector<Point> points = shaped(GetParam(), 8000);
  expect_tolerances_hold<float>(points, {1e-2, 1e-3, 1e-5});
  expect_tolerances_hold<double>(points, {1e-7, 1e-11});
}

INSTANTIATE_TEST_SUITE_P(Fmm, SolverCloud,
                         testing::Values("cube", "sphere", "plummer", "line", "grid", "two_clusters", "far",
                                         "repeated"),
                         [](const auto& test) { return test.param; });

TEST(Solver, MeetsTheToleranceAtOtherTargetsThoughTheChargesAreNeutral) {
  std::vector<double> charges = random_charges(6000, 3);
  for (std::size_t i = 0; i < charges.size(); i += 2) charges[i] = -charges[i + 1];
  for (const auto& targets : {cloud(3000, {0.5, 0.5, 0.5}, 1, 2), cloud(900, {2.5, 0.5, 0.5}, 0.8, 2),
                              cloud(900, {}, 20, 2), cloud(3, {0.5, 0.5, 0.5}, 0.5, 2)}) {
    const Scene<double> scene(shaped("cube", 6000), targets, charges);
    for (const double tolerance : {1e-3, 1e-7}) {
      Solver<double> solver(Space(), scene.sources, scene.targets, with_tree(tolerance));
      scene.expect_within(solver, tolerance);
    }
  }
}

TEST(Solver, MeetsTheToleranceInACrystalOfSalt) {
  const std::vector<Point> points = shaped("grid", 8000);
  std::vector<double> charges(points.size());
  for (std::size_t i = 0; i < points.size(); ++i)
    charges[i] = std::fmod(points[i][0] + points[i][1] + points[i][2], 2) == 0 ? 1 : -1;
  const Scene<float> scene(points, points, charges, 7);
  for (const double tolerance : {1e-2, 1e-5}) {
    Solver<float> solver(Space(), scene.sources, with_tree(tolerance));
    scene.expect_within(solver, tolerance);
  }
}

TEST(Solver, WorksInAnyUnits) {
  for (const auto& [length, charge] : {std::pair{1e-15, 1e-19}, {1e18, 1e30}}) {
    std::vector<Point> points = shaped("plummer", 3000);
    std::vector<double> charges = random_charges(points.size(), 1);
    for (Point& point : points) point = scaled(point, length);
    for (double& value : charges) value = static_cast<float>(value * charge);
    const Scene<float> scene(points, points, charges);
    Solver<float> solver(Space(), scene.sources, with_tree(1e-4));
    scene.expect_within(solver, 1e-4);
  }
}

TEST(Solver, GivesTheSameBitsAfterOtherChargesAndPositionsThatNeedNoMoreOrders) {
  const Scene<float> first(shaped("plummer", 4000));
  const Scene<float> other(shaped("grid", 5000), shaped("grid", 5000), std::vector<double>(5000, 1), 31);
  Solver<float> solver(Space(), first.sources, with_tree(1e-3));
  const auto potentials = [&](const Kokkos::View<float*>& charges) {
    solver.evaluate(Space(), charges, first.potentials);
    return to_host(first.potentials);
  };
  const std::vector<float> before = potentials(first.charges);
  EXPECT_THAT(potentials(Kokkos::View<float*>("none", 4000)), testing::Each(0));
  EXPECT_EQ(potentials(first.charges), before);
  solver.move(Space(), other.sources);
  other.expect_within(solver, 1e-3);
  solver.move(Space(), first.sources);
  EXPECT_EQ(potentials(first.charges), before);
}

TEST(Solver, SumsFewPointsDirectlyAndChangesOverAsTheyGrow) {
  const Scene<float> few(shaped("plummer", 333));
  const Scene<float> many(shaped("cube", 21'000));
  Solver<float> solver(Space(), few.sources, {1e-3});
  for (int round = 0; round < 2; ++round) {
    few.expect_within(solver, 1e-5);
    EXPECT_EQ(solver.order(), 0);
    solver.move(Space(), many.sources);
    many.expect_within(solver, 1e-3);
    EXPECT_GT(solver.order(), 0);
    solver.move(Space(), few.sources);
  }
}

/// Moves the solver, checks its field, and returns whether it sorted the points again.
bool rebuilds(Solver<float>& solver, const Scene<float>& scene, bool with_targets = false) {
  const perch::test::Events events = perch::test::events_of(
      [&] { with_targets ? solver.move(Space(), scene.sources, scene.targets) : solver.move(Space(), scene.sources); });
  scene.expect_within(solver, 1e-4);
  return std::count(events.kernels.begin(), events.kernels.end(), "perch::fmm::Solver::tree") > 0;
}

/// Each point moves at random by up to `distance`.
std::vector<Point> shaken(std::vector<Point> points, double distance, unsigned seed) {
  const std::vector<Point> steps = cloud(static_cast<int>(points.size()), {}, distance, seed);
  std::transform(points.begin(), points.end(), steps.begin(), points.begin(), minus);
  return points;
}

TEST(MovingSolver, KeepsItsTreeUntilManyPointsHaveLeftTheirCells) {
  const std::vector<Point> start = shaped("plummer", 5000);
  Solver<float> solver(Space(), vectors<float>(start), with_tree(1e-4));
  EXPECT_FALSE(rebuilds(solver, Scene<float>(shaken(start, 1e-3, 1))));
  EXPECT_FALSE(rebuilds(solver, Scene<float>(shaken(start, 1e-2, 2))));
  EXPECT_TRUE(rebuilds(solver, Scene<float>(shaken(start, 0.2, 3))));
  EXPECT_FALSE(rebuilds(solver, Scene<float>(shaken(start, 0.201, 3))));

  SolverOptions always = with_tree(1e-4);
  always.refit = false;
  Solver<float> rebuilding(Space(), vectors<float>(start), always);
  EXPECT_TRUE(rebuilds(rebuilding, Scene<float>(start)));
}

TEST(MovingSolver, RebuildsIfOnePointJumpsOrCoincidentOnesPart) {
  std::vector<Point> points = shaped("grid", 4096);
  Solver<float> solver(Space(), vectors<float>(points), with_tree(1e-4));
  points.front() = {14.5, 14.5, 14.5};
  EXPECT_TRUE(rebuilds(solver, Scene<float>(points)));

  std::fill_n(points.begin(), 1000, points.front());
  Solver<float> piled(Space(), vectors<float>(points), with_tree(1e-4));
  EXPECT_TRUE(rebuilds(piled, Scene<float>(shaken(points, 1e-3, 1))));
}

TEST(MovingSolver, RefitsBothTreesOrNeither) {
  const std::vector<Point> sources = shaped("cube", 3000), targets = shaped("sphere", 2000);
  const auto scene = [&](double sources_by, double targets_by) {
    return Scene<float>(shaken(sources, sources_by, 1), shaken(targets, targets_by, 2), random_charges(3000, 3), 7);
  };
  const Scene<float> first = scene(1e-4, 1e-4);
  Solver<float> solver(Space(), first.sources, first.targets, with_tree(1e-4));
  EXPECT_FALSE(rebuilds(solver, scene(2e-4, 2e-4), true));
  EXPECT_TRUE(rebuilds(solver, scene(3e-4, 0.5), true));
}

TEST(Solver, TakesViewsOfAnyLayout) {
  const Scene<double> scene(shaped("cube", 1500));
  const Kokkos::View<double*[3], Kokkos::LayoutLeft> positions("positions", 1500), gradients("gradients", 1500);
  Kokkos::deep_copy(positions, scene.sources);
  Solver<double>(Space(), positions, with_tree(1e-5)).evaluate(Space(), scene.charges, scene.potentials, gradients);
  Kokkos::deep_copy(scene.gradients, gradients);
  EXPECT_LT(errors_of(scene.potentials, scene.gradients, scene.exact, scene.step).gradients, 30e-5);
}

TEST(Solver, FindsNothingFromNoPointsOnePointOrManyAtOnePlace) {
  for (const std::size_t count : {0, 1, 100'000}) {
    const Kokkos::View<double*> ones = to_device(std::vector<double>(count, 1));
    const Kokkos::View<double*> potentials = to_device(std::vector<double>(count, 9));
    Solver<double>(Space(), vectors<double>(std::vector<Point>(count, {1, 2, 3})), {})
        .evaluate(Space(), ones, potentials);
    EXPECT_EQ(to_host(potentials), std::vector<double>(count, 0));
  }
  const Kokkos::View<double*> potential = to_device<double>({9});
  Solver<double> solver(Space(), vectors<double>({}), vectors<double>({{3, 4, 0}}), {});
  solver.evaluate(Space(), to_device<double>({}), potential);
  EXPECT_EQ(to_host(potential)[0], 0);
  solver.move(Space(), vectors<double>({{0, 0, 0}}), vectors<double>({{3, 4, 0}}));
  solver.evaluate(Space(), to_device<double>({10}), potential);
  EXPECT_NEAR(to_host(potential)[0], 2, 1e-12);
}

TEST(Solver, ChecksTheFieldOfSubnormalCharges) {
  const Kokkos::View<double*> potential("potential", 1);
  Solver<double> solver(Space(), vectors<double>({{0, 0, 0}}), vectors<double>({{0x1p-300, 0, 0}}), {});
  solver.evaluate(Space(), to_device<double>({0x1p-1060}), potential);
  EXPECT_NEAR(to_host(potential)[0] / 0x1p-760, 1, 1e-12);
  EXPECT_LT(solver.measured_error(), 1e-12);
}

TEST(Solver, NamesWhatItRefuses) {
  const Vectors<float> two = vectors<float>({{0, 0, 0}, {1, 0, 0}});
  const Vectors<float> bad = vectors<float>({{0, 0, 0}, {1, NAN, 0}, {INFINITY, 0, 0}});
  const auto making = [](const auto&... arguments) {
    return message_of<Error>([&] { const Solver<float> solver(Space(), arguments...); });
  };
  EXPECT_THAT(making(two, SolverOptions{1e-9}), HasSubstr("1e-09 cannot be met in float"));
  EXPECT_THAT(making(two, SolverOptions{NAN}), HasSubstr("above 0 and below 1"));
  EXPECT_THAT(making(bad, SolverOptions{}), HasSubstr("source 1 has a position that is not finite"));
  EXPECT_THAT(making(two, bad, SolverOptions{}), HasSubstr("target 1 has a position that is not finite"));

  Solver<float> solver(Space(), two, {});
  const Kokkos::View<float*> potentials("potentials", 2);
  EXPECT_THAT(message_of<Error>([&] { solver.evaluate(Space(), to_device<float>({1}), potentials); }),
              HasSubstr("a charge for each source: 2, not 1"));
  EXPECT_THROW(solver.move(Space(), bad), Error);
  solver.evaluate(Space(), to_device<float>({NAN, 3}), potentials);
  EXPECT_TRUE(std::isnan(to_host(potentials)[1]));
  EXPECT_TRUE(std::isnan(solver.measured_error()));
}

TEST(Solver, SaysHowMuchMemoryIsMissing) {
  detail::GrowingArray<Space, double> array("points");
  EXPECT_THAT(message_of<OutOfMemory>([&] { array.reserve(Space(), std::int64_t{1} << 50); }),
              HasSubstr("9007199254740992 bytes needed"));
}

}  // namespace
}  // namespace perch::fmm::test
