#include <complex>
#include <set>
#include <utility>

#include <perch/fmm/fmm.hpp>
#ifdef PERCH_HAS_KOKKOS_KERNELS
#include <perch/fmm/gemm.hpp>
#endif
#include <perch/fmm/tensor.hpp>

#include "library/points.hpp"

namespace perch::fmm::test {
namespace {

template <class T>
Expansions<T> multipole(int order, const std::vector<Point>& points, const Point& centre, T unit = 1) {
  Expansions<T> out("multipole", 1, coefficient_count(order));
  const auto count = static_cast<std::int64_t>(points.size());
  p2m(Space(), Cells<T>{vectors<T>({centre}), list({0, count}), vectors<T>(points), unit},
      to_device(std::vector<T>(count, 1)), out);
  return out;
}

template <class A, class B>
double largest_difference(const A& a, const B& b) {
  const auto x = to_host(a);
  const auto y = to_host(b);
  double largest = x.size() == y.size() ? 0 : INFINITY;
  for (std::size_t i = 0; i < x.size(); ++i) {
    const double difference = std::hypot(x[i].real() - y.at(i).real(), x[i].imag() - y.at(i).imag());
    if (!(difference <= largest)) largest = std::isnan(difference) ? INFINITY : difference;
  }
  return largest;
}

/// The potentials at `targets` through all five operators, in a tree of two levels whose leaves have the given side.
template <class T>
std::vector<T> potentials_through_tree(int order, double side, const std::vector<Point>& sources,
                                       const std::vector<Point>& targets, Symmetry symmetry) {
  const Point leaf = scaled({0.5, 0.5, -0.5}, side);
  const Point far = scaled({4, -2, 6}, side);
  const Point far_leaf = scaled({4.5, -2.5, 5.5}, side);
  const auto step = [&](auto translation, const Expansions<T>& in, const Point& shift, double from, double to) {
    Batch<T> batch{in, vectors<T>({shift}), Expansions<T>("out", 1, in.extent(1))};
    batch.in_unit = static_cast<T>(from * side);
    batch.out_unit = static_cast<T>(to * side);
    translation(Space(), batch, symmetry);
    return batch.out;
  };
  const auto parent = step(m2m<T, Space>, multipole<T>(order, sources, leaf, side), leaf, 1, 2);
  const auto local =
      step(l2l<T, Space>, step(m2l<T, Space>, parent, scaled(far, -1), 2, 2), minus(far, far_leaf), 2, 1);
  const Kokkos::View<T*> potentials("potentials", targets.size());
  const Cells<T> cells{vectors<T>({far_leaf}), list({0, static_cast<std::int64_t>(targets.size())}),
                       vectors<T>(targets), static_cast<T>(side)};
  l2p(Space(), cells, local, potentials);
  return to_host(potentials);
}

double direct_sum(const std::vector<Point>& sources, const Point& x) {
  double sum = 0;
  for (const Point& y : sources) sum += 1 / std::hypot(x[0] - y[0], x[1] - y[1], x[2] - y[2]);
  return sum;
}

TEST(Fmm, P2mGivesThePinnedValues) {
  const auto m = to_host(multipole<double>(2, {{1, 2, 3}}, {0, 0, 0}));
  const auto near = [&](int slot, std::complex<double> value) {
    EXPECT_NEAR(std::abs(std::complex<double>(m[slot].real(), m[slot].imag()) - value), 0, 1e-14) << slot;
  };
  near(2, 3);
  near(3, std::complex<double>(-1, 2) / std::sqrt(2));
  near(1, std::complex<double>(-1, -2) / std::sqrt(2));
  near(6, 6.5);
  near(7, std::complex<double>(-1, 2) * std::sqrt(13.5));
}

TEST(Fmm, M2mOfP2mIsP2mAboutTheNewCentre) {
  const Point old_centre{0.1, -0.2, 0.15};
  const auto sources = cloud(20, old_centre, 0.4, 1);
  for (const Point& centre : {Point{-0.2, 0.1, 0.3}, old_centre, Point{0.1, -0.2, 0.6}, Point{0.1, -0.2, -0.3}}) {
    const Batch<double> batch{multipole<double>(20, sources, old_centre), vectors<double>({minus(old_centre, centre)}),
                              Expansions<double>("out", 1, 441)};
    m2m(Space(), batch);
    EXPECT_LT(largest_difference(batch.out, multipole<double>(20, sources, centre)), 1e-13);
  }
}

// A CPU writes an output this large with non-temporal stores of whole cache lines. Rows of 49 are not aligned to them.
TEST(Fmm, ALargeOutputIsRightToItsEndsAtAnyAlignment) {
  const int order = 6;
  const std::size_t slots = coefficient_count(order);
  const std::size_t rows = detail::CpuParameters::streaming_bytes / (slots * sizeof(Kokkos::complex<double>)) + 13;
  const Point shift{0.3, -0.1, 0.2};
  std::vector<Kokkos::complex<double>> children;
  std::vector<Kokkos::complex<double>> parents;
  for (unsigned seed = 0; seed < 7; ++seed) {
    const auto sources = cloud(3, shift, 0.4, seed);
    for (const auto& value : to_host(multipole<double>(order, sources, shift))) children.push_back(value);
    for (const auto& value : to_host(multipole<double>(order, sources, {0, 0, 0}))) parents.push_back(value);
  }
  // Seven rows repeat, with a different charge each time.
  const auto repeated = [&](const std::vector<Kokkos::complex<double>>& values, std::size_t before) {
    return to_device(tabulate<Kokkos::complex<double>>(rows * slots + 8, [&](std::size_t i) {
      const std::size_t at = i - before;
      const std::size_t row = at / slots;
      return row < rows ? values[at % values.size()] * (1 + 1e-5 * row) : Kokkos::complex<double>();
    }));
  };
  const auto in = repeated(children, 0);
  for (const auto& [symmetry, before] : {std::pair{Symmetry::none, 1}, {Symmetry::real, 4}}) {
    const Kokkos::View<Kokkos::complex<double>*> out("out", in.size());
    const Batch<double> batch{Expansions<double>(in.data(), rows, slots), vectors<double>({shift}),
                              Expansions<double>(out.data() + before, rows, slots)};
    translate(Space(), Translator<double>(Space(), Operator::m2m, order, symmetry), batch);
    EXPECT_LT(largest_difference(out, repeated(parents, before)), 1e-13);
  }
}

TEST(Fmm, M2pMeetsItsBound) {
  const auto sources = cloud(30, {1, 1, 1}, 0.5, 2);
  const Point target{1, 3, 1};
  for (const int order : {0, 5, 12}) {
    const Kokkos::View<double*> potential("potential", 1);
    m2p(Space(), Cells<double>{vectors<double>({{1, 1, 1}}), list({0, 1}), vectors<double>({target}), 3.0},
        multipole<double>(order, sources, {1, 1, 1}, 3), potential);
    EXPECT_NEAR(to_host(potential)[0], direct_sum(sources, target), 30 / 1.5 * std::pow(0.25, order + 1));
  }
}

TEST(Fmm, LengthUnitsKeepFloatRightAtAnyScale) {
  for (const double side : {1e-6, 1e-3, 1.0, 1e3, 1e6}) {
    const auto sources = cloud(20, scaled({0.5, 0.5, -0.5}, side), 0.8 * side, 3);
    const auto targets = cloud(9, scaled({4.5, -2.5, 5.5}, side), 0.8 * side, 4);
    for (const Symmetry symmetry : {Symmetry::none, Symmetry::real}) {
      const auto single = potentials_through_tree<float>(20, side, sources, targets, symmetry);
      const auto twice = potentials_through_tree<double>(20, side, sources, targets, symmetry);
      for (std::size_t i = 0; i < targets.size(); ++i) {
        EXPECT_NEAR(twice[i] / direct_sum(sources, targets[i]), 1, 1e-10) << side;
        EXPECT_NEAR(single[i] / twice[i], 1, 1e-5) << side;
      }
    }
  }
}

TEST(Fmm, EveryAlgorithmGathersChildrenIntoParents) {
  const int order = 6;
  const int slots = coefficient_count(order);
  const std::vector<Point> corners{{0.25, 0.25, 0.25}, {-0.25, 0.25, -0.25}, {0.25, -0.25, 0.25}};
  std::vector<Point> points;
  std::vector<Point> centres;
  std::vector<std::int64_t> offsets{0};
  std::vector<std::vector<Point>> of_parent(2);
  std::vector<std::int64_t> sources;
  std::vector<std::int64_t> targets;
  for (int child = 0; child < 37; ++child) {
    centres.push_back(corners[child % 3]);
    for (const Point& point : cloud(child % 4, centres.back(), 0.3, child)) {
      points.push_back(point);
      of_parent[child % 2].push_back(point);
    }
    offsets.push_back(static_cast<std::int64_t>(points.size()));
    sources.insert(sources.begin(), child);
    targets.insert(targets.begin(), child % 2);
  }
  const auto child_units = to_device(tabulate<double>(37, [](std::int64_t i) { return i % 2 == 0 ? 0.5 : 0.25; }));
  const Expansions<double> children("children", 37, slots);
  p2m(Space(), Cells<double>{vectors<double>(centres), list(offsets), vectors<double>(points), child_units},
      to_device(std::vector<double>(points.size(), 1)), children);

  const Batch<double> batch{children,
                            vectors<double>({centres.rbegin(), centres.rend()}),
                            Expansions<double>("parents", 2, slots),
                            list(sources),
                            list(targets),
                            true,
                            child_units,
                            2.0};
  const auto expect_parents = [&](const char* algorithm) {
    for (int parent = 0; parent < 2; ++parent) {
      EXPECT_LT(largest_difference(Kokkos::subview(batch.out, parent, Kokkos::ALL),
                                   multipole<double>(order, of_parent[parent], {0, 0, 0}, 2)),
                1e-13)
          << algorithm;
    }
    Kokkos::deep_copy(batch.out, Kokkos::complex<double>());
  };
  for (const Symmetry symmetry : {Symmetry::none, Symmetry::real}) {
    const Translator<double> translator(Space(), Operator::m2m, order, symmetry);
    translate(Space(), translator, batch);
    expect_parents("factored");
    const Choice scratch("scratch");
    translate_direct(Space(), translator, batch, scratch);
    expect_parents("direct");
#ifdef PERCH_HAS_KOKKOS_KERNELS
    const GemmPlan<double> plan(Space(), translator, batch);
    EXPECT_EQ(plan.shifts(), 6);
    plan.translate(Space(), batch);
    expect_parents("gemm");
#endif
    if (const std::string obstacle = TensorPlan<>::obstacle(order, symmetry); obstacle.empty()) {
      TensorPlan<>(Space(), translator, batch).translate(Space(), batch);
      expect_parents("tensor");
    } else {
      EXPECT_THAT(message_of<Error>([&] { return TensorPlan<>(Space(), translator, batch); }), HasSubstr(obstacle));
    }
  }
}

/// From each box of an 8^3 level to each within 3 of it, as differences of centres that are rounded.
std::vector<Point> rounded_shifts(double side) {
  const auto centre = [side](int i) { return 0.1 + (i + 0.5) * side; };
  std::vector<double> steps;
  for (int i = 0; i < 64; ++i) {
    if (std::abs(i / 8 - i % 8) <= 3) steps.push_back(centre(i / 8) - centre(i % 8));
  }
  std::vector<Point> shifts;
  for (const double x : steps) {
    for (const double y : steps) {
      for (const double z : steps) shifts.push_back({x, y, z});
    }
  }
  return shifts;
}

template <class Plan>
void expect_plan_follows_the_shifts() {
  const std::vector<Point> shifts = rounded_shifts(3.7);
  ASSERT_GT(std::set<Point>(shifts.begin(), shifts.end()).size(), 1024U);
  const Translator<double> translator(Space(), Operator::m2m, 1, Symmetry::real);
  const Vectors<double> changing = vectors<double>(shifts);
  const auto rows = [&] { return Expansions<double>("out", shifts.size(), 4); };
  Batch<double> batch{multipole<double>(1, {{1, 2, 3}}, {}), changing, rows(),
                      list(std::vector<std::int64_t>(shifts.size()))};
  translate(Space(), translator, batch);
  const Expansions<double> expected = std::exchange(batch.out, rows());

  const Plan plan(Space(), translator, batch);
  EXPECT_EQ(plan.shifts(), 7 * 7 * 7);
  plan.translate(Space(), batch);
  EXPECT_LT(largest_difference(batch.out, expected), 1e-13);

  Kokkos::deep_copy(Kokkos::subview(changing, 5, 1), 0.25);
  plan.translate(Space(), batch);
  const auto found = to_host(batch.out);
  EXPECT_EQ(std::count_if(found.begin(), found.end(), [](auto value) { return std::isnan(value.real()); }), 4);
  EXPECT_TRUE(std::isnan(found[20].real()));
  Kokkos::deep_copy(Kokkos::subview(changing, 5, 1), NAN);
  EXPECT_THAT(message_of<Error>([&] { return Plan(Space(), translator, batch); }),
              HasSubstr("translation 5 has a shift"));
}

TEST(Fmm, PlansTakeAnyBoxSideAndInvalidateRowsWhoseShiftHasChanged) {
  if (TensorPlan<>::obstacle(1, Symmetry::real).empty()) expect_plan_follows_the_shifts<TensorPlan<>>();
#ifdef PERCH_HAS_KOKKOS_KERNELS
  expect_plan_follows_the_shifts<GemmPlan<double>>();
#else
  if (on_cpu) GTEST_SKIP() << "built without Kokkos Kernels";
#endif
}

TEST(Fmm, BadBatchesNameTheirRow) {
  Batch<float> batch{Expansions<float>("in", 3, 4), vectors<float>({{1, 0, 0}, {0, 0, 0}, {0, 1, 0}}),
                     Expansions<float>("out", 3, 4)};
  EXPECT_THAT(message_of<Error>([&] { m2l(Space(), batch); }), HasSubstr("row 1 has a zero shift"));
  batch.targets = list({0, 1, 3});
  EXPECT_THAT(message_of<Error>([&] { m2m(Space(), batch); }), HasSubstr("row 2 of targets"));
  batch.targets = list({0, 1});
  EXPECT_THAT(message_of<Error>([&] { m2m(Space(), batch); }), HasSubstr("shifts needs"));

  const Batch<float> huge{multipole<float>(20, {{1, 0, 0}}, {0, 0, 0}), vectors<float>({{1e6, 0, 0}}),
                          Expansions<float>("out", 1, 441)};
  EXPECT_THAT(message_of<Error>([&] { m2m(Space(), huge); }), AllOf(HasSubstr("row 0"), HasSubstr("length unit")));
}

}  // namespace
}  // namespace perch::fmm::test
