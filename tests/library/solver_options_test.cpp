// The solver with a periodic box, softening and dipoles. tests/workloads checks their combinations against Ewald's sum.

#include "library/scene.hpp"

namespace perch::fmm::test {
namespace {

constexpr double madelung = 1.747564594633182;

/// Rock salt with ions `spacing` apart.
template <class T>
struct RockSalt {
  RockSalt(const std::array<int, 3>& ions, double spacing, const Point& corner = {})
      : box(ions[0] * spacing, ions[1] * spacing, ions[2] * spacing), spacing_(spacing) {
    std::vector<Point> points;
    for (int i = 0; i < ions[0] * ions[1] * ions[2]; ++i) {
      const int x = i % ions[0], y = i / ions[0] % ions[1], z = i / ions[0] / ions[1];
      points.push_back({corner[0] + x * spacing, corner[1] + y * spacing, corner[2] + z * spacing});
      signs_.push_back((x + y + z) % 2 == 0 ? 1 : -1);
    }
    positions = vectors<T>(points);
  }

  void expect_madelung(Solver<T>& solver, double tolerance) const {
    const Kokkos::View<T*> potentials("potentials", signs_.size());
    solver.evaluate(Space(), to_device(signs_), potentials);
    const std::vector<T> found = to_host(potentials);
    double square = 0;
    for (std::size_t i = 0; i < found.size(); ++i) square += std::pow(found[i] * signs_[i] * spacing_ + madelung, 2);
    EXPECT_LT(std::sqrt(square / static_cast<double>(found.size())), tolerance * madelung);
    EXPECT_FALSE(solver.limited_by_rounding());
  }

  PeriodicBox box;
  Vectors<T> positions;

 private:
  double spacing_;
  std::vector<T> signs_;
};

TEST(PeriodicSolver, FindsMadelungsConstantWhileItsBoxChanges) {
  const RockSalt<double> cell({2, 2, 2}, 1);
  Solver<double> solver(Space(), cell.positions, {1e-11, cell.box});
  cell.expect_madelung(solver, 1e-11);
  for (const auto& salt : {RockSalt<double>({2, 4, 10}, 2.82, {0.3, -100, 41}), RockSalt<double>({20, 2, 2}, 1e-10),
                           RockSalt<double>({12, 12, 12}, 0.5)}) {
    solver.move(Space(), salt.positions, salt.box);
    salt.expect_madelung(solver, 1e-11);
  }
  const RockSalt<float> large({24, 16, 20}, 0.25, {-1000, 3, 0.125});
  Solver<float> in_float(Space(), large.positions, {1e-4, large.box});
  large.expect_madelung(in_float, 1e-4);
  in_float.move(Space(), large.positions);
  large.expect_madelung(in_float, 1e-4);
  EXPECT_FALSE(in_float.works_in_double());
}

TEST(PeriodicSolver, GivesOneChargeItsImagesAndBackgroundAndNoForce) {
  const Kokkos::View<double*> potential("potential", 1);
  const Vectors<double> gradient("gradient", 1);
  for (const Point& at : {Point{0, 0, 0}, {1, 1, 1}, {0.3, -5, 1e6}}) {
    Solver<double>(Space(), vectors<double>({at}), {1e-11, 2})
        .evaluate(Space(), to_device<double>({2}), potential, gradient);
    EXPECT_NEAR(to_host(potential)[0], -2.837297479481, 3e-11);
    EXPECT_THAT(to_host(gradient), testing::Each(testing::DoubleNear(0, 1e-11)));
  }
}

TEST(PeriodicSolver, KeepsTheDistanceOfAPairAcrossAFaceInFloat) {
  constexpr double apart = 0x1p-25 * 5;
  const Kokkos::View<float*> potentials("potentials", 2);
  for (const double face : {0.0, 0.5}) {
    const Vectors<float> pair = vectors<float>({{0.1, face - 0x1p-25 * 2, 0.2}, {0.1, 0x1p-25 * 3 - face, 0.2}});
    Solver<float>(Space(), pair, {1e-5, 1}).evaluate(Space(), to_device<float>({1, -1}), potentials);
    EXPECT_NEAR(to_host(potentials)[1] * apart, 1, 1e-5);
  }
}

TEST(PeriodicSolver, RoundsEachSideAsItsFloatPositionsAre) {
  const Kokkos::View<float*> potentials("potentials", 2);
  for (int axis = 0; axis < 3; ++axis) {
    Point beyond{};
    beyond[axis] = 4.1F + 0x1p-20F;
    Solver<float>(Space(), vectors<float>({{0, 0, 0}, beyond}), {1e-5, 4.1})
        .evaluate(Space(), to_device<float>({1, -1}), potentials);
    EXPECT_NEAR(to_host(potentials)[1] * 0x1p-20, 1, 1e-5) << axis;
  }
}

TEST(PeriodicSolver, MeetsTheToleranceOnUniformMassesInFloat) {
  // The field is a hundredth of the net charge's terms, so float arithmetic cannot give this tolerance.
  constexpr double tolerance = 1e-5;
  const PeriodicBox box = rounded_to_float(1.1);
  const auto points = [](int seed) { return Scene<float>::points_of(vectors<float>(cloud(3000, {}, 9, seed)), 1); };
  const auto expect_right = [&](Solver<float>& solver, int sources_seed, int targets_seed, std::ptrdiff_t first) {
    const Kokkos::View<double*> wanted("wanted", 3000);
    Solver<double>(Space(), vectors<double>(points(sources_seed)), vectors<double>(points(targets_seed)), {1e-8, box})
        .evaluate(Space(), to_device(std::vector<double>(3000, 1)), wanted);
    const Kokkos::View<float*> found("found", solver.targets());
    solver.evaluate(Space(), to_device(std::vector<float>(3000, 1)), found);
    const std::vector<double> exact = to_host(wanted);
    double error = 0, size = 0;
    auto next = exact.begin() + first;
    for (const float value : to_host(found)) {
      error += std::pow(value - *next, 2);
      size += std::pow(*next++, 2);
    }
    EXPECT_LT(std::sqrt(error / size), tolerance);
    EXPECT_FALSE(solver.limited_by_rounding());
    EXPECT_TRUE(solver.works_in_double());
  };
  Solver<float> solver(Space(), vectors<float>(points(1)), {tolerance, 1.1});
  expect_right(solver, 1, 1, 0);
  solver.move(Space(), vectors<float>(points(2)));
  expect_right(solver, 2, 2, 0);
  Solver<float> share(Space(), vectors<float>(points(1)), SourceRange{1000, 1200}, {tolerance, 1.1});
  expect_right(share, 1, 1, 1000);
  Solver<float> separate(Space(), vectors<float>(points(1)), vectors<float>(points(2)), {tolerance, 1.1});
  expect_right(separate, 1, 2, 0);
}

TEST(PeriodicSolver, GoesOnInDoubleBeforeTheEnergyOfMassesSuffers) {
  const Vectors<float> points = vectors<float>(cloud(20'000, {}, 9, 1));
  const Kokkos::View<float*> potentials("potentials", 20'000);
  const std::vector<double> mixed = random_charges(20'000, 1);
  Solver<float> solver(Space(), points, {1e-3, 1});
  solver.evaluate(Space(), to_device(std::vector<float>(mixed.begin(), mixed.end())), potentials);
  EXPECT_FALSE(solver.works_in_double());
  solver.evaluate(Space(), to_device(std::vector<float>(20'000, 1)), potentials);
  EXPECT_TRUE(solver.works_in_double());
}

TEST(PeriodicSolver, KeepsTheNetChargeOfManyEqualMassesToTheLastDigits) {
  // Two interleaved cubic lattices, of masses 1 and 0.1, whose potentials follow from that of CsCl.
  constexpr int side = 32;
  std::vector<Point> points;
  std::vector<double> masses;
  for (int i = 0; i < 2 * side * side * side; ++i) {
    const int x = i / 2 % side, y = i / 2 / side % side, z = i / 2 / side / side;
    points.push_back(minus({1.0 * x, 1.0 * y, 1.0 * z}, scaled({0.5, 0.5, 0.5}, i % 2)));
    masses.push_back(i % 2 == 0 ? 1 : 0.1);
  }
  const Kokkos::View<double*> potential("potential", 1);
  Solver<double>(Space(), vectors<double>(points), SourceRange{0, 1}, {1e-9, side})
      .evaluate(Space(), to_device(masses), potential);
  constexpr double own = -2.837297479481;
  EXPECT_NEAR(to_host(potential)[0], own + 0.1 * (own + 1.762674773071 * 2 / std::sqrt(3)), 3e-9);
}

/// The spline's field from its density, whose enclosed mass and outer potential are integrated by Simpson's rule.
std::array<double, 2> spline_field(double r, double radius) {
  const auto density = [](double u) { return 32 * (u < 0.5 ? 1 - 6 * u * u * (1 - u) : 2 * std::pow(1 - u, 3)); };
  const auto moment = [&](int power, double from, double to) {
    constexpr int steps = 200;
    double sum = 0;
    for (int i = 0; i <= steps && from < to; ++i) {
      const double u = from + (to - from) * i / steps;
      sum += (i % steps == 0 ? 1 : 2 + i % 2 * 2) * density(u) * std::pow(u, power);
    }
    return sum * (to - from) / (3 * steps);
  };
  const double u = r / radius;
  const double mass = moment(2, 0, std::min(u, 0.5)) + moment(2, 0.5, u);
  const double outside = (moment(1, u, 0.5) + moment(1, std::max(u, 0.5), 1)) / radius;
  return {(r > 0 ? mass / r : 0) + outside, r > 0 ? mass / (r * r * r) : 0};
}

template <class T>
void expect_softened_field(double tolerance) {
  constexpr double softening = 0.02;
  std::vector<Point> points = cloud(2500, {}, 1, 1);
  for (std::size_t i = 0; i < 300; ++i) points[i] = i % 2 == 0 ? points[i + 1000] : scaled(points[i], 0.1);
  points = Scene<float>::points_of(vectors<float>(points), 1);
  const std::vector<double> charges = random_charges(points.size(), 2);
  Scene<T> scene(points, points, charges, 13);
  for (std::size_t i = 0; i < scene.exact.size(); ++i) {
    for (std::size_t j = 0; j < points.size(); ++j) {
      const Point d = minus(points[j], points[13 * i]);
      const double r = std::hypot(d[0], d[1], d[2]);
      if (j == 13 * i || r >= 2.8 * softening) continue;
      const auto [value, slope] = spline_field(r, 2.8 * softening);
      const double inverse = r > 0 ? 1 / r : 0;
      scene.exact[i][0] += charges[j] * (value - inverse);
      for (int axis = 0; axis < 3; ++axis)
        scene.exact[i][1 + axis] += charges[j] * (slope - std::pow(inverse, 3)) * d[axis];
    }
  }
  for (const SolverOptions& options : {with_tree(tolerance, softening), all_pairs(tolerance, softening)}) {
    Solver<T> solver(Space(), scene.sources, options);
    scene.expect_within(solver, tolerance);
  }
}

TEST(SoftenedSolver, HasTheFieldOfTheSplinesDensity) {
  expect_softened_field<float>(1e-5);
  expect_softened_field<double>(1e-8);
}

TEST(SoftenedSolver, LeavesOnlyAPointsOwnTermOut) {
  const Vectors<float> points = vectors<float>({{1, 2, 3}, {1, 2, 3}, {1, 2, 3}, {1, 2, 4}});
  for (const SolverOptions& options : {with_tree(1e-5, 1e-9), all_pairs(1e-5, 1e-9)}) {
    const auto potentials = [&](const auto& targets, std::size_t count) {
      const Kokkos::View<float*> found("potentials", count);
      Solver<float>(Space(), points, targets, options).evaluate(Space(), to_device<float>({1, 2, 4, 1e9}), found);
      return to_host(found);
    };
    const auto near = [](float value) { return testing::FloatNear(value, 1e-5F * value); };
    EXPECT_THAT(potentials(SourceRange{0, 4}, 4), testing::ElementsAre(near(7e9), near(6e9), near(4e9), near(7)));
    EXPECT_THAT(potentials(SourceRange{1, 3}, 2), testing::ElementsAre(near(6e9), near(4e9)));
    EXPECT_THAT(potentials(vectors<float>({{1, 2, 3}}), 1), testing::ElementsAre(near(8e9)));
  }
}

TEST(SoftenedSolver, SeesPointsOfTwoLeavesThatHaveMovedToOnePlace) {
  std::vector<Point> points = Scene<float>::points_of(RockSalt<float>({16, 16, 16}, 1).positions, 1);
  Solver<float> solver(Space(), vectors<float>(points), with_tree(1e-4, 1e-3));
  for (std::size_t i = 0; i + 1 < points.size(); i += 33) {
    if (i % 16 < 15) points[i] = points[i + 1];
  }
  solver.move(Space(), vectors<float>(points));
  const Kokkos::View<float*> ones = to_device(std::vector<float>(4096, 1)), found("found", 4096), exact("exact", 4096);
  solver.evaluate(unchecked, Space(), ones, found);
  Solver<float>(Space(), vectors<float>(points), all_pairs(1e-4, 1e-3)).evaluate(Space(), ones, exact);
  EXPECT_THAT(to_host(found), testing::Pointwise(testing::FloatNear(1), to_host(exact)));
  EXPECT_GT(to_host(found)[0], 1000);
}

template <class T>
void expect_dipole_field(bool with_charges, double length, double tolerance) {
  // A dense clump beside a few points gives the walk P2L and M2P too.
  std::vector<Point> points = cloud(3000, {}, length, 1);
  for (std::size_t i = 0; i < 2600; ++i) points[i] = scaled(points[i], i % 2 == 0 ? 0.05 : 0.3);
  points = Scene<float>::points_of(vectors<float>(points), 1);
  const std::vector<Point> moments = Scene<float>::points_of(vectors<float>(cloud(3000, {}, 0.05 * length, 2)), 1);
  Scene<T> scene(points, points, with_charges ? random_charges(3000, 3) : std::vector<double>(3000), 11);
  for (std::size_t i = 0; i < scene.exact.size(); ++i) {
    for (std::size_t j = 0; j < points.size(); ++j) {
      if (j == 11 * i) continue;
      const Point d = minus(points[11 * i], points[j]);
      const Point& p = moments[j];
      const double square = d[0] * d[0] + d[1] * d[1] + d[2] * d[2], cube = square * std::sqrt(square);
      const double potential = (p[0] * d[0] + p[1] * d[1] + p[2] * d[2]) / cube;
      scene.exact[i][0] += potential;
      for (int axis = 0; axis < 3; ++axis)
        scene.exact[i][1 + axis] += p[axis] / cube - 3 * potential * d[axis] / square;
    }
  }
  for (const SolverOptions& options : {with_tree(tolerance), all_pairs(tolerance)}) {
    Solver<T> solver(Space(), scene.sources, options);
    if (with_charges) {
      solver.evaluate(Space(), ChargesAndDipoles{scene.charges, vectors<T>(moments)}, scene.potentials,
                      scene.gradients);
    } else {
      solver.evaluate(Space(), Dipoles{vectors<T>(moments)}, scene.potentials, scene.gradients);
    }
    const FieldErrors errors = errors_of(scene.potentials, scene.gradients, scene.exact, scene.step);
    EXPECT_LT(errors.potentials, tolerance);
    EXPECT_LT(errors.gradients, 30 * tolerance);
  }
}

TEST(DipoleSolver, MeetsTheToleranceWithOrWithoutChargesInAnyUnits) {
  expect_dipole_field<float>(true, 1e-10, 1e-4);
  expect_dipole_field<float>(false, 1e12, 1e-5);
  expect_dipole_field<double>(true, 1, 1e-10);
}

TEST(SolverOptions, AreRefusedWithTheirCauseAndLeaveTheSolverAsItWas) {
  const Vectors<float> two = vectors<float>({{0, 0, 0}, {1, 0, 0}});
  const auto making = [&](const SolverOptions& options) {
    return message_of<Error>([&] { const Solver<float> solver(Space(), two, options); });
  };
  EXPECT_THAT(making({1e-4, 0.0}), HasSubstr("positive and finite, not 0"));
  EXPECT_THAT(making({1e-4, {1, NAN, 1}}), HasSubstr("positive and finite, not nan"));
  EXPECT_THAT(making({1e-4, 1e60}), HasSubstr("out of range in float"));
  EXPECT_THAT(making({1e-4, {1, 11, 1}}), HasSubstr("11 times its shortest"));
  EXPECT_THAT(making({1e-4, {}, -1}), HasSubstr("0 or more, not -1"));
  EXPECT_THAT(making({1e-4, {}, 1e-30}), HasSubstr("below 1e-20 of the points' extent"));

  Solver<float> solver(Space(), two, {1e-4, 1e4, 0.25});
  const Kokkos::View<float*> potentials("potentials", 2);
  EXPECT_THAT(message_of<Error>([&] { solver.move(Space(), two, 1.2); }),
              HasSubstr("too large for a box with a side of 1.2"));
  EXPECT_THAT(message_of<Error>([&] {
                solver.move(Space(), two, SourceRange{1, 3});
              }),
              HasSubstr("no range of the 2 sources"));
  EXPECT_THAT(message_of<Error>([&] { solver.evaluate(Space(), Dipoles{vectors<float>({})}, potentials); }),
              HasSubstr("a dipole for each source: 2, not 0"));
  solver.evaluate(Space(), to_device<float>({1, -1}), potentials);
  EXPECT_NEAR(to_host(potentials)[1], 1, 1e-4);
}

}  // namespace
}  // namespace perch::fmm::test
