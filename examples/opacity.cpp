// A tabulated function as a member: the optical depth for photons, from an opacity on 2,048 uneven energies.

#include <cmath>

#include <perch/interpolant.hpp>
#include <perch/study.hpp>

#include "example.hpp"

/// What Perch replaces: two Views and bisection.
struct PlainGas {
  Kokkos::View<const double*> energies;
  Kokkos::View<const double*> values;

  KOKKOS_FUNCTION double opacity(double energy) const {
    int low = 0;
    for (int high = energies.extent_int(0) - 1; high - low > 1;) {
      const int middle = (low + high) / 2;
      (energies(middle) <= energy ? low : high) = middle;
    }
    const double weight = (energy - energies(low)) / (energies(low + 1) - energies(low));
    return values(low) + weight * (values(low + 1) - values(low));
  }
};

// [member]
struct Gas {
  perch::Interpolant<double, 1> opacity;  // was two Views and a bisection
};

Gas make_gas(const std::vector<double>& energies, const std::vector<double>& values) {
  const perch::Axis<double> energy("energy", energies, perch::Outside::clamp);
  return {{"opacity", {energy}, values}};
}

void absorb(const Gas& gas, const Kokkos::View<double*>& energy, const Kokkos::View<double*>& depth) {
  perch::parallel_for(  // was Kokkos::parallel_for
      "absorb", depth.size(), KOKKOS_LAMBDA(int i) { depth(i) = 0.1 * gas.opacity(energy(i)); });
}
// [end]

bool study_absorption() {
  std::vector<double> energies(2048);
  std::vector<double> values(energies.size());
  for (std::size_t k = 0; k < energies.size(); ++k) {
    const auto place = static_cast<double>(k);
    energies[k] = std::pow(10, (place + 0.4 * std::sin(place)) / 341);
    values[k] = 2 + std::sin(place / 100);
  }
  const Gas gas = make_gas(energies, values);
  const PlainGas plain{example::to_device("energies", energies), example::to_device("values", values)};

  constexpr bool on_cpu = std::is_same_v<Kokkos::DefaultExecutionSpace, Kokkos::DefaultHostExecutionSpace>;
  std::vector<double> photons(on_cpu ? 1 << 18 : 1 << 24);
  std::minstd_rand random(1);
  for (double& each : photons) each = std::pow(10, std::uniform_real_distribution<>(0, 6)(random));
  const auto energy = example::to_device("energy", photons);
  const Kokkos::View<double*> depth("depth", photons.size());
  const auto original = KOKKOS_LAMBDA(int i) { depth(i) = 0.1 * plain.opacity(energy(i)); };
  const auto run_original = [&] { Kokkos::parallel_for("original", depth.size(), original); };

  // [study]
  perch::StudyOptions options;
  options.baseline = run_original;
  const auto step = [&] { absorb(gas, energy, depth); };
  const perch::Study study = perch::study("absorb", step, perch::outputs(depth), options);
  std::cout << study;
  // [end]
  return study.ok();
}

int main(int argc, char** argv) { return example::run(argc, argv, study_absorption); }
