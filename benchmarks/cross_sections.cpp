// Neutron cross sections: each nuclide has its own uneven grid of energies, with five values at each. A particle sums
// them over the nuclides of its material, weighted by their densities.

#include "members.hpp"

namespace bench {

struct EnergyPoint {
  static constexpr int channels = 5;
  double energy;
  double sigma[channels];
};

struct CrossSections {
  static constexpr int materials = 12;
  Kokkos::View<double * [EnergyPoint::channels]> out;

  int work() const { return out.extent_int(0); }

  template <class Curves, class Densities>
  KOKKOS_FUNCTION void operator()(int particle, const Curves& curves, const Densities& density) const {
    const double energy = random_unit(2 * particle);
    const int material = static_cast<int>(random_bits(2 * particle + 1) % materials);
    double sum[EnergyPoint::channels] = {};
    for (int k = 0; k < density.extent_int(1); ++k) {
      const int nuclide = (5 * material + k) % curves.extent_int(0);
      int low = 0;
      for (int high = curves.extent_int(1) - 1; high - low > 1;) {
        const int middle = (low + high) / 2;
        (curves(nuclide, middle).energy <= energy ? low : high) = middle;
      }
      const EnergyPoint& left = curves(nuclide, low);
      const EnergyPoint& right = curves(nuclide, low + 1);
      const double weight = (energy - left.energy) / (right.energy - left.energy);
      for (int c = 0; c < EnergyPoint::channels; ++c)
        sum[c] += density(material, k) * (left.sigma[c] + weight * (right.sigma[c] - left.sigma[c]));
    }
    for (int c = 0; c < EnergyPoint::channels; ++c) out(particle, c) = sum[c];
  }
};

namespace {

/// The energies run from 0 to 1, and crowd towards 0 by a power that differs between nuclides.
struct FillCurves {
  Kokkos::View<EnergyPoint**, Kokkos::LayoutRight> curves;
  KOKKOS_FUNCTION void operator()(int n) const {
    const int points = curves.extent_int(1);
    const int nuclide = n / points;
    EnergyPoint& point = curves(nuclide, n % points);
    point.energy = std::pow(n % points / (points - 1.0), 1 + random_unit(nuclide));
    for (int c = 0; c < EnergyPoint::channels; ++c) point.sigma[c] = 1 + random_unit(8 * n + c);
  }
};

}  // namespace

void cross_sections(bool small) {
  for (const bool large : {true, false}) {
    if (small && large) continue;
    const CrossSections kernel{
        decltype(CrossSections::out)("out", small ? 500 : work_items(large ? 1 << 20 : 1 << 22))};
    const FillCurves fill{decltype(FillCurves::curves)("curves", large ? 68 : 16, large ? 11303 : 253)};
    Kokkos::parallel_for("curves", fill.curves.size(), fill);
    const Kokkos::View<double**, Kokkos::LayoutRight> density("density", CrossSections::materials, large ? 20 : 5);
    compare_members(large ? "cross_sections 35 MiB" : "cross_sections 190 KiB", kernel, fill.curves,
                    randomly_filled(density));
  }
}

}  // namespace bench
