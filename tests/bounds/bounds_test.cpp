// This program is compiled with Kokkos's bounds checks, whether or not Kokkos was built with them.

#include "study/kernels.hpp"

namespace perch::test {
namespace {

struct Read {
  using placements = Placements<placement::Global, placement::Scratch>;
  Kokkos::View<int*> out{"out", 7};

  template <class Table>
  KOKKOS_FUNCTION void operator()(std::int64_t i, const Table& table) const {
    out(i) = table(i);
  }
};

#ifndef KOKKOS_ENABLE_CUDA
TEST(AccessorDeathTest, ChecksIndicesWhereKokkosDoes) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const Table<int> table("six", std::vector<int>(6));
  EXPECT_DEATH(parallel_for("outside", 7, table, placement::Global{}, Read{}), "outside its table");
}
#endif

TEST(Study, RunsUnderBoundsChecks) {
  const Read kernel;
  const Study found =
      study("read", 7, Table<int>("ones", std::vector<int>(7, 1)), kernel, outputs(kernel.out), brief());
  EXPECT_TRUE(found.ok()) << found;
}

}  // namespace
}  // namespace perch::test

int main(int argc, char** argv) {
  setenv("PERCH_CACHE", "off", 1);
  testing::InitGoogleTest(&argc, argv);
  if (GTEST_FLAG_GET(list_tests)) return RUN_ALL_TESTS();  // CTest would take Kokkos's warnings for names of tests.
  const Kokkos::ScopeGuard kokkos;
  return RUN_ALL_TESTS();
}
