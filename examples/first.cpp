// The smallest use of Perch: a kernel of your own under the tuner.

#include <cstdint>
#include <iostream>
#include <vector>

#include <perch/perch.hpp>

int main(int argc, char** argv) try {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const std::int64_t n = 1 << 22;
  const Kokkos::View<std::uint8_t*> in("in", n);
  const Kokkos::View<float*> out("out", n);
  Kokkos::parallel_for(
      "fill", n, KOKKOS_LAMBDA(std::int64_t i) { in(i) = (i * i) >> 7; });
  std::vector<float> values(256);
  for (int i = 0; i < 256; ++i) values[i] = static_cast<float>(i * i);

  // [launch]
  const perch::Table<float> squares("squares", values);
  perch::Tuner tuner;
  for (int step = 0; step < 100; ++step) {
    perch::parallel_for(
        "square", n, squares, tuner,
        KOKKOS_LAMBDA(std::int64_t i, perch::TableView<float> table) { out(i) = table(in(i)); });
  }
  tuner.report(std::cout);
  // [end]

  std::int64_t wrong = 0;
  Kokkos::parallel_reduce(
      "check", n, KOKKOS_LAMBDA(std::int64_t i, std::int64_t & count) { count += out(i) != in(i)*in(i); }, wrong);
  std::cout << wrong << " wrong values\n";
  return wrong == 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
