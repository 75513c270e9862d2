// The smallest use of Perch: a kernel of your own under the tuner.

#include <cstdint>
#include <iostream>
#include <vector>

// [kernel]
#include <perch/perch.hpp>

struct Lookup {
  Kokkos::View<const std::uint8_t*> in;
  Kokkos::View<float*> out;

  template <class Table>  // the table is a parameter, where it used to be a View member
  KOKKOS_FUNCTION void operator()(std::int64_t i, const Table& table) const {
    out(i) = table(in(i));
  }
};
// [end]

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
  for (int step = 0; step < 100; ++step) perch::parallel_for("square", n, squares, tuner, Lookup{in, out});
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
