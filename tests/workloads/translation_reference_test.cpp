// The reference judges every contraction kernel, so it is itself held to pinned values and to physics.
#include <gtest/gtest.h>

#include <cmath>

#include "arrays/generate.hpp"
#include "workloads/contraction/reference.hpp"

namespace perch::app::greengard {
namespace {

using fmm::Operator;

struct Charge {
  Wide q;
  Vector at;
};
using Cloud = std::vector<Charge>;

Vector minus(const Vector& a, const Vector& b) { return {a[0] - b[0], a[1] - b[1], a[2] - b[2]}; }

/// 12 charges of at most 1 in size, within sqrt(3)/2 of the origin.
Cloud unit_box_cloud() {
  std::uint64_t counter = 0;
  const auto next = [&] { return static_cast<Wide>(random_bits(7, counter++) % 1001) / 1000 - 0.5L; };
  Cloud cloud(12);
  for (Charge& charge : cloud) charge = {2 * next(), {next(), next(), next()}};
  return cloud;
}

Expansion p2m(const Cloud& cloud, const Vector& centre, int order) {
  Expansion out(fmm::coefficient_count(order));
  for (const Charge& charge : cloud) {
    const Vector v = minus(charge.at, centre);
    const Expansion y = harmonics(v, order);
    for (int n = 0; n <= order; ++n) {
      for (int m = -n; m <= n; ++m) out[slot(n, m)] += charge.q * std::pow(length(v), n) * y[slot(n, -m)];
    }
  }
  return out;
}

enum class Series { multipole, local };

Complex potential(Series series, const Expansion& expansion, int order, const Vector& v) {
  const Expansion y = harmonics(v, order);
  Complex sum = 0;
  for (int n = 0; n <= order; ++n) {
    const Wide radial = std::pow(length(v), series == Series::local ? n : -n - 1);
    for (int m = -n; m <= n; ++m) sum += expansion[slot(n, m)] * y[slot(n, m)] * radial;
  }
  return sum;
}

Wide direct_potential(const Cloud& cloud, const Vector& x) {
  Wide sum = 0;
  for (const Charge& charge : cloud) sum += charge.q / length(minus(x, charge.at));
  return sum;
}

Wide total_difference(const Expansion& a, const Expansion& b) {
  Wide total = 0;
  for (std::size_t i = 0; i < a.size(); ++i) total += std::abs(a[i] - b[i]);
  return total;
}

TEST(TranslationReference, GivesThePinnedMomentsOfOneCharge) {
  Expansion at_the_charge(9);
  at_the_charge[0] = 1;
  for (const Expansion& moments : {p2m({{1, {1, 2, 3}}}, {}, 2), translate(Operator::m2m, at_the_charge, {1, 2, 3})}) {
    EXPECT_LT(std::abs(moments[slot(1, 0)] - 3.0L), 1e-14);
    EXPECT_LT(std::abs(moments[slot(1, 1)] - Complex(-1, 2) / std::sqrt(2.0L)), 1e-14);
    EXPECT_LT(std::abs(moments[slot(1, -1)] - Complex(-1, -2) / std::sqrt(2.0L)), 1e-14);
    EXPECT_LT(std::abs(moments[slot(2, 0)] - 6.5L), 1e-14);
    EXPECT_LT(std::abs(moments[slot(2, 1)] - Complex(-1, 2) * std::sqrt(13.5L)), 1e-14);
  }
}

TEST(TranslationReference, M2mOfP2mIsP2mAboutTheNewCentre) {
  const Cloud cloud = unit_box_cloud();
  for (const Vector& centre : {Vector{0.2, -0.3, 0.1}, Vector{0, 0, 0.4}, Vector{0, 0, -0.4}, Vector{0.4, 0, 0}}) {
    const Expansion moved = translate(Operator::m2m, p2m(cloud, {}, fmm::max_order), minus({}, centre));
    EXPECT_LT(total_difference(moved, p2m(cloud, centre, fmm::max_order)), 1e-13);
  }
}

TEST(TranslationReference, AZeroShiftIsTheIdentity) {
  const Expansion in = p2m(unit_box_cloud(), {}, 12);
  EXPECT_LT(total_difference(translate(Operator::m2m, in, {}), in), 1e-15);
  EXPECT_LT(total_difference(translate(Operator::l2l, in, {}), in), 1e-15);
}

TEST(TranslationReference, L2lKeepsThePolynomial) {
  const Expansion local = p2m(unit_box_cloud(), {}, 14);
  const Vector centre{0.3, 0.2, -0.4};
  const Vector x{-0.1, 0.7, 0.5};
  const Expansion moved = translate(Operator::l2l, local, minus({}, centre));
  EXPECT_LT(std::abs(potential(Series::local, moved, 14, minus(x, centre)) - potential(Series::local, local, 14, x)),
            1e-14);
}

TEST(TranslationReference, PotentialsStayWithinTheTruncationBounds) {
  const Cloud cloud = unit_box_cloud();
  const auto charge = static_cast<Wide>(cloud.size());
  const Vector centre{2, -3, 1.5};
  const Vector x{2.3, -2.6, 1.1};
  const Wide a = std::sqrt(0.75L);
  const Wide b = length(minus(x, centre));
  const Wide rho = length(centre);
  const Wide exact = direct_potential(cloud, x);
  for (int order = 0; order <= 20; order += 4) {
    const Expansion multipole = p2m(cloud, {}, order);
    const Expansion local = translate(Operator::m2l, multipole, minus({}, centre));
    EXPECT_LT(std::abs(potential(Series::multipole, multipole, order, x) - exact),
              charge / (length(x) - a) * std::pow(a / length(x), order + 1));
    EXPECT_LT(std::abs(potential(Series::local, local, order, minus(x, centre)) - exact),
              charge / (rho - a - b) * (std::pow(a / (rho - b), order + 1) + std::pow(b / (rho - a), order + 1)));
  }
}

TEST(TranslationReference, M2lIsTheFullSumAndNotTheTriangularOne) {
  Expansion top_degree(9);
  top_degree[slot(2, 0)] = 1;
  EXPECT_LT(std::abs(translate(Operator::m2l, top_degree, {0, 0, 2})[slot(2, 0)] - 6.0L / 32), 1e-15);
}

TEST(TranslationReference, MagnitudesBoundEveryDegreeAndAChargeInLineAttainsThem) {
  const Expansion scattered = p2m(unit_box_cloud(), {}, 10);
  const Expansion in_line = p2m({{1, {0.25, 0.5, -0.25}}}, {}, 10);
  for (const Operator op : {Operator::m2m, Operator::m2l, Operator::l2l}) {
    const Wide s = op == Operator::m2m ? 0.25 : op == Operator::m2l ? -1 : -0.25;
    const Vector shift{s, 2 * s, -s};
    const auto share_of_bound = [&](const Expansion& in, int j) {
      return norms(translate(op, in, shift))[j] / magnitudes(op, norms(in), length(shift))[j];
    };
    for (int j = 0; j <= 10; ++j) {
      EXPECT_LT(share_of_bound(scattered, j), 1 + 1e-14);
      EXPECT_LT(std::abs(share_of_bound(in_line, j) - 1), 1e-14);
    }
  }
}

}  // namespace
}  // namespace perch::app::greengard
