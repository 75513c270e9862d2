// Usage: bench_steps COUNT cube|plummer DRIFT. Times the steps of a simulation: `move` and `evaluate`, in float, to
// 1e-3, with forces. Each point flies straight, in each step by DRIFT times the spacing of the densest points. Prints
// the mean seconds of a step with a new tree each time, then with the default refitting, and then the largest error.

#include <iostream>
#include <random>

#include <perch/fmm/instances.hpp>

namespace {

using Space = Kokkos::DefaultExecutionSpace;
using Vectors = Kokkos::View<float* [3], Kokkos::LayoutRight>;

struct Cloud {
  Vectors start;
  Vectors velocities;
  Kokkos::View<float*> charges;

  Cloud(int count, bool is_plummer, double drift)
      : start("start", count), velocities("velocities", count), charges("charges", count) {
    std::mt19937 random(1);
    const auto fraction = [&] { return (static_cast<double>(random()) + 0.5) * 0x1p-32; };
    const auto direction = [&] {
      const double z = 2 * fraction() - 1, angle = 2 * M_PI * fraction(), across = std::sqrt(1 - z * z);
      return std::array{across * std::cos(angle), across * std::sin(angle), z};
    };
    const double speed = drift * std::cbrt((is_plummer ? 4 * M_PI / 3 : 1) / count);
    const auto positions = Kokkos::create_mirror_view(start), steps = Kokkos::create_mirror_view(velocities);
    const auto values = Kokkos::create_mirror_view(charges);
    for (int i = 0; i < count; ++i) {
      const double radius = 1 / std::sqrt(std::pow(fraction(), -2.0 / 3) - 1);
      const std::array outward = direction(), heading = direction();
      for (int axis = 0; axis < 3; ++axis) {
        positions(i, axis) = static_cast<float>(is_plummer ? radius * outward[axis] : fraction());
        steps(i, axis) = static_cast<float>(speed * heading[axis]);
      }
      values(i) = static_cast<float>(2 * fraction() - 1);
    }
    Kokkos::deep_copy(start, positions);
    Kokkos::deep_copy(velocities, steps);
    Kokkos::deep_copy(charges, values);
  }
};

struct Fly {
  Cloud cloud;
  Vectors positions;
  float time;

  KOKKOS_FUNCTION void operator()(int i) const {
    for (int axis = 0; axis < 3; ++axis) positions(i, axis) = cloud.start(i, axis) + time * cloud.velocities(i, axis);
  }
};

double mean_step(const Cloud& cloud, bool refit, double& largest_error) {
  constexpr int steps = 60;
  const std::size_t count = cloud.charges.size();
  const Vectors positions("positions", count), gradients("gradients", count);
  const Kokkos::View<float*> potentials("potentials", count);
  const Space space;
  perch::fmm::SolverOptions options{1e-3};
  options.refit = refit;
  perch::fmm::Solver<float> solver(space, cloud.start, options);
  solver.evaluate(space, cloud.charges, potentials, gradients);
  double seconds = 0;
  for (int step = -10; step < steps; ++step) {  // The first ten let the solver's arrays grow.
    Kokkos::parallel_for("fly", count, Fly{cloud, positions, static_cast<float>(step + 11)});
    space.fence();
    const Kokkos::Timer timer;
    solver.move(space, positions);
    solver.evaluate(space, cloud.charges, potentials, gradients);
    seconds += step < 0 ? 0 : timer.seconds();
    largest_error = std::max(largest_error, solver.measured_error());
  }
  return seconds / steps;
}

}  // namespace

int main(int argc, char** argv) try {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  if (arguments.size() != 3 || std::stoi(arguments[0]) < 1 || (arguments[1] != "cube" && arguments[1] != "plummer"))
    throw std::runtime_error("usage: bench_steps COUNT cube|plummer DRIFT");
  const Cloud cloud(std::stoi(arguments[0]), arguments[1] == "plummer", std::stod(arguments[2]));
  double error = 0;
  for (const bool refit : {false, true}) std::cout << mean_step(cloud, refit, error) << ' ';
  std::cout << error << '\n';
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
