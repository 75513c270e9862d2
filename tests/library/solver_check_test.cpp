// Fields whose error is far above that of random charges. All targets are compared, since a few may hold all of it.

#include "library/scene.hpp"
#include "library/tool_events.hpp"

namespace perch::fmm::test {
namespace {

/// Spread evenly, by the golden angle. `radius_and_height` takes a fraction from 0 to 1.
template <class Function>
std::vector<Point> spiral(int count, const Function& radius_and_height) {
  std::vector<Point> points;
  for (int i = 0; i < count; ++i) {
    const auto [radius, height] = radius_and_height((i + 0.5) / count);
    const double angle = i * M_PI * (3 - std::sqrt(5));
    points.push_back({radius * std::cos(angle), radius * std::sin(angle), height});
  }
  return points;
}

std::vector<Point> disc(int count, double radius, double height) {
  return spiral(count, [=](double f) { return std::pair(radius * std::sqrt(f), height); });
}

std::vector<Point> ball_surface(int count, double radius) {
  return spiral(count, [=](double f) { return std::pair(2 * radius * std::sqrt(f * (1 - f)), radius * (1 - 2 * f)); });
}

/// A neutral cube of rock salt about the origin, whose ions are one apart.
template <class T>
Scene<T> salt(int side, const std::vector<Point>& targets) {
  std::vector<Point> ions;
  std::vector<double> charges;
  for (int i = 0; i < side * side * side; ++i) {
    const int x = i % side, y = i / side % side, z = i / side / side;
    ions.push_back(minus({1.0 * x, 1.0 * y, 1.0 * z}, scaled({1, 1, 1}, (side - 1) / 2.0)));
    charges.push_back((x + y + z) % 2 == 0 ? 1 : -1);
  }
  return {ions, targets, charges};
}

/// Charges above the plane z = 0, and their images.
template <class T>
Scene<T> mirrored(const std::vector<Point>& targets) {
  std::vector<Point> sources = cloud(2000, {0, 0, 1.1}, 1.7, 1);
  std::vector<double> charges(sources.size(), 1);
  for (int i = 0; i < 2000; ++i) {
    sources.push_back({sources[i][0], sources[i][1], -sources[i][2]});
    charges.push_back(-1);
  }
  return {sources, targets, charges};
}

/// Also compares measured_error() with the true error.
template <class T>
void expect_met(const Scene<T>& scene, double tolerance) {
  Solver<T> solver(Space(), scene.sources, scene.targets, with_tree(tolerance));
  scene.expect_within(solver, tolerance);
  const FieldErrors errors = errors_of(scene.potentials, scene.gradients, scene.exact);
  EXPECT_THAT(std::max(errors.potentials, errors.gradients / 30) / solver.measured_error(),
              AllOf(testing::Gt(0.3), testing::Lt(1.7)));
}

TEST(CheckedSolver, MeetsTheToleranceAboveACrystalAndForTheForcesInIt) {
  expect_met(salt<double>(16, disc(1000, 5, 10.5)), 1e-4);
  std::vector<Point> ions = Scene<double>::points_of(salt<double>(8, {}).sources, 1);
  expect_met(salt<double>(20, ions), 1e-6);
}

TEST(CheckedSolver, FindsTheFewTargetsThatHoldTheError) {
  std::vector<Point> targets = cloud(6000, {2000, 0, 0}, 800, 1);
  for (const Point& close : cloud(4, {0, 0, 20}, 1, 2)) targets.push_back(close);
  expect_met(salt<double>(12, targets), 1e-3);
  expect_met(salt<double>(12, cloud(6000, {30, 0, 0}, 40, 3)), 1e-7);
  expect_met(Scene<double>({{1.6, 0.2, 0.1}}, cloud(40'000, {}, 1.7, 4), {1}), 1e-9);
}

TEST(CheckedSolver, MeetsTheToleranceWhereOneSourceMakesTheField) {
  std::vector<Point> points = spiral(3000, [](double /*f*/) { return std::pair(1.0, 0.0); });
  std::vector<double> masses(points.size(), 1e-9);
  points.push_back({});
  masses.push_back(1);
  expect_met(Scene<double>(points, points, masses), 1e-9);
}

TEST(CheckedSolver, MeetsTheToleranceWhereEqualMassesCancelAndJudgesOnlyWhatIsAskedFor) {
  const Scene<double> hollow(ball_surface(8000, 1), ball_surface(400, 0.8), std::vector<double>(8000, 1));
  expect_met(hollow, 1e-4);
  Solver<double> solver(Space(), hollow.sources, hollow.targets, with_tree(1e-4));
  const int likely = solver.order();
  solver.evaluate(Space(), hollow.charges, hollow.potentials);
  EXPECT_EQ(solver.order(), likely);
}

TEST(CheckedSolver, SaysWhenRoundingLimitsItAndGivesTheTrueError) {
  const Scene<float> scene = mirrored<float>(disc(300, 1, 0x1p-20));
  Solver<float> solver(Space(), scene.sources, scene.targets, with_tree(1e-4));
  solver.evaluate(Space(), scene.charges, scene.potentials, scene.gradients);
  EXPECT_TRUE(solver.limited_by_rounding());
  const double error = errors_of(scene.potentials, scene.gradients, scene.exact).potentials;
  EXPECT_GT(error, 1e-3);
  EXPECT_NEAR(solver.measured_error() / error, 1, 0.01);
  expect_met(mirrored<double>(disc(300, 1, 0x1p-20)), 1e-4);
}

TEST(CheckedSolver, SeesRoundingThoughItsReferenceWouldRoundAlike) {
  const Scene<float> scene({{0, 0, 1}, {0, 0, -1}}, {{0.3, 0.2, 0x1p-22}}, {1, -1});
  Solver<float> solver(Space(), scene.sources, scene.targets, with_tree(1e-4));
  solver.evaluate(Space(), scene.charges, scene.potentials);
  EXPECT_TRUE(solver.limited_by_rounding());
}

TEST(CheckedSolver, RepeatsDirectSumsInDoubleWhereTheyCancel) {
  const Scene<float> scene = mirrored<float>(disc(300, 1, 0x1p-20));
  Solver<float> solver(Space(), scene.sources, scene.targets, all_pairs(1e-4));
  scene.expect_within(solver, 1e-4);
  const std::vector<float> checked = to_host(scene.potentials);
  solver.evaluate(unchecked, Space(), scene.charges, scene.potentials, scene.gradients);
  EXPECT_EQ(to_host(scene.potentials), checked);

  const Scene<float> on_mirror = mirrored<float>(disc(300, 1, 0));
  solver.move(Space(), on_mirror.sources, on_mirror.targets);
  solver.evaluate(Space(), on_mirror.charges, on_mirror.potentials);
  EXPECT_TRUE(solver.limited_by_rounding());
}

TEST(CheckedSolver, KeepsChargesNeutralThoughTheirRatioIsNoFloat) {
  const Scene<float> scene({{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, {{1e4, 0, 0}}, {3, -1, -1, -1});
  Solver<float> solver(Space(), scene.sources, scene.targets, {1e-4});
  scene.expect_within(solver, 1e-4);
}

class KeptOrder : public testing::Test {
 protected:
  std::vector<double> evaluate(const Kokkos::View<double*>& charges) {
    solver.evaluate(Space(), charges, scene.potentials);
    return to_host(scene.potentials);
  }

  Scene<double> scene = salt<double>(16, disc(600, 5, 10.5));
  Solver<double> solver{Space(), scene.sources, scene.targets, with_tree(1e-4)};
  int likely = solver.order();
};

TEST_F(KeptOrder, LastsThroughMovesUntilTheChargesLeaveRoom) {
  EXPECT_TRUE(std::isnan(solver.measured_error()));
  const std::vector<double> first = evaluate(scene.charges);
  const int raised = solver.order();
  EXPECT_GT(raised, likely);
  solver.move(Space(), scene.sources, scene.targets);
  const Events again = events_of([&] { EXPECT_EQ(evaluate(scene.charges), first); });
  EXPECT_EQ(std::count(again.kernels.begin(), again.kernels.end(), "perch::fmm::Solver::field"), 1);

  const Kokkos::View<double*> masses = to_device(std::vector<double>(scene.charges.size(), 1));
  evaluate(masses);
  evaluate(masses);
  EXPECT_EQ(solver.order(), likely);
}

TEST_F(KeptOrder, ServesAnUncheckedCallWhichDoesNotFence) {
  solver.evaluate(unchecked, Space(), scene.charges, scene.potentials);
  EXPECT_EQ(solver.order(), likely);
  const std::vector<double> checked = evaluate(scene.charges);
  Kokkos::deep_copy(scene.potentials, 0);
  const Events events = events_of([&] { solver.evaluate(unchecked, Space(), scene.charges, scene.potentials); });
  EXPECT_THAT(events.fences, testing::Each(testing::Not(testing::StartsWith("perch"))));
  EXPECT_THAT(events.allocations, testing::IsEmpty());
  EXPECT_EQ(to_host(scene.potentials), checked);
}

detail::FieldErrors potentials_off_by(double error, double rounding) { return {{{error, 1, rounding}, {}}}; }

TEST(OrderSearch, RaisesTheOrderThenSeparatesTheBoxesThenRefuses) {
  detail::OrderSearch search(1e-5, false);
  const int first = search.order();
  const double first_separation = search.separation_factor();
  EXPECT_FALSE(search.accepts(potentials_off_by(2e-4, 1e-7)));
  EXPECT_GT(search.order(), first);
  EXPECT_EQ(search.separation_factor(), first_separation);
  EXPECT_FALSE(search.accepts(potentials_off_by(2e-4, 1e-7)));
  EXPECT_LT(search.separation_factor(), first_separation);
  const auto go_on = [&] {
    for (int i = 0; i < 20; ++i) EXPECT_FALSE(search.accepts(potentials_off_by(2e-4, 1e-7)));
  };
  EXPECT_THAT(message_of<Error>(go_on), HasSubstr("cannot be met for this field in float"));
}

TEST(OrderSearch, BlamesRoundingOnlyOnceMoreOrdersGainNothing) {
  detail::OrderSearch gaining(1e-5, false), stalled(1e-5, false);
  EXPECT_FALSE(gaining.accepts(potentials_off_by(1e-4, 1e-3)));
  EXPECT_TRUE(gaining.accepts(potentials_off_by(4e-6, 1e-3)));
  EXPECT_FALSE(gaining.limited_by_rounding());
  EXPECT_FALSE(stalled.accepts(potentials_off_by(1e-4, 1e-3)));
  EXPECT_TRUE(stalled.accepts(potentials_off_by(9e-5, 1e-3)));
  EXPECT_TRUE(stalled.limited_by_rounding());
  EXPECT_EQ(stalled.error(), 9e-5);
}

}  // namespace
}  // namespace perch::fmm::test
