// The ranks of an MPI job agree on one placement, although each has another amount of work. Run it with mpiexec.

#include <mpi.h>

#include "example.hpp"

bool tune_together(int rank) {
  // [agree]
  perch::TunerOptions options;
  options.agree = [](double* values, int count) {
    MPI_Allreduce(MPI_IN_PLACE, values, count, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  };
  options.owns_cache = rank == 0;
  const perch::Tuner tuner(options);
  // [end]

  const auto in = example::to_device("in", example::random_bytes(100000 * (1 + 3 * rank)));
  const Kokkos::View<float*> out("out", in.size());
  const perch::Table<float> weights("weights", std::vector<float>(256, 0.5F));
  for (int step = 0; step < example::launches; ++step) {
    perch::parallel_for(
        "weigh", in.size(), weights, tuner,
        KOKKOS_LAMBDA(std::int64_t i, perch::TableView<float> table) { out(i) += table(in(i)); });
  }
  if (rank == 0) tuner.report(std::cout);

  const std::string mine = tuner.chosen("weigh").value_or(perch::TunedChoice{}).placement;
  std::string first = mine;
  first.resize(32);
  MPI_Bcast(first.data(), 32, MPI_CHAR, 0, MPI_COMM_WORLD);
  return !mine.empty() && mine == first.substr(0, first.find('\0')) &&
         example::to_host(out).back() == 0.5F * example::launches;
}

int main(int argc, char** argv) try {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  Kokkos::initialize(argc, argv);
  const bool right = tune_together(rank);
  Kokkos::finalize();
  MPI_Finalize();
  return right ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
