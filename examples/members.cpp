// Tables as members: an opacity inside a gas model inside a solver, launched through the application's own wrapper.

#include <cmath>

#include <perch/study.hpp>

#include "example.hpp"

// [objects]
class Opacity {
 public:
  void load(const Kokkos::View<double**>& values) { table_ = perch::make_table("opacity", values); }

  KOKKOS_FUNCTION double at(int material, double temperature) const {
    const int k = static_cast<int>(temperature);
    return table_(material, k) + (temperature - k) * (table_(material, k + 1) - table_(material, k));
  }

 private:
  perch::TableOf<double**> table_;  // was Kokkos::View<const double**>
};

struct Gas {
  Opacity opacity;
  double density;
};

template <class Body>
void par_for(const std::string& label, int cells, const Body& body) {
  perch::parallel_for(label, cells, body);  // was Kokkos::parallel_for
}

void absorb(const Gas& gas, const Kokkos::View<double*>& temperature, const Kokkos::View<double*>& depth) {
  par_for(
      "absorb", depth.extent_int(0),
      KOKKOS_LAMBDA(int i) { depth(i) = gas.density * gas.opacity.at(i % 3, temperature(i)); });
}
// [end]

bool study_absorption() {
  // Material m has the opacity (m + 1) T, for temperatures T from 0 to 256.
  const Kokkos::View<double**> values("values", 3, 257);
  Kokkos::parallel_for(
      "tabulate", 3 * 257, KOKKOS_LAMBDA(int n) { values(n % 3, n / 3) = (n % 3 + 1) * std::floor(n / 3.0); });
  Gas gas{{}, 2};
  gas.opacity.load(values);

  const auto bytes = example::random_bytes(1 << 20);
  std::vector<double> temperatures(bytes.begin(), bytes.end());
  for (double& each : temperatures) each += 0.25;
  const auto temperature = example::to_device("temperature", temperatures);
  const Kokkos::View<double*> depth("depth", bytes.size());
  const auto exact = KOKKOS_LAMBDA(int i) { depth(i) = 2 * (i % 3 + 1) * temperature(i); };
  const auto run_original = [&] { Kokkos::parallel_for("exact", depth.size(), exact); };

  // [study]
  perch::StudyOptions options;
  options.baseline = run_original;
  const perch::Study study = perch::study(
      "absorb", [&] { absorb(gas, temperature, depth); }, perch::outputs(depth), options);
  std::cout << study;
  // [end]
  return study.ok();
}

int main(int argc, char** argv) { return example::run(argc, argv, study_absorption); }
