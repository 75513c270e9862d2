// One kernel in a translation unit of its own, to time the compiler: with Views and Kokkos's launch, or with
// -DWITH_MEMBERS, tables as members and Perch's.

#ifdef WITH_MEMBERS
#include <perch/members.hpp>
#else
#include <Kokkos_Core.hpp>
#endif

namespace compile_time {

#ifdef WITH_MEMBERS
using Variables = perch::TableOf<double****>;
namespace launches = perch;
#else
using Variables = Kokkos::View<const double****, Kokkos::LayoutRight>;
namespace launches = Kokkos;
#endif

/// Finds a temperature by bisection, and interpolates three variables there.
struct Eos {
  Variables table;

  KOKKOS_FUNCTION double at(int variable, double x, double y, int t) const {
    const int i = static_cast<int>(x);
    const int j = static_cast<int>(y);
    const auto along_y = [&](int row) {
      return (j + 1 - y) * table(variable, row, j, t) + (y - j) * table(variable, row, j + 1, t);
    };
    return (i + 1 - x) * along_y(i) + (x - i) * along_y(i + 1);
  }

  KOKKOS_FUNCTION double recover(int variable, double x, double y, double energy) const {
    int low = 0;
    for (int high = table.extent_int(3) - 1; high - low > 1;)
      (at(0, x, y, (low + high) / 2) <= energy ? low : high) = (low + high) / 2;
    const double weight = (energy - at(0, x, y, low)) / (at(0, x, y, low + 1) - at(0, x, y, low));
    return std::exp((1 - weight) * at(variable, x, y, low) + weight * at(variable, x, y, low + 1));
  }
};

void recover(const Eos& eos, const Kokkos::View<double* [3]>& in, const Kokkos::View<double* [3]>& out) {
  launches::parallel_for(
      "recover", in.extent(0), KOKKOS_LAMBDA(int i) {
        for (int k = 0; k < 3; ++k) out(i, k) = eos.recover(k + 1, in(i, 0), in(i, 1), in(i, 2));
      });
}

}  // namespace compile_time
