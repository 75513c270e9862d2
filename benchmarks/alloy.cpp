// Embedded-atom forces in an alloy: a cubic spline for each element's density and for each pair of elements, as seven
// coefficients for each interval, in Views of the default layout.

#include "atoms.hpp"
#include "members.hpp"

namespace bench {

struct Alloy {
  static constexpr double cutoff = 2.5;
  Atoms atoms;
  decltype(Atoms::position) out;

  int work() const { return atoms.size(); }

  /// Coefficients 0 to 2 are the derivative's, and 3 to 6 the value's.
  template <class Splines>
  KOKKOS_FUNCTION void operator()(int i, const Splines& density, const Splines& pair) const {
    const int elements = density.extent_int(0);
    const int a = atoms.element(i) & (elements - 1);
    const double per_step = (density.extent_int(1) - 1) / cutoff;
    atoms.sum_forces(i, out, [&](int j, double square) {
      if (square >= cutoff * cutoff) return 0.0;
      const double distance = std::sqrt(square);
      const double inverse = 1 / distance;
      const int b = atoms.element(j) & (elements - 1);
      const int m = static_cast<int>(distance * per_step);
      const double t = distance * per_step - m;
      const auto slope = [&](const Splines& c, int f) { return (c(f, m, 0) * t + c(f, m, 1)) * t + c(f, m, 2); };
      const int p = a + b;
      const double energy = inverse * (((pair(p, m, 3) * t + pair(p, m, 4)) * t + pair(p, m, 5)) * t + pair(p, m, 6));
      return inverse * (slope(density, a) + slope(density, b) + (slope(pair, p) - energy) * inverse);
    });
  }
};

void alloy(bool small) {
  const Atoms atoms(small ? 9 : on_cpu ? 24 : 100);
  const Alloy kernel{atoms, decltype(Atoms::position)("force", atoms.size())};
  using Splines = Kokkos::View<double** [7]>;
  compare_members("alloy 55 KiB", kernel, randomly_filled(Splines("density", 1, 501)),
                  randomly_filled(Splines("pair", 1, 501)));
  compare_members("alloy 547 KiB", kernel, randomly_filled(Splines("density", 2, 2001)),
                  randomly_filled(Splines("pair", 3, 2001)));
}

}  // namespace bench
