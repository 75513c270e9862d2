// The time and the host memory that it takes to build a tabulated function.

#include <unistd.h>

#include <fstream>
#include <iostream>

#include "functions.hpp"

namespace bench {
namespace {

double resident_bytes() {
  double pages[2] = {};
  std::ifstream("/proc/self/statm") >> pages[0] >> pages[1];
  return pages[1] * static_cast<double>(sysconf(_SC_PAGESIZE));
}

/// The values rise along every axis, so one quantity gets a guide for each of its three inverses.
template <int Count>
void build(int rows) {
  std::vector<double> values(std::size_t{60} * 80 * 7 * rows);
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = static_cast<double>(i);
  const auto axis = [](int knots) { return perch::Axis<double>::even(0, 1, knots, perch::Outside::clamp); };
  const double before = resident_bytes();
  const Kokkos::Timer timer;
  const perch::Interpolant<double, 3, Count> function("table", {axis(rows * 7 / Count), axis(60), axis(80)}, values);
  const double seconds = timer.seconds();
  std::cout << Count << (Count == 1 ? " quantity in " : " quantities in ")
            << std::lround(static_cast<double>(values.size()) * 8 / (1 << 20)) << " MiB,build,"
            << std::lround((resident_bytes() - before) / (1 << 20)) << " MiB,," << seconds << '\n';
}

}  // namespace

void building(bool small) {
  for (const int rows : small ? std::vector{2} : std::vector{300, 3000}) {
    build<7>(rows);
    build<1>(rows);
  }
}

}  // namespace bench
