// An equation of state over (log density, electron fraction, log temperature), stored variable by variable. Each cell
// finds its temperature from its energy by bisection, and then interpolates three more variables.

#include "members.hpp"

namespace bench {

struct EquationOfState {
  static constexpr int variables = 7;
  static constexpr int energy = 5;
  Kokkos::View<double**, Kokkos::LayoutRight> in;   // Two coordinates from 0 to 1 and the energy, by cell.
  Kokkos::View<double**, Kokkos::LayoutRight> out;  // The temperature and three variables, by cell.

  int work() const { return in.extent_int(1); }

  struct Interval {
    int first;
    double weight;
  };

  KOKKOS_FUNCTION static Interval locate(double coordinate, int knots) {
    const double place = coordinate * (knots - 1);
    const int first = static_cast<int>(place) < knots - 2 ? static_cast<int>(place) : knots - 2;
    return {first, place - first};
  }

  template <class Table>
  KOKKOS_FUNCTION void operator()(int cell, const Table& table) const {
    const Interval r = locate(in(0, cell), table.extent_int(1));
    const Interval y = locate(in(1, cell), table.extent_int(2));
    const auto at_knot = [&](int variable, int t) {
      const auto along_y = [&](int i) {
        return (1 - y.weight) * table(variable, i, y.first, t) + y.weight * table(variable, i, y.first + 1, t);
      };
      return (1 - r.weight) * along_y(r.first) + r.weight * along_y(r.first + 1);
    };
    const double wanted = in(2, cell);
    int low = 0;
    for (int high = table.extent_int(3) - 1; high - low > 1;) {
      const int middle = (low + high) / 2;
      (at_knot(energy, middle) <= wanted ? low : high) = middle;
    }
    const double below = at_knot(energy, low);
    const double weight = (wanted - below) / (at_knot(energy, low + 1) - below);
    out(0, cell) = std::exp((low + weight) / 16);
    for (int k = 0; k < 3; ++k)
      out(k + 1, cell) = (1 - weight) * at_knot(3 * k, low) + weight * at_knot(3 * k, low + 1);
  }
};

namespace {

using Variables = Kokkos::View<double****, Kokkos::LayoutRight>;

/// Every variable rises along each axis.
struct FillVariables {
  Variables table;
  KOKKOS_FUNCTION void operator()(int variable, int r, int y, int t) const {
    table(variable, r, y, t) = 0.01 * (variable + r) / table.extent(1) + 0.001 * y + 1.0 * t / table.extent(3);
  }
};

/// Neighbouring cells differ by 1% if the state is smooth, and are unrelated otherwise.
struct FillCells {
  decltype(EquationOfState::in) in;
  double noise;
  KOKKOS_FUNCTION void operator()(int cell) const {
    for (int axis = 0; axis < 3; ++axis)
      in(axis, cell) =
          (1 - noise) * (0.5 + 0.45 * std::sin(1e-4 * (axis + 1) * cell)) + noise * random_unit(3 * cell + axis);
  }
};

}  // namespace

void equation_of_state(bool small) {
  using Cells = decltype(EquationOfState::in);
  const int cells = small ? 500 : work_items(1 << 23);
  const EquationOfState kernel{Cells("in", 3, cells), Cells("out", 4, cells)};
  for (const bool large : {true, false}) {
    if (small && large) continue;
    const Variables table("eos", EquationOfState::variables, large ? 300 : 24, large ? 60 : 6, large ? 80 : 24);
    Kokkos::parallel_for(
        "table",
        Kokkos::MDRangePolicy<Kokkos::Rank<4>>(
            {0, 0, 0, 0}, {table.extent_int(0), table.extent_int(1), table.extent_int(2), table.extent_int(3)}),
        FillVariables{table});
    for (const bool smooth : {true, false}) {
      Kokkos::parallel_for("cells", cells, FillCells{kernel.in, smooth ? 0.01 : 1});
      compare_members(std::string(large ? "eos 77 MiB" : "eos 189 KiB") + (smooth ? " smooth" : " scattered"), kernel,
                      table);
    }
  }
}

}  // namespace bench
