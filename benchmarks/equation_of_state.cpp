// An equation of state of seven variables over (log density, electron fraction, log temperature), on even axes. Each
// cell finds its temperature from its energy, and then interpolates three more variables.

#include "functions.hpp"

namespace bench {
namespace eos {

enum Variable { log_pressure, entropy, log_energy = 5, sound_speed, variables };
template <class Data>
using InOrder = Kokkos::View<Data, Kokkos::LayoutRight>;

struct State {
  double temperature;
  double pressure;
  double entropy;
  double sound_speed;
};

struct Interval {
  int first;
  double weight;
};

struct EvenAxis {
  double first;
  double last;
  int knots;
  double step = (last - first) / (knots - 1);
  double per_step = 1 / step;

  KOKKOS_FUNCTION double at(double position) const { return first + position * step; }
  KOKKOS_FUNCTION Interval locate(double x) const {
    const double position = clamp((x - first) * per_step, 0.0, knots - 1.0);
    const int index = clamp(static_cast<int>(position), 0, knots - 2);
    return {index, position - index};
  }
  perch::Axis<double> on_perch() const { return perch::Axis<double>::even(first, last, knots, perch::Outside::clamp); }
};

/// The table stored variable by variable, and inverted by bisection.
template <class Table>
struct Column {
  const Table& table;
  Interval r;
  Interval y;

  KOKKOS_FUNCTION double at_knot(int variable, int t) const {
    const auto along_y = [&](int i) {
      return (1 - y.weight) * table(variable, i, y.first, t) + y.weight * table(variable, i, y.first + 1, t);
    };
    return (1 - r.weight) * along_y(r.first) + r.weight * along_y(r.first + 1);
  }

  KOKKOS_FUNCTION double at(int variable, Interval t) const {
    return (1 - t.weight) * at_knot(variable, t.first) + t.weight * at_knot(variable, t.first + 1);
  }

  KOKKOS_FUNCTION Interval invert(double wanted, int low, int high) const {
    double ends[] = {at_knot(log_energy, low), at_knot(log_energy, high)};
    while (low + 1 < high) {
      const int middle = (low + high) / 2;
      if (const double found = at_knot(log_energy, middle); found <= wanted) {
        low = middle;
        ends[0] = found;
      } else {
        high = middle;
        ends[1] = found;
      }
    }
    return {low, clamp((wanted - ends[0]) / (ends[1] - ends[0]), 0.0, 1.0)};
  }
};

struct Grid {
  EvenAxis density;
  EvenAxis fraction;
  EvenAxis temperature;

  template <class Table>
  KOKKOS_FUNCTION Column<Table> column(const Table& table, double rho, double ye) const {
    return {table, density.locate(std::log(rho)), fraction.locate(ye)};
  }
};

/// As production codes write it: each variable is a function of the physical temperature.
template <class Table>
struct Plain {
  const Grid& grid;
  const Table& table;

  KOKKOS_FUNCTION State state(double rho, double ye, double energy) const {
    const Column<Table> column = grid.column(table, rho, ye);
    const Interval root = column.invert(std::log(energy), 0, grid.temperature.knots - 1);
    const double temperature = std::exp(grid.temperature.at(root.first + root.weight));
    const Interval t = grid.temperature.locate(std::log(temperature));
    return {temperature, std::exp(column.at(log_pressure, t)), column.at(entropy, t), column.at(sound_speed, t)};
  }
};

/// The three variables share a node of 32 bytes, and a guide brackets the root for each column and bin of energy.
struct ByHand {
  using Node = perch::Pack<double, 4>;
  using Bracket = perch::Pack<std::uint8_t, 2>;
  Grid grid;
  InOrder<const double****> table;
  InOrder<Node***> nodes;
  EvenAxis bins;
  InOrder<Bracket***> guide;  ///< Empty for plain bisection.

  KOKKOS_FUNCTION State state(double rho, double ye, double energy) const {
    const auto column = grid.column(table, rho, ye);
    const Interval r = column.r;
    const Interval y = column.y;
    const double wanted = std::log(energy);
    Bracket bracket{{0, static_cast<std::uint8_t>(grid.temperature.knots - 1)}};
    if (guide.data() != nullptr) bracket = guide(r.first, y.first, bins.locate(wanted).first);
    const Interval t = column.invert(wanted, bracket[0], bracket[1]);
    double sum[3] = {};
    for (int corner = 0; corner < 8; ++corner) {
      const int side[] = {corner / 4, corner / 2 % 2, corner % 2};
      const Node node = nodes(r.first + side[0], y.first + side[1], t.first + side[2]);
      const double weight = (side[0] == 1 ? r.weight : 1 - r.weight) * (side[1] == 1 ? y.weight : 1 - y.weight) *
                            (side[2] == 1 ? t.weight : 1 - t.weight);
      for (int k = 0; k < 3; ++k) sum[k] += weight * node[k];
    }
    return {std::exp(grid.temperature.at(t.first + t.weight)), std::exp(sum[0]), sum[1], sum[2]};
  }

  /// Fills the nodes and the guide of one column.
  KOKKOS_FUNCTION void operator()(int column) const {
    const int r = column / grid.fraction.knots;
    const int y = column % grid.fraction.knots;
    const int knots = grid.temperature.knots;
    for (int t = 0; t < knots; ++t)
      nodes(r, y, t) = {{table(log_pressure, r, y, t), table(entropy, r, y, t), table(sound_speed, r, y, t), 0}};
    if (r == guide.extent_int(0) || y == guide.extent_int(1)) return;
    for (int bin = 0; bin < guide.extent_int(2); ++bin) {
      int low = bin == 0 ? 0 : knots - 2;
      int high = bin + 1 == guide.extent_int(2) ? knots - 1 : 1;
      for (int corner = 0; corner < 4; ++corner) {
        const auto energy = [&](int t) { return table(log_energy, r + corner / 2, y + corner % 2, t); };
        while (low > 0 && energy(low) > bins.at(bin - 1e-6)) --low;
        while (high + 1 < knots && energy(high) < bins.at(bin + 1 + 1e-6)) ++high;
      }
      guide(r, y, bin) = {{static_cast<std::uint8_t>(low), static_cast<std::uint8_t>(high)}};
    }
  }
};

struct OnPerch {
  perch::Interpolant<double, 3> energy;
  perch::Interpolant<double, 3, 3> others;

  KOKKOS_FUNCTION State state(double rho, double ye, double e) const {
    const perch::Location<double> r = energy.axis(0).locate(std::log(rho));
    const perch::Location<double> y = energy.axis(1).locate(ye);
    const perch::Location<double> t = energy.locate_inverse<2>(std::log(e), r, y);
    const Kokkos::Array<double, 3> found = others(r, y, t);
    return {std::exp(energy.axis(2).coordinate(t)), std::exp(found[0]), found[1], found[2]};
  }
};

struct Recover {
  InOrder<double**> in;   // Density, electron fraction and energy, by cell.
  InOrder<double**> out;  // A State, by cell.

  int work() const { return in.extent_int(1); }

  template <class Model>
  KOKKOS_FORCEINLINE_FUNCTION void run(int cell, const Model& model) const {
    const State state = model.state(in(0, cell), in(1, cell), in(2, cell));
    out(0, cell) = state.temperature;
    out(1, cell) = state.pressure;
    out(2, cell) = state.entropy;
    out(3, cell) = state.sound_speed;
  }
};

struct RecoverFromTable : Recover {
  Grid grid;
  template <class Table>
  KOKKOS_FUNCTION void operator()(int cell, const Table& table) const {
    run(cell, Plain<Table>{grid, table});
  }
};

/// Cold nuclear matter, an ideal gas and radiation.
struct FillTable {
  Grid grid;
  InOrder<double****> table;

  KOKKOS_FUNCTION void operator()(int column) const {
    const int r = column / grid.fraction.knots;
    const int y = column % grid.fraction.knots;
    const double rho = std::exp(grid.density.at(r));
    const double ye = grid.fraction.at(y);
    const double cold = 1 + 90 * std::cbrt(rho * rho) * (1 + ye);
    for (int t = 0; t < grid.temperature.knots; ++t) {
      const double temperature = std::exp(grid.temperature.at(t));
      const double gas = 1.5 * (1 + ye) * temperature;
      const double radiation = 2e-7 * std::pow(temperature, 4) / rho;
      for (int v = 0; v < variables; ++v) table(v, r, y, t) = v + ye * gas / cold + std::log(1 + radiation);
      table(log_energy, r, y, t) = std::log(cold + gas + radiation);
      table(log_pressure, r, y, t) = std::log(rho * (cold + 2 * gas + radiation) / 3);
    }
  }
};

/// A star on a mesh of 128 x 128 x n cells, with `noise` of each axis's range added. A few energies are off the table.
struct FillCells {
  Grid grid;
  InOrder<const double****> table;
  InOrder<double**> in;
  double noise;

  KOKKOS_FUNCTION void operator()(int cell) const {
    const int row = cell / 128;
    const double point[] = {cell % 128 / 64.0 - 1, row % 128 / 64.0 - 1, 2.0 * cell / in.extent(1) - 1};
    const double radius = std::sqrt((point[0] * point[0] + point[1] * point[1] + point[2] * point[2]) / 3);
    const auto coordinate = [&](const EvenAxis& axis, int number, double smooth) {
      return axis.at((axis.knots - 1) * ((1 - noise) * smooth + noise * random_unit(3 * cell + number)));
    };
    in(0, cell) = std::exp(coordinate(grid.density, 0, 1 - radius));
    in(1, cell) = coordinate(grid.fraction, 1, radius);
    const double t = coordinate(grid.temperature, 2, 0.5 + 0.4 * std::sin(5 * radius + point[0]));
    const double energy = grid.column(table, in(0, cell), in(1, cell)).at(log_energy, grid.temperature.locate(t));
    in(2, cell) = cell % 997 > 1 ? std::exp(energy) : cell % 997 == 0 ? 0.5 : 1e12;
  }
};

void race_table(const std::string& name, const Recover& kernel, const Grid& grid) {
  const int r = grid.density.knots;
  const int y = grid.fraction.knots;
  const int t = grid.temperature.knots;
  const InOrder<double****> table("eos", variables, r, y, t);
  Kokkos::parallel_for("table", r * y, FillTable{grid, table});

  const ByHand guided{grid, table, decltype(ByHand::nodes)("nodes", r, y, t), EvenAxis{0, 24, 257},
                      decltype(ByHand::guide)("guide", r - 1, y - 1, 256)};
  Kokkos::parallel_for("by hand", r * y, guided);
  ByHand unguided = guided;
  unguided.guide = {};

  const Kokkos::View<const double****, Kokkos::LayoutStride> variable_last(
      table.data(), Kokkos::LayoutStride(r, y * t, y, t, t, 1, variables, r * y * t));
  const perch::Interpolant<double, 3, variables> all(
      "eos", {grid.density.on_perch(), grid.fraction.on_perch(), grid.temperature.on_perch()}, variable_last);
  const OnPerch model{all.extract<log_energy>("energy"), all.extract<log_pressure, entropy, sound_speed>("others")};

  for (const bool smooth : {true, false}) {
    Kokkos::parallel_for("cells", kernel.work(), FillCells{grid, table, kernel.in, smooth ? 0.01 : 1});
    const std::string label = name + (smooth ? " smooth" : " scattered");
    const std::vector<Form> by_hand{in_kokkos("hand", "interleaved", kernel, unguided),
                                    in_kokkos("hand", "guided", kernel, guided)};
    compare_members(label, with_functions(label, by_hand, kernel, model), RecoverFromTable{kernel, grid}, table);
  }
}

}  // namespace eos

void equation_of_state(bool small) {
  using Cells = eos::InOrder<double**>;
  const int cells = small ? 500 : work_items(1 << 23);
  const eos::Recover kernel{Cells("in", 3, cells), Cells("out", 4, cells)};
  const auto grid = [](int r, int y, int t) { return eos::Grid{{-16, 0.5, r}, {0.01, 0.6, y}, {-2.3, 5, t}}; };
  if (!small) eos::race_table("eos 77 MiB", kernel, grid(300, 60, 80));
  eos::race_table("eos 189 KiB", kernel, grid(24, 6, 24));
}

}  // namespace bench
