// Each MISUSE must stop the compiler with one static_assert. With none defined, the file compiles.

#include <perch/perch.hpp>
#if MISUSE > 20
#include <perch/interpolant.hpp>
#endif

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

struct Histogram {
  template <class Table>
  KOKKOS_FUNCTION void operator()(std::int64_t /*i*/, const Table& /*table*/, int* /*counts*/) const {}
};

void launch(const perch::Table<float>& table, [[maybe_unused]] const Kokkos::View<float*>& view) {
#if MISUSE == 3
  perch::parallel_for("launch", 1, table, "scratch", Kernel{});
#elif MISUSE == 4
  perch::parallel_for("launch", 1, view, perch::placement::Global{}, Kernel{});
#elif MISUSE == 5
  perch::parallel_for("launch", 1e6, table, perch::placement::Global{}, Kernel{});
#elif MISUSE == 6
  int counts[3];
  perch::parallel_reduce("launch", 1, table, perch::placement::Global{}, Histogram{}, counts);
#elif MISUSE == 7
  perch::parallel_for("launch", 1, table, perch::Tuner(), [](int /*i*/, perch::TableView<double> /*table*/) {});
#elif MISUSE == 8
  perch::parallel_scan("launch", 1, table, perch::placement::Global{}, Kernel{});
#elif MISUSE == 9
  perch::parallel_scan("launch", Kokkos::TeamPolicy<>(1, 1), table, perch::placement::Global{}, Kernel{});
#elif MISUSE == 10
  perch::parallel_for("launch", Kokkos::MDRangePolicy<Kokkos::Rank<2> >({0, 0}, {1, 1}), table, perch::Tuner(),
                      Kernel{});
#elif MISUSE == 11
  const perch::Table<float> cube("cube", Kokkos::View<float***>());
#elif MISUSE == 12
  perch::parallel_for("launch", 1, table, perch::placement::Global{},
                      [](int i, perch::TableView<float> t) { t(i, i, i); });
#elif MISUSE == 13
  perch::parallel_for("launch", 1, Kernel{});
#elif MISUSE == 14
  perch::parallel_for("launch", 1, table, Kernel{});
#elif MISUSE == 15
  perch::parallel_for("launch", 1, perch::placement::ByValue{}, [table](int i) { table(i); });
#elif MISUSE == 16
  perch::parallel_for("launch", 1, [table](int i) { table(i, i, i); });
#elif MISUSE == 17
  const perch::TableOf<float**, Kokkos::LayoutStride> strided;
#elif MISUSE == 18
  float sum = 0;
  perch::parallel_reduce("launch", 1, table, Kernel{}, sum);
#elif MISUSE == 19
  perch::parallel_for("launch", 1, perch::Tuner());
#elif MISUSE == 20
  perch::Table<float, perch::PerItem>()(0);
#elif MISUSE == 21
  perch::Interpolant<float, 2>()(0.5);
#elif MISUSE == 22
  perch::Interpolant<float, 1, 2>().invert<0>(0.5);
#elif MISUSE == 23
  const perch::Axis<float> axis("axis", std::vector<double>{0, 1}, perch::Outside::clamp);
#else
  perch::parallel_for("launch", 1, table, perch::placement::Global{}, Kernel{});
#endif
}
