// A class in the manner of molecular dynamics codes: work tags, a table of rank 3 and a tuner as members, and a
// reduction with two results.

#include <cmath>

#include "example.hpp"

struct Evaluate {};
struct Summarise {};

struct Potential {
  perch::TableOf<double** [4]> spline;  // species, interval, coefficient
  perch::Tuner tuner;
  Kokkos::View<double*> distance;
  Kokkos::View<double*> energy;

  template <class Spline>
  KOKKOS_FUNCTION void operator()(Evaluate /*tag*/, int i, const Spline& c) const {
    const int species = i % 2;
    const int k = static_cast<int>(distance(i));
    const double t = distance(i) - k;
    energy(i) = ((c(species, k, 3) * t + c(species, k, 2)) * t + c(species, k, 1)) * t + c(species, k, 0);
  }

  template <class Spline>
  KOKKOS_FUNCTION void operator()(Summarise /*tag*/, int i, const Spline& c, double& total, double& steepest) const {
    const double slope = c(i % 2, static_cast<int>(distance(i)), 1);
    total += energy(i);
    if (slope > steepest) steepest = slope;
  }

  void compute(double& total, double& steepest) const {
    const int n = distance.extent_int(0);
    perch::parallel_for("evaluate", Kokkos::RangePolicy<Evaluate>(0, n), spline, tuner, *this);
    perch::parallel_reduce("summarise", Kokkos::RangePolicy<Summarise>(0, n), spline, tuner, *this, total,
                           Kokkos::Max<double>(steepest));
  }
};

bool compute_energies(perch::Tuner& tuner) {
  // The pieces of (species + 1) r^3.
  constexpr int intervals = 100;
  const Kokkos::View<double** [4], Kokkos::HostSpace> pieces("pieces", 2, intervals);
  for (int species = 0; species < 2; ++species) {
    for (int k = 0; k < intervals; ++k) {
      const double coefficients[] = {1.0 * k * k * k, 3.0 * k * k, 3.0 * k, 1};
      for (int power = 0; power < 4; ++power) pieces(species, k, power) = (species + 1) * coefficients[power];
    }
  }
  const auto bytes = example::random_bytes(1 << 18);
  std::vector<double> distances(bytes.size());
  double expected = 0;
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    distances[i] = bytes[i] * (intervals / 256.0);
    expected += (i % 2 + 1) * std::pow(distances[i], 3);
  }

  const Potential potential{perch::make_table("spline", pieces), tuner, example::to_device("distance", distances),
                            Kokkos::View<double*>("energy", distances.size())};
  double total = 0;
  double steepest = 0;
  for (int step = 0; step < example::launches; ++step) potential.compute(total, steepest);
  return std::abs(total / expected - 1) < 1e-12 && steepest == 6.0 * 99 * 99;
}

int main(int argc, char** argv) { return example::run(argc, argv, compute_energies); }
