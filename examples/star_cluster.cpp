// A star cluster under its own gravity, integrated by leapfrog. The check is that its energy stays constant.

#include <cmath>

#include <perch/fmm/solver.hpp>

#include "example.hpp"

namespace {

using Vectors = Kokkos::View<float* [3]>;

// With G = 1. The potential of the masses is positive, so its gradient is the acceleration.
struct Cluster {
  Vectors positions, velocities, accelerations;
  Kokkos::View<float*> masses, potentials;
};

/// Plummer's model with unit mass and radius, and its equilibrium velocity dispersion.
Cluster plummer_cluster(int stars) {
  Cluster cluster{Vectors("positions", stars), Vectors("velocities", stars), Vectors("accelerations", stars),
                  example::to_device("masses", std::vector<float>(stars, 1.0F / static_cast<float>(stars))),
                  Kokkos::View<float*>("potentials", stars)};
  const auto positions = Kokkos::create_mirror_view(cluster.positions);
  const auto velocities = Kokkos::create_mirror_view(cluster.velocities);
  std::mt19937 random(1);
  std::normal_distribution<float> normal;
  for (int i = 0; i < stars; ++i) {
    const float mass_within = (static_cast<float>(i) + 0.5F) / static_cast<float>(stars);
    const float radius = 1 / std::sqrt(std::pow(mass_within, -2.0F / 3) - 1);
    const float way[3] = {normal(random), normal(random), normal(random)};
    for (int axis = 0; axis < 3; ++axis) {
      positions(i, axis) = radius * way[axis] / std::hypot(way[0], way[1], way[2]);
      velocities(i, axis) = normal(random) / std::sqrt(6 * std::hypot(1.0F, radius));
    }
  }
  Kokkos::deep_copy(cluster.positions, positions);
  Kokkos::deep_copy(cluster.velocities, velocities);
  return cluster;
}

void advance(const Vectors& values, const Vectors& rates, float time) {
  Kokkos::parallel_for(
      "advance", values.extent(0), KOKKOS_LAMBDA(int i) {
        for (int axis = 0; axis < 3; ++axis) values(i, axis) += time * rates(i, axis);
      });
}

double energy(const Cluster& cluster) {
  double total = 0;
  Kokkos::parallel_reduce(
      "energy", cluster.masses.size(),
      KOKKOS_LAMBDA(int i, double& sum) {
        double square = 0;
        for (int axis = 0; axis < 3; ++axis) square += cluster.velocities(i, axis) * cluster.velocities(i, axis);
        sum += cluster.masses(i) * (square - cluster.potentials(i)) / 2;
      },
      total);
  return total;
}

bool keeps_its_energy() {
  constexpr int steps = 100;
  constexpr float step = 0.005F;
  const Cluster cluster = plummer_cluster(5000);
  const auto& [positions, velocities, accelerations, masses, potentials] = cluster;
  // [solver]
  const Kokkos::DefaultExecutionSpace space;
  perch::fmm::Solver<float> solver(space, positions, {1e-4});
  solver.evaluate(space, masses, potentials, accelerations);
  const double first = energy(cluster);
  for (int i = 0; i < steps; ++i) {
    advance(velocities, accelerations, step / 2);
    advance(positions, velocities, step);
    solver.move(space, positions);
    solver.evaluate(space, masses, potentials, accelerations);
    advance(velocities, accelerations, step / 2);
  }
  // [end]
  const double change = std::abs(energy(cluster) / first - 1);
  std::cout << "The energy was " << first << ", and has changed by " << change << " of that.\n";
  // The model's energy is -3 pi / 64. Nothing softens close encounters, which cause most of the change.
  return std::abs(first + 0.147) < 0.005 && change < 1e-3;
}

}  // namespace

int main(int argc, char** argv) { return example::run(argc, argv, keeps_its_energy); }
