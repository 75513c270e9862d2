// Lennard-Jones forces, with a struct of coefficients for each pair of elements.

#include "atoms.hpp"

namespace bench {

struct Coefficients {
  double cutoff_squared;
  double repulsion;
  double attraction;
};

struct PairForces {
  using Data = Coefficients[Atoms::elements][Atoms::elements];
  Atoms atoms;
  decltype(Atoms::position) force;

  int work() const { return atoms.size(); }

  template <class Table>
  KOKKOS_FUNCTION void operator()(int i, const Table& pairs) const {
    const int own = atoms.element(i);
    atoms.sum_forces(i, force, [&](int j, double square) {
      const Coefficients pair = pairs(own, atoms.element(j));
      if (square >= pair.cutoff_squared) return 0.0;
      const double inverse = 1 / square;
      const double sixth = inverse * inverse * inverse;
      return inverse * sixth * (pair.repulsion * sixth - pair.attraction);
    });
  }
};

void pair_forces(bool small) {
  const Atoms atoms(small ? 9 : 128);
  const PairForces kernel{atoms, decltype(Atoms::position)("force", atoms.size())};
  const auto pairs = tabulate<PairForces>([](int i) {
    const int mix = i / Atoms::elements + i % Atoms::elements;
    const double sixth = std::pow(0.95 + mix / 100.0, 6);
    return Coefficients{5.5 + mix / 10.0, 48 * sixth * sixth, 24 * sixth};
  });
  compare("pair_forces", kernel, pairs, kernel.force);
}

}  // namespace bench
