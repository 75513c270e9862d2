// A lattice Boltzmann step on D3Q19 in a periodic box: each cell pulls from its neighbours, and relaxes.

#include "compare.hpp"

namespace bench {

struct Link {
  double weight;
  std::int16_t x, y, z;
};

/// The rest link, the six along an axis, and the twelve across a face.
struct MakeLink {
  KOKKOS_FORCEINLINE_FUNCTION constexpr Link operator()(int q) const {
    const int axis = q < 7 ? (q + 5) / 2 % 3 : (q - 7) / 4;
    const auto first = static_cast<std::int16_t>(q == 0 ? 0 : q % 2 * 2 - 1);
    const auto second = static_cast<std::int16_t>(q < 7 ? 0 : (q - 7) / 2 % 2 * 2 - 1);
    const double weight = q == 0 ? 1.0 / 3 : q < 7 ? 1.0 / 18 : 1.0 / 36;
    return axis == 0   ? Link{weight, first, second, 0}
           : axis == 1 ? Link{weight, 0, first, second}
                       : Link{weight, second, 0, first};
  }
};

struct LatticeStep {
  static constexpr int links_per_cell = 19;
  using Data = Link[links_per_cell];
  using Field = Kokkos::View<double****, Kokkos::LayoutLeft>;
  Field::const_type before;
  Field after;
  int edge;

  int work() const { return edge * edge * edge; }

  template <class Table>
  KOKKOS_FUNCTION void operator()(int cell, const Table& links) const {
    const int x = cell % edge;
    const int y = cell / edge % edge;
    const int z = cell / edge / edge;
    const auto around = [this](int i) { return i == edge ? 0 : i < 0 ? edge - 1 : i; };
    double f[links_per_cell];
    double density = 0;
    double u[3] = {};
    PERCH_UNROLL
    for (int q = 0; q < links_per_cell; ++q) {
      const Link link = links(q);
      f[q] = before(around(x - link.x), around(y - link.y), around(z - link.z), q);
      density += f[q];
      u[0] += link.x * f[q];
      u[1] += link.y * f[q];
      u[2] += link.z * f[q];
    }
    const double volume = 1 / density;
    for (double& component : u) component *= volume;
    const double at_rest = 1 - 1.5 * (u[0] * u[0] + u[1] * u[1] + u[2] * u[2]);
    PERCH_UNROLL
    for (int q = 0; q < links_per_cell; ++q) {
      const Link link = links(q);
      const double along = link.x * u[0] + link.y * u[1] + link.z * u[2];
      const double equilibrium = link.weight * density * (at_rest + 3 * along + 4.5 * along * along);
      after(x, y, z, q) = f[q] + 1.6 * (equilibrium - f[q]);
    }
  }
};

void lattice_step(bool small) {
  const int edge = small ? 11 : 192;
  const auto field = [&] { return LatticeStep::Field("field", edge, edge, edge, LatticeStep::links_per_cell); };
  const LatticeStep kernel{randomly_filled(field()), field(), edge};
  const auto links = tabulate<LatticeStep>(MakeLink{});
  std::vector<Form> forms = forms_by_hand(kernel, links);
  add_forms(forms, "immediate", kernel, AsItIs<MakeLink>{});
  compare("lattice_step", forms, kernel, perch::Table<Link, MakeLink>("links", 1, LatticeStep::links_per_cell, {}),
          kernel.after);
}

}  // namespace bench
