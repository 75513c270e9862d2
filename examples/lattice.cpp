// A step of heat diffusion on a periodic D3Q7 lattice, over an MDRangePolicy. The links are known at compile time, so
// `immediate` is among the placements.

#include <cmath>

#include "example.hpp"

// [kernel]
struct Link {
  float weight;
  int x, y, z;
};

struct MakeLink {
  KOKKOS_FUNCTION constexpr Link operator()(int q) const {
    return {q == 0 ? 0.25F : 0.125F, (q == 1) - (q == 2), (q == 3) - (q == 4), (q == 5) - (q == 6)};
  }
};

using Field = Kokkos::View<float***, Kokkos::LayoutLeft>;
constexpr int n = 64;

struct Diffuse {
  Field from;
  Field to;

  template <class Links>
  KOKKOS_FUNCTION void operator()(int x, int y, int z, const Links& links) const {
    float heat = 0;
    for (int q = 0; q < 7; ++q) {
      const Link link = links(q);
      heat += link.weight * from((x + link.x) & (n - 1), (y + link.y) & (n - 1), (z + link.z) & (n - 1));
    }
    to(x, y, z) = heat;
  }
};
// [end]

bool diffuse(perch::Tuner& tuner) {
  const double turn = 2 * std::acos(-1.0) / n;
  Diffuse step{Field("from", n, n, n), Field("to", n, n, n)};
  const auto host = Kokkos::create_mirror(step.from);
  for (int i = 0; i < n * n * n; ++i) host.data()[i] = static_cast<float>(std::cos(turn * (i % n)));
  Kokkos::deep_copy(step.from, host);

  // [launch]
  const perch::Table<Link, MakeLink> links("links", 1, 7, MakeLink{});
  using Box = Kokkos::MDRangePolicy<Kokkos::Rank<3, Kokkos::Iterate::Left, Kokkos::Iterate::Left>>;
  for (int time = 0; time < example::launches; ++time) {
    perch::parallel_for("diffuse", Box({0, 0, 0}, {n, n, n}, {64, 2, 1}), links, tuner, step);
    std::swap(step.from, step.to);
  }
  // [end]

  // Each step shrinks a cosine by the same factor.
  const double amplitude = std::pow(0.75 + 0.25 * std::cos(turn), example::launches);
  Kokkos::deep_copy(host, step.from);
  for (int i = 0; i < n * n * n; ++i) {
    if (std::abs(host.data()[i] - amplitude * std::cos(turn * (i % n))) > 1e-4) return false;
  }
  return true;
}

int main(int argc, char** argv) { return example::run(argc, argv, diffuse); }
