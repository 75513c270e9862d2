// Neutron cross sections: each nuclide has its own uneven grid of energies, with five values at each. A particle sums
// them over the nuclides of its material, weighted by their densities.

#include <cstring>

#include "functions.hpp"

namespace bench {
namespace neutrons {

constexpr int channels = 5;
constexpr double lowest_energy = 1e-5;
constexpr double highest_energy = 2e7;
using Sigma = Kokkos::Array<double, channels>;

struct EnergyPoint {
  double energy;
  double sigma[channels];
};
struct alignas(16) WidePoint : EnergyPoint {};

KOKKOS_INLINE_FUNCTION Sigma between(const EnergyPoint& left, const EnergyPoint& right, double energy) {
  const double weight = clamp((energy - left.energy) / (right.energy - left.energy), 0.0, 1.0);
  Sigma sigma;
  for (int c = 0; c < channels; ++c) sigma[c] = left.sigma[c] + weight * (right.sigma[c] - left.sigma[c]);
  return sigma;
}

template <class EnergyOf>
KOKKOS_INLINE_FUNCTION int bisect(int low, int high, double energy, const EnergyOf& energy_of) {
  while (low + 1 < high) {
    const int middle = (low + high) / 2;
    (energy_of(middle) <= energy ? low : high) = middle;
  }
  return low;
}

/// Bisection among the points themselves, which are stored nuclide after nuclide.
template <class Table>
struct Plain {
  const Table& points;
  int knots;

  KOKKOS_FUNCTION Sigma operator()(int nuclide, double energy) const {
    const int low = bisect(nuclide * knots, (nuclide + 1) * knots - 1, energy, [&](int k) { return points(k).energy; });
    return between(points(low), points(low + 1), energy);
  }
};

/// A guide by the energy's leading bits, then bisection among the energies alone, and wide loads of the two points.
struct ByHand {
  using Bracket = perch::Pack<std::uint16_t, 2>;
  int nuclides;
  int knots;
  int shift;
  int first_bin = key(lowest_energy);
  int last_bin = key(highest_energy);
  Kokkos::View<const WidePoint*> points = {};
  Kokkos::View<const double*> energies = {};
  Kokkos::View<const Bracket*> guide = {};  ///< By bin, and then by nuclide.

  KOKKOS_FUNCTION int key(double energy) const {
    std::int64_t bits;
    memcpy(&bits, &energy, sizeof(bits));
    return static_cast<int>(bits >> 32) >> shift;
  }

  KOKKOS_FUNCTION Sigma operator()(int nuclide, double energy) const {
    const Bracket bracket = guide((clamp(key(energy), first_bin, last_bin) - first_bin) * nuclides + nuclide);
    const int first = nuclide * knots;
    const int low = bisect(first + bracket[0], first + bracket[1], energy, [&](int k) { return energies(k); });
    const WidePoint left = points(low);
    const WidePoint right = points(low + 1);
    return between(left, right, energy);
  }

  void fill(const std::vector<EnergyPoint>& all, const std::vector<double>& energy) {
    std::vector<WidePoint> wide;
    wide.reserve(all.size());
    for (const EnergyPoint& point : all) wide.push_back({point});
    std::vector<Bracket> brackets;
    for (int bin = first_bin; bin <= last_bin; ++bin) {
      for (auto first = energy.begin(); first != energy.end(); first += knots) {
        const auto knots_below = [&](int limit) {
          return std::partition_point(first, first + knots, [&](double e) { return key(e) < limit; }) - first;
        };
        brackets.push_back({{static_cast<std::uint16_t>(clamp<std::int64_t>(knots_below(bin) - 1, 0, knots - 2)),
                             static_cast<std::uint16_t>(clamp<std::int64_t>(knots_below(bin + 1), 1, knots - 1))}});
      }
    }
    points = to_device("points", wide);
    energies = to_device("energies", energy);
    guide = to_device("guide", brackets);
  }
};

struct Particles {
  Kokkos::View<const int*> first;  ///< Material m has the constituents from first(m) to first(m + 1).
  Kokkos::View<const int*> nuclide;
  Kokkos::View<const double*> density;
  Kokkos::View<const int*> material;
  Kokkos::View<const double*> energy;
  Kokkos::View<double* [channels]> out;

  int work() const { return out.extent_int(0); }

  template <class Curves>
  KOKKOS_FORCEINLINE_FUNCTION void run(int particle, const Curves& curves) const {
    const double e = energy(particle);
    const int m = material(particle);
    double sum[channels] = {};
    for (int k = first(m), end = first(m + 1); k < end; ++k) {
      const double weight = density(k);
      const Sigma sigma = curves(nuclide(k), e);
      for (int c = 0; c < channels; ++c) sum[c] += weight * sigma[c];
    }
    for (int c = 0; c < channels; ++c) out(particle, c) = sum[c];
  }
};

struct ParticlesInTable : Particles {
  int knots;
  template <class Table>
  KOKKOS_FUNCTION void operator()(int particle, const Table& points) const {
    run(particle, Plain<Table>{points, knots});
  }
};

double energy_at(double share) { return lowest_energy * std::pow(highest_energy / lowest_energy, share); }

/// Most particles are in the first of twelve materials, and a few are off the grids.
Particles make_particles(int count, int nuclides) {
  std::vector<int> first{0};
  std::vector<int> nuclide;
  std::vector<double> density;
  for (const int percent : {50, 7, 6, 6, 40, 30, 30, 30, 30, 30, 13, 13}) {
    for (int k = 0; k < std::max(2, percent * nuclides / 100); ++k) {
      nuclide.push_back((11 * static_cast<int>(first.size()) + k) % nuclides);
      density.push_back(random_unit(nuclide.size()));
    }
    first.push_back(static_cast<int>(nuclide.size()));
  }
  std::vector<int> material(count);
  std::vector<double> energy(count);
  for (int i = 0; i < count; ++i) {
    material[i] = static_cast<int>(12 * random_unit(3 * i) * random_unit(3 * i + 1));
    energy[i] = energy_at(1.002 * random_unit(3 * i + 2) - 0.001);
  }
  return {to_device("first", first),       to_device("nuclide", nuclide), to_device("density", density),
          to_device("material", material), to_device("energy", energy),   decltype(Particles::out)("out", count)};
}

/// Three of four knots lie among a nuclide's resonances, in a fifth of the range.
std::vector<double> make_energies(int nuclides, int knots) {
  std::vector<double> energies;
  for (int n = 0; n < nuclides; ++n) {
    for (int k = 0; k < knots; ++k) {
      const double any = random_unit(2 * energies.size()) + 0x1p-32 * random_unit(2 * energies.size() + 1);
      energies.push_back(energy_at(k < 2 ? k : k % 4 == 0 ? any : 0.4 + 0.3 * random_unit(~n) + 0.2 * any));
    }
    std::sort(energies.end() - knots, energies.end());
  }
  return energies;
}

void race_library(const std::string& name, int particles, ByHand by_hand) {
  const std::vector<double> energies = make_energies(by_hand.nuclides, by_hand.knots);
  std::vector<EnergyPoint> points;
  std::vector<double> sigmas;
  for (const double energy : energies) {
    points.push_back({energy, {}});
    for (double& sigma : points.back().sigma) sigma = sigmas.emplace_back(1 + random_unit(sigmas.size()));
  }
  by_hand.fill(points, energies);
  const perch::CurveFamily<double, channels> family("nuclides", std::vector<int>(by_hand.nuclides, by_hand.knots),
                                                    energies, sigmas, perch::Outside::clamp);
  const Particles kernel = make_particles(particles, by_hand.nuclides);
  compare_members(name, with_functions(name, {in_kokkos("hand", "guided", kernel, by_hand)}, kernel, family),
                  ParticlesInTable{kernel, by_hand.knots}, to_device("points", points));
}

}  // namespace neutrons

void cross_sections(bool small) {
  // The guides by hand have 256 and 8 bins to an octave.
  if (!small) neutrons::race_library("cross_sections 35 MiB", work_items(1 << 20), {68, 11303, 12});
  neutrons::race_library("cross_sections 190 KiB", small ? 500 : work_items(1 << 22), {16, 253, 17});
}

}  // namespace bench
