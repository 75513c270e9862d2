// A softened galaxy under its own gravity, integrated by leapfrog. The check is that its energy stays constant.

#include <cmath>

#include <perch/fmm/instances.hpp>

#include "dynamics.hpp"
#include "example.hpp"

namespace {

using namespace example;

/// Plummer's model with unit mass and radius, and its equilibrium velocity dispersion, for G = 1.
void place_stars(const Vectors& positions, const Vectors& velocities) {
  const auto x = Kokkos::create_mirror_view(positions);
  const auto v = Kokkos::create_mirror_view(velocities);
  std::mt19937 random(1);
  std::normal_distribution<float> normal;
  for (int i = 0; i < x.extent_int(0); ++i) {
    const float mass_within = (static_cast<float>(i) + 0.5F) / static_cast<float>(x.extent(0));
    const float radius = 1 / std::sqrt(std::pow(mass_within, -2.0F / 3) - 1);
    const float way[3] = {normal(random), normal(random), normal(random)};
    for (int axis = 0; axis < 3; ++axis) {
      x(i, axis) = radius * way[axis] / std::hypot(way[0], way[1], way[2]);
      v(i, axis) = normal(random) / std::sqrt(6 * std::hypot(1.0F, radius));
    }
  }
  Kokkos::deep_copy(positions, x);
  Kokkos::deep_copy(velocities, v);
}

bool keeps_its_energy() {
  constexpr int stars = 5000, steps = 128;
  constexpr float step = 1.0F / 32;
  const Vectors positions("positions", stars), velocities("velocities", stars), accelerations("accelerations", stars);
  const Numbers masses = to_device("masses", std::vector<float>(stars, 1.0F / stars)), potentials("potentials", stars);
  place_stars(positions, velocities);
  // The potential of the masses is positive, so its gradient is the acceleration.
  const auto energy = [&] { return kinetic_energy(velocities) / stars - field_energy(masses, potentials); };
  // [solver]
  const Kokkos::DefaultExecutionSpace space;
  perch::fmm::SolverOptions options;
  options.softening = 0.03;
  perch::fmm::Solver<float> solver(space, positions, options);
  solver.evaluate(space, masses, potentials, accelerations);
  const double first = energy();
  for (int i = 0; i < steps; ++i) {
    advance(velocities, accelerations, step / 2);
    advance(positions, velocities, step);
    solver.move(space, positions);
    solver.evaluate(space, masses, potentials, accelerations);
    advance(velocities, accelerations, step / 2);
  }
  // [end]
  const double change = std::abs(energy() / first - 1);
  std::cout << "The energy was " << first << ", and has changed by " << change << " of that.\n";
  // The model's energy is -3 pi / 64.
  return std::abs(first + 0.147) < 0.005 && change < 1e-4;
}

}  // namespace

int main(int argc, char** argv) { return example::run(argc, argv, keeps_its_energy); }
