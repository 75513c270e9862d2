// The heat capacity of a mesh: a table of small structs, read in a reduction.

#include <cmath>

#include "example.hpp"

// [kernel]
struct Material {
  float density;
  float specific_heat;
};

struct HeatCapacity {
  using placements = perch::Placements<perch::placement::Global, perch::placement::Scratch, perch::placement::ByValue,
                                       perch::placement::Registers>;  // only these are compiled
  Kokkos::View<const std::uint8_t*> material_of;

  template <class Table>
  KOKKOS_FUNCTION void operator()(std::int64_t cell, const Table& materials, double& sum) const {
    const Material material = materials(material_of(cell));
    sum += static_cast<double>(material.density) * material.specific_heat;
  }
};
// [end]

bool sum_capacity(perch::Tuner& tuner) {
  const std::vector<Material> known{{2700, 897}, {8960, 385}, {7874, 449}, {1000, 4182}, {2200, 703}};
  auto cells = example::random_bytes(1 << 21);
  double expected = 0;
  for (auto& cell : cells) {
    cell %= known.size();
    expected += static_cast<double>(known[cell].density) * known[cell].specific_heat;
  }

  const perch::Table<Material> materials("materials", known);
  const HeatCapacity kernel{example::to_device("cells", cells)};
  bool right = true;
  for (int i = 0; i < example::launches; ++i) {
    // [launch]
    double total = 0;
    perch::parallel_reduce("capacity", cells.size(), materials, tuner, kernel, total);
    // [end]
    right = right && total == expected;  // Exact, since all sums are whole numbers below 2^53.
  }
  return right;
}

int main(int argc, char** argv) { return example::run(argc, argv, sum_capacity); }
