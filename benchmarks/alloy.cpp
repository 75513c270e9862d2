// Embedded-atom forces in a warm face-centred cubic alloy. Each element's density, and each pair of elements' potential
// times the distance, is a cubic spline on one even axis.

#include "functions.hpp"

namespace bench {
namespace eam {

constexpr double cutoff = 4.95;
constexpr double skin = 1;
constexpr double site_spacing = 1.8;

/// What two atoms need of the splines.
struct Terms {
  double pair;
  double pair_slope;
  double density_slope[2];
};

struct Interval {
  int first;
  double weight;

  KOKKOS_FUNCTION Interval(double position, int knots)
      : first(clamp(static_cast<int>(position), 0, knots - 2)), weight(position - first) {}
};

/// Seven coefficients for each interval, in Views of the default layout: three of the derivative, four of the value.
template <class Table>
struct Plain {
  const Table& density;
  const Table& pair;
  double per_step;

  KOKKOS_FUNCTION Terms operator()(double distance, int a, int b, int p) const {
    const Interval at(distance * per_step, pair.extent_int(1));
    const int m = at.first;
    const double t = at.weight;
    const auto slope = [&](const Table& c, int f) { return (c(f, m, 0) * t + c(f, m, 1)) * t + c(f, m, 2); };
    return {((pair(p, m, 3) * t + pair(p, m, 4)) * t + pair(p, m, 5)) * t + pair(p, m, 6),
            slope(pair, p),
            {slope(density, a), slope(density, b)}};
  }
};

/// A knot's value, and its derivative times the step.
using Knot = perch::Pack<double, 2>;

struct Cubic {
  double c[4];
  KOKKOS_FUNCTION Cubic(const Knot left, const Knot right)
      : c{left[0], left[1], 3 * (right[0] - left[0]) - 2 * left[1] - right[1],
          left[1] + right[1] - 2 * (right[0] - left[0])} {}
  KOKKOS_FUNCTION double value(double t) const { return ((c[3] * t + c[2]) * t + c[1]) * t + c[0]; }
  KOKKOS_FUNCTION double rise(double t) const { return (3 * c[3] * t + 2 * c[2]) * t + c[1]; }
};

/// 16 bytes for each knot in place of 56, in wide loads. The pairs follow the densities.
struct ByHand {
  Kokkos::View<const Knot*> table;
  int elements;
  int knots;
  double per_step;

  KOKKOS_FUNCTION Terms operator()(double distance, int a, int b, int p) const {
    const Interval at(distance * per_step, knots);
    const auto cubic = [&](int f) { return Cubic(table(f * knots + at.first), table(f * knots + at.first + 1)); };
    const Cubic pair = cubic(elements + p);
    return {pair.value(at.weight),
            pair.rise(at.weight) * per_step,
            {cubic(a).rise(at.weight) * per_step, cubic(b).rise(at.weight) * per_step}};
  }
};

struct OnPerch {
  perch::CubicFamily<double> splines;  ///< The pairs follow the densities.
  int elements;

  KOKKOS_FORCEINLINE_FUNCTION Terms operator()(double distance, int a, int b, int p) const {
    const auto at = splines.locate(distance);
    const auto [value, derivative] = splines(elements + p, at);
    return {value, derivative, {splines(a, at).derivative, splines(b, at).derivative}};
  }
};

struct Crystal {
  static constexpr int most_neighbours = 78;
  int cells;  ///< Along an edge. The sites are the points of a grid twice as fine whose indices have an even sum.
  int elements;
  Kokkos::View<double* [3], Kokkos::LayoutRight> position { "position", static_cast<std::size_t>(work()) };
  Kokkos::View<int*> element{"element", position.extent(0)};
  Kokkos::View<int*> degree{"degree", position.extent(0)};
  Kokkos::View<int**> neighbour{"neighbour", position.extent(0), most_neighbours};
  Kokkos::View<double*> embedding_slope{"embedding", position.extent(0)};
  Kokkos::View<int*> pair_of{"pair of", static_cast<std::size_t>(elements* elements)};
  Kokkos::View<double* [4]> out { "force and energy", position.extent(0) };

  int work() const { return 4 * cells * cells * cells; }

  template <class Splines>
  KOKKOS_FORCEINLINE_FUNCTION void run(int i, const Splines& splines) const {
    const double own[] = {position(i, 0), position(i, 1), position(i, 2)};
    const double own_slope = embedding_slope(i);
    const int a = element(i);
    double sum[4] = {};
    for (int k = 0, count = degree(i); k < count; ++k) {
      const int j = neighbour(i, k);
      const double d[] = {own[0] - position(j, 0), own[1] - position(j, 1), own[2] - position(j, 2)};
      const double square = d[0] * d[0] + d[1] * d[1] + d[2] * d[2];
      if (square >= cutoff * cutoff) continue;
      const double distance = std::sqrt(square);
      const double inverse = 1 / distance;
      const int b = element(j);
      const Terms terms = splines(distance, a, b, pair_of(a * elements + b));
      const double energy = terms.pair * inverse;
      const double force = -inverse * (own_slope * terms.density_slope[1] + (terms.pair_slope - energy) * inverse +
                                       embedding_slope(j) * terms.density_slope[0]);
      for (int axis = 0; axis < 3; ++axis) sum[axis] += force * d[axis];
      sum[3] += energy / 2;
    }
    for (int k = 0; k < 4; ++k) out(i, k) = sum[k];
  }
};

struct CrystalInTables : Crystal {
  double per_step;
  template <class Table>
  KOKKOS_FUNCTION void operator()(int i, const Table& density, const Table& pair) const {
    run(i, Plain<Table>{density, pair, per_step});
  }
};

/// Places an atom, and lists the sites within the cutoff and the skin.
struct FillCrystal : Crystal {
  KOKKOS_FUNCTION void operator()(int i) const {
    const int side = 2 * cells;
    const int row = i / cells;
    const int site[] = {2 * (i % cells) + (row % side + row / side) % 2, row % side, row / side};
    for (int axis = 0; axis < 3; ++axis) {
      position(i, axis) =
          site_spacing * site[axis] + 0.4 * (random_unit(8 * i + axis) + random_unit(8 * i + 3 + axis) - 1);
    }
    element(i) = static_cast<int>(random_bits(8 * i + 6) % elements);
    embedding_slope(i) = -0.5 - random_unit(8 * i + 7);
    if (i < elements * elements) pair_of(i) = i / elements + i % elements;
    for (int nearby = 0; nearby < 7 * 7 * 7; ++nearby) {
      const int other[] = {site[0] + nearby % 7 - 3, site[1] + nearby / 7 % 7 - 3, site[2] + nearby / 49 - 3};
      int square = 0;
      bool inside = true;
      for (int axis = 0; axis < 3; ++axis) {
        square += (other[axis] - site[axis]) * (other[axis] - site[axis]);
        inside = inside && other[axis] >= 0 && other[axis] < side;
      }
      if (inside && square > 0 && square % 2 == 0 && site_spacing * std::sqrt(1.0 * square) <= cutoff + skin)
        neighbour(i, degree(i)++) = (other[2] * side + other[1]) * cells + other[0] / 2;
    }
  }
};

/// The coefficients of `count` splines, from number `first` on.
Kokkos::View<double** [7]> coefficients(const std::vector<Knot>& table, int first, int count, int knots) {
  Kokkos::View<double** [7]> all(std::string(first == 0 ? "density" : "pair"), count, knots);
  const auto host = Kokkos::create_mirror_view(all);
  const double per_step = (knots - 1) / cutoff;
  for (int f = 0; f < count; ++f) {
    for (int m = 0; m + 1 < knots; ++m) {
      const auto& [c] = Cubic(table[(first + f) * knots + m], table[(first + f) * knots + m + 1]);
      const double seven[] = {3 * c[3] * per_step, 2 * c[2] * per_step, c[1] * per_step, c[3], c[2], c[1], c[0]};
      for (int k = 0; k < 7; ++k) host(f, m, k) = seven[k];
    }
  }
  Kokkos::deep_copy(all, host);
  return all;
}

/// One or two elements.
void race_alloy(const std::string& name, int cells, int elements, int knots) {
  const Crystal crystal{cells, elements};
  Kokkos::parallel_for("crystal", crystal.work(), FillCrystal{crystal});
  const int pairs = 2 * elements - 1;
  const double per_step = (knots - 1) / cutoff;
  std::vector<double> values;
  std::vector<double> derivatives;
  std::vector<Knot> table;
  for (int f = 0; f < elements + pairs; ++f) {
    for (int m = 0; m < knots; ++m) {
      const double gap = cutoff - m / per_step;
      const double decay = 0.8 + 0.1 * f;
      const double fall = std::exp(-decay * m / per_step);
      values.push_back(gap * gap * fall);
      derivatives.push_back(-(2 + decay * gap) * gap * fall);
      table.push_back({{values.back(), derivatives.back() / per_step}});
    }
  }
  const ByHand by_hand{to_device("knots", table), elements, knots, per_step};
  const auto axis = perch::Axis<double>::even(0, cutoff, knots, perch::Outside::clamp);
  const OnPerch model{{"splines", axis, values, derivatives}, elements};
  compare_members(name, with_functions(name, {in_kokkos("hand", "knots", crystal, by_hand)}, crystal, model),
                  CrystalInTables{crystal, per_step}, coefficients(table, 0, elements, knots),
                  coefficients(table, elements, pairs, knots));
}

}  // namespace eam

void alloy(bool small) {
  const int cells = small ? 4 : on_cpu ? 13 : 64;
  eam::race_alloy("alloy 55 KiB", cells, 1, 501);
  eam::race_alloy("alloy 547 KiB", cells, 2, 2001);
}

}  // namespace bench
