// Each MISUSE must stop the compiler with one static_assert. With none defined, the file compiles.

#include <perch/perch.hpp>

struct Kernel {
#if MISUSE == 1
  KOKKOS_FUNCTION void operator()(std::int64_t /*i*/) const {}
#else
  template <class Table>
  KOKKOS_FUNCTION void operator()(std::int64_t i, const Table& table) const {
#if MISUSE == 2
    table(0.5 * i);
#else
    table(i);
#endif
  }
#endif
};

struct Largest {
  template <class Table>
  KOKKOS_FUNCTION void operator()(std::int64_t i, const Table& table, float& largest) const {
    if (table(i) > largest) largest = table(i);
  }
  KOKKOS_FUNCTION void join(float& largest, const float& other) const { largest = other > largest ? other : largest; }
};

struct SizesItsScratch {
  template <class Table>
  KOKKOS_FUNCTION void operator()(const Kokkos::TeamPolicy<>::member_type& /*team*/, const Table& /*table*/) const {}
  std::size_t team_shmem_size(int team_size) const { return team_size; }
};

void launch(const perch::Table<float>& table, [[maybe_unused]] const Kokkos::View<float*>& view) {
#if MISUSE == 3
  perch::parallel_for("launch", 1, table, "scratch", Kernel{});
#elif MISUSE == 4
  perch::parallel_for("launch", 1, view, perch::placement::Global{}, Kernel{});
#elif MISUSE == 5
  perch::parallel_for("launch", 1e6, table, perch::placement::Global{}, Kernel{});
#elif MISUSE == 6
  float largest = 0;
  perch::parallel_reduce("launch", 1, table, perch::placement::Global{}, Largest{}, largest);
#elif MISUSE == 7
  perch::parallel_for("launch", Kokkos::TeamPolicy<>(1, 1), table, perch::placement::Global{}, SizesItsScratch{});
#else
  perch::parallel_for("launch", 1, table, perch::placement::Global{}, Kernel{});
#endif
}
