// Forces from a tabulated pair potential: a cubic in the squared distance on each of 1,000 intervals.

#include "atoms.hpp"

namespace bench {

struct alignas(16) Cubic {
  double coefficients[4];
};

struct SplinePotential {
  static constexpr int intervals = 1000;
  static constexpr double cutoff_squared = 6.25;
  using Data = Cubic[intervals];
  Atoms atoms;
  decltype(Atoms::position) force;

  int work() const { return atoms.size(); }

  template <class Table>
  KOKKOS_FUNCTION void operator()(int i, const Table& spline) const {
    atoms.sum_forces(i, force, [&](int /*j*/, double square) {
      const double place = square * (intervals / cutoff_squared);
      const int interval = static_cast<int>(place);
      if (interval >= intervals) return 0.0;
      const Cubic cubic = spline(interval);
      const double t = place - interval;
      return cubic.coefficients[0] +
             t * (cubic.coefficients[1] + t * (cubic.coefficients[2] + t * cubic.coefficients[3]));
    });
  }
};

void spline_potential(bool small) {
  const Atoms atoms(small ? 9 : 128);
  const SplinePotential kernel{atoms, decltype(Atoms::position)("force", atoms.size())};
  const auto spline = tabulate<SplinePotential>([](int i) {
    constexpr double rate = -0.004;
    const double value = std::exp(rate * i);
    return Cubic{{value, value * rate, value * rate * rate / 2, value * rate * rate * rate / 6}};
  });
  compare("spline_potential", kernel, spline, kernel.force);
}

}  // namespace bench
