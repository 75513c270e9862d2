// The potential of one cloud of charges at a distant one, through P2M, M2M, M2L, L2L and L2P. For each order it prints
// the error against the direct sum, and fails unless that stays under its bound and falls, to 1e-9 at P = 20.

#include <array>
#include <cmath>
#include <cstdio>

#include <perch/fmm/fmm.hpp>

#include "example.hpp"

namespace fmm = perch::fmm;
using Point = std::array<double, 3>;

// Each cloud fills a leaf box of side 1, in a corner of a parent box of side 2.
constexpr Point source_parent{0, 0, 0};
constexpr Point source_leaf{0.5, 0.5, -0.5};
constexpr Point target_parent{6, -2, 4};
constexpr Point target_leaf{5.5, -1.5, 3.5};

Point operator-(const Point& a, const Point& b) { return {a[0] - b[0], a[1] - b[1], a[2] - b[2]}; }
double length(const Point& a) { return std::hypot(a[0], a[1], a[2]); }

std::vector<Point> cloud(const Point& centre, int count) {
  std::mt19937 random(count);
  std::uniform_real_distribution<double> offset(-0.5, 0.5);
  std::vector<Point> points(count);
  for (Point& point : points) point = centre - Point{offset(random), offset(random), offset(random)};
  return points;
}

double radius(const std::vector<Point>& points, const Point& centre) {
  double largest = 0;
  for (const Point& point : points) largest = std::max(largest, length(point - centre));
  return largest;
}

fmm::Vectors<double> vectors(const std::vector<Point>& points) {
  fmm::Vectors<double> view("points", points.size());
  const auto host = Kokkos::create_mirror_view(view);
  for (std::size_t i = 0; i < view.size(); ++i) host(i / 3, i % 3) = points[i / 3][i % 3];
  Kokkos::deep_copy(view, host);
  return view;
}

fmm::Cells<double> one_cell(const Point& centre, const std::vector<Point>& points) {
  const std::vector<std::int64_t> offsets{0, static_cast<std::int64_t>(points.size())};
  return {vectors({centre}), example::to_device("offsets", offsets), vectors(points)};
}

std::vector<double> potentials(int order, const std::vector<Point>& sources, const std::vector<double>& charges,
                               const std::vector<Point>& targets) {
  using Batch = fmm::Batch<double>;
  const auto expansion = [&] { return fmm::Expansions<double>("expansion", 1, fmm::coefficient_count(order)); };
  const Kokkos::View<double*> result("potentials", targets.size());
  // [chain]
  const Kokkos::DefaultExecutionSpace space;
  const auto child = expansion(), parent = expansion(), far_parent = expansion(), far_child = expansion();
  fmm::p2m(space, one_cell(source_leaf, sources), example::to_device("charges", charges), child);
  fmm::m2m(space, Batch{child, vectors({source_leaf - source_parent}), parent}, fmm::Symmetry::real);
  fmm::m2l(space, Batch{parent, vectors({source_parent - target_parent}), far_parent}, fmm::Symmetry::real);
  fmm::l2l(space, Batch{far_parent, vectors({target_parent - target_leaf}), far_child}, fmm::Symmetry::real);
  fmm::l2p(space, one_cell(target_leaf, targets), far_child, result);
  // [end]
  return example::to_host(result);
}

bool converge() {
  const auto sources = cloud(source_leaf, 200);
  const auto targets = cloud(target_leaf, 100);
  const std::vector<double> charges(sources.size(), 1.0 / static_cast<double>(sources.size()));  // They sum to 1.
  const double a = radius(sources, source_parent);
  const double b = radius(targets, target_parent);
  const double rho = length(target_parent - source_parent);

  bool right = true;
  double previous = INFINITY;
  std::printf(" P     error     bound\n");
  for (int order = 0; order <= 20; ++order) {
    const auto found = potentials(order, sources, charges, targets);
    double error = 0;
    for (std::size_t t = 0; t < targets.size(); ++t) {
      double exact = 0;
      for (std::size_t s = 0; s < sources.size(); ++s) exact += charges[s] / length(targets[t] - sources[s]);
      error = std::isnan(found[t]) ? INFINITY : std::max(error, std::abs(found[t] - exact));
    }
    const double bound = (std::pow(a / (rho - b), order + 1) + std::pow(b / (rho - a), order + 1)) / (rho - a - b);
    std::printf("%2d  %8.1e  %8.1e\n", order, error, bound);
    right = right && error <= bound && error < previous;
    previous = error;
  }
  return right && previous <= 1e-9;
}

int main(int argc, char** argv) { return example::run(argc, argv, converge); }
