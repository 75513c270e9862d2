// The mass operator of hexahedra of degree 5, by sum factorisation: to the quadrature points, weighted, and back.

#include "compare.hpp"

namespace bench {

struct FiniteElements {
  static constexpr int nodes = 6;
  static constexpr int points = 8;
  static constexpr int buffer_size = points * points * (points + 1);
  using Data = double[points][nodes];
  using Rows = Kokkos::View<double**, Kokkos::LayoutRight>;
  Rows::const_type in;
  Rows::const_type weights;
  Rows out;

  Teams work() const { return {in.extent_int(0), on_cpu ? 1 : points * points}; }

  std::size_t team_shmem_size(int /*team_size*/) const { return (2 * buffer_size + 1) * sizeof(double); }

  /// Applies the basis or its transpose along `Lines` lines of `In` values: `from(line, k)` becomes `to(line, o)`.
  template <int In, int Lines, class Table, class From, class To>
  KOKKOS_FORCEINLINE_FUNCTION static void contract(const Team& team, const Table& basis, const From& from,
                                                   const To& to) {
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, Lines), [&](int line) {
      double values[In];
      PERCH_UNROLL
      for (int k = 0; k < In; ++k) values[k] = from(line, k);
      PERCH_UNROLL
      for (int o = 0; o < nodes + points - In; ++o) {
        double sum = 0;
        PERCH_UNROLL
        for (int k = 0; k < In; ++k) sum += values[k] * (In == nodes ? basis(o, k) : basis(k, o));
        to(line, o, sum);
      }
    });
    team.team_barrier();
  }

  template <class Table>
  KOKKOS_FUNCTION void operator()(const Team& team, const Table& basis) const {
    constexpr int n = nodes;
    constexpr int p = points;
    const int element = team.league_rank();
    auto* first = static_cast<double*>(team.team_scratch(0).get_shmem(2 * buffer_size * sizeof(double)));
    double* second = first + buffer_size;
    // Rows are padded against bank conflicts.
    const auto a = [=](int z, int y, int x) -> double& { return first[(z * p + y) * (p + 1) + x]; };
    const auto b = [=](int z, int y, int x) -> double& { return second[(z * p + y) * (p + 1) + x]; };

    contract<n, n * n>(
        team, basis, [&](int l, int z) { return in(element, z * n * n + l); },
        [&](int l, int z, double v) { a(z, l / n, l % n) = v; });
    contract<n, p * n>(
        team, basis, [&](int l, int x) { return a(l / n, l % n, x); },
        [&](int l, int x, double v) { b(l / n, l % n, x) = v; });
    contract<n, p * p>(
        team, basis, [&](int l, int y) { return b(l / p, y, l % p); },
        [&](int l, int y, double v) { a(l / p, y, l % p) = v * weights(element, y * p * p + l); });
    contract<p, p * p>(
        team, basis, [&](int l, int y) { return a(l / p, y, l % p); },
        [&](int l, int y, double v) { b(l / p, y, l % p) = v; });
    contract<p, p * n>(
        team, basis, [&](int l, int x) { return b(l / n, l % n, x); },
        [&](int l, int x, double v) { a(l / n, l % n, x) = v; });
    contract<p, n * n>(
        team, basis, [&](int l, int z) { return a(z, l / n, l % n); },
        [&](int l, int z, double v) { out(element, z * n * n + l) = v; });
  }
};

void finite_elements(bool small) {
  using Rows = FiniteElements::Rows;
  constexpr int n = FiniteElements::nodes;
  constexpr int p = FiniteElements::points;
  const int elements = small ? 50 : 1 << 17;
  const FiniteElements kernel{randomly_filled(Rows("in", elements, n * n * n)),
                              randomly_filled(Rows("weights", elements, p * p * p)), Rows("out", elements, n * n * n)};
  const auto basis = tabulate<FiniteElements>([](int i) {
    const int point = i / n;
    return std::cos(i % n * (point + 0.5) * std::acos(-1.0) / p) / 3;
  });
  compare("finite_elements", kernel, basis, kernel.out);
}

}  // namespace bench
