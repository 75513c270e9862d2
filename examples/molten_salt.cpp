// Rock salt that melts in a periodic box, integrated by leapfrog. The check is that its energy stays constant.

#include <cmath>

#include <perch/fmm/instances.hpp>

#include "dynamics.hpp"
#include "example.hpp"

namespace {

using namespace example;

// The ions have unit charges and masses, and start one apart.
constexpr int side = 10, ions = side * side * side;

void place_ions(const Vectors& positions, const Vectors& velocities, const Numbers& charges) {
  const auto x = Kokkos::create_mirror_view(positions);
  const auto v = Kokkos::create_mirror_view(velocities);
  const auto q = Kokkos::create_mirror_view(charges);
  std::mt19937 random(1);
  std::normal_distribution<float> thermal(0, 0.35F);
  for (int i = 0; i < ions; ++i) {
    const int site[3] = {i % side, i / side % side, i / (side * side)};
    q(i) = (site[0] + site[1] + site[2]) % 2 == 0 ? 1 : -1;
    for (int axis = 0; axis < 3; ++axis) {
      x(i, axis) = static_cast<float>(site[axis]);
      v(i, axis) = thermal(random);
    }
  }
  Kokkos::deep_copy(positions, x);
  Kokkos::deep_copy(velocities, v);
  Kokkos::deep_copy(charges, q);
}

/// Turns the gradients into forces, adds a repulsion of 10 (1.1 - r)^3 between close ions, and returns its energy.
double add_repulsion(const Vectors& positions, const Numbers& charges, const Vectors& forces) {
  double total = 0;
  Kokkos::parallel_reduce(
      "repulsion", ions,
      KOKKOS_LAMBDA(int i, double& sum) {
        for (int axis = 0; axis < 3; ++axis) forces(i, axis) *= -charges(i);
        for (int j = 0; j < ions; ++j) {
          float d[3], square = 0;
          for (int axis = 0; axis < 3; ++axis) {
            d[axis] = positions(i, axis) - positions(j, axis);
            d[axis] -= side * rintf(d[axis] / side);
            square += d[axis] * d[axis];
          }
          const float r = sqrtf(square), overlap = 1.1F - r;
          if (j == i || overlap <= 0) continue;
          sum += 10 * overlap * overlap * overlap / 2;
          for (int axis = 0; axis < 3; ++axis) forces(i, axis) += 30 * overlap * overlap * d[axis] / r;
        }
      },
      total);
  return total;
}

bool keeps_its_energy() {
  constexpr int steps = 200;
  constexpr float step = 0.025F;
  const Vectors positions("positions", ions), velocities("velocities", ions), forces("forces", ions);
  const Numbers charges("charges", ions), potentials("potentials", ions);
  place_ions(positions, velocities, charges);
  // [box]
  const Kokkos::DefaultExecutionSpace space;
  perch::fmm::Solver<float> solver(space, positions, {1e-4, {side, side, side}});
  solver.evaluate(space, charges, potentials);
  const double madelung = -2 * field_energy(charges, potentials) / ions;
  // [end]
  // The forces of the perfect crystal are zero.
  double repulsion = add_repulsion(positions, charges, forces);
  const auto energy = [&] { return kinetic_energy(velocities) + field_energy(charges, potentials) + repulsion; };
  const double first = energy();
  for (int i = 0; i < steps; ++i) {
    advance(velocities, forces, step / 2);
    advance(positions, velocities, step);
    solver.move(space, positions);
    solver.evaluate(space, charges, potentials, forces);
    repulsion = add_repulsion(positions, charges, forces);
    advance(velocities, forces, step / 2);
  }
  const double change = std::abs(energy() / first - 1);
  std::cout << "Madelung's constant is " << madelung << ". The energy was " << first << ", and has changed by "
            << change << " of that.\n";
  return std::abs(madelung - 1.747565) < 2e-4 && change < 5e-4;
}

}  // namespace

int main(int argc, char** argv) { return example::run(argc, argv, keeps_its_energy); }
