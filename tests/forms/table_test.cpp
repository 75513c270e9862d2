#include "forms/ways.hpp"

namespace perch::test {
namespace {

using testing::ElementsAre;

/// Copies a table of rank 4 out in C order, and then its extents.
struct Unpack {
  Kokkos::View<short*> out;

  template <class Table>
  KOKKOS_FUNCTION void operator()(int i, const Table& table) const {
    out(i) = i < 12 ? table(i / 6, i / 2 % 3, 0, i % 2) : table.extent(i - 12);
  }
};

TEST(TableOf, KeepsRankFourFromAnyLayoutInEveryPlacement) {
  const Kokkos::View<short* [3][1][2], Kokkos::LayoutLeft> left("left", 2);
  const auto host = Kokkos::create_mirror_view(left);
  for (short i = 0; i < 12; ++i) host(i / 6, i / 2 % 3, 0, i % 2) = i;
  Kokkos::deep_copy(left, host);
  auto table = make_table("table", left);
  static_assert(std::is_same_v<decltype(table), TableOf<short* [3][1][2]>>);
  EXPECT_EQ(table[7], 7);

  const Unpack kernel{Kokkos::View<short*>("out", 16)};
  const auto ran = every_way("four", [&](auto& where) {
    Kokkos::deep_copy(kernel.out, 0);
    parallel_for("four", 16, table, where, kernel);
    EXPECT_THAT(to_host(kernel.out), ElementsAre(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 2, 3, 1, 2));
  });
  EXPECT_EQ(ran.size(), 9U);
  EXPECT_THAT(message_of<Error>([&] { table.update(Kokkos::View<short****>("turned", 3, 2, 1, 2)); }),
              HasSubstr("has 2 x 3 x 1 x 2 entries, but its update has 3 x 2 x 1 x 2"));
}

TEST(TableOf, ChecksTheExtentsOfItsType) {
  EXPECT_THAT(message_of<Error>([] { TableOf<float* [3]>("table", Kokkos::View<float**>("view", 5, 4)); }),
              HasSubstr("4 entries along axis 1, but its type says 3"));
}

struct Extents {
  using placements = Four;
  Kokkos::View<int*> out;

  template <class Table>
  KOKKOS_FUNCTION void operator()(int /*i*/, const Table& table) const {
    out(0) = table.rank();
    out(1) = table.extent(0);
    out(2) = table.extent(1);
    out(3) = table[table.size() - 1];
  }
};

TEST(Accessor, HasAViewsExtents) {
  const Extents kernel{Kokkos::View<int*>("out", 4)};
  parallel_for("extents", 1, squares_table(5), placement::Global{}, kernel);
  EXPECT_THAT(to_host(kernel.out), ElementsAre(1, 5, 1, 16));
  parallel_for("extents", 1, Table<int>("row", Kokkos::View<int**>("row", 1, 5)), placement::Global{}, kernel);
  EXPECT_THAT(to_host(kernel.out), ElementsAre(2, 1, 5, 0));
  parallel_for("extents", 1, make_table("array", std::array{4, 5, 6}), placement::Private{}, kernel);
  EXPECT_THAT(to_host(kernel.out), ElementsAre(1, 3, 1, 6));
}

struct SumOfEight {
  Kokkos::View<int*> out;

  template <class... Tables>
  KOKKOS_FUNCTION void operator()(int /*i*/, const Tables&... tables) const {
    out(0) = (tables(99) + ...);
  }
};

TEST(ByValue, TakesOnlyTheSizeOfATableWithConstantExtents) {
  std::array<int, 100> values{};
  values[99] = 3;
  const auto table = make_table("table", values);
  using Use = detail::TableUse<Space, TableOf<int[100]>, 1, false>;
  static_assert(sizeof(placement::ByValue::Binding<Use, placement::ByValue::fixed<Use>({})>) == 400 &&
                placement::Private::Binding<Use, 0>::storage_bytes == 400);
  const SumOfEight kernel{Kokkos::View<int*>("out", 1)};
  parallel_for("eight", 1, tables(table, table, table, table, table, table, table, table), placement::ByValue{},
               kernel);
  EXPECT_EQ(to_host(kernel.out)[0], 24);
}

struct Product {
  KOKKOS_FUNCTION constexpr int operator()(int row, int column) const { return (row + 1) * (column + 2); }
};

struct Scaled {
  int factor = 1;
  KOKKOS_FUNCTION constexpr int operator()(int entry) const { return factor * entry; }
};

struct BothWays {
  using placements = Placements<placement::Global, placement::Immediate>;
  Kokkos::View<int*> out;

  template <class Table>
  KOKKOS_FUNCTION void operator()(int i, const Table& table) const {
    out(i) = 100 * table(i) + table(1, 2);
  }
};

TEST(Immediate, HoldsATableWhoseGeneratorIsConstexpr) {
  const BothWays kernel{Kokkos::View<int*>("out", 6)};
  const Table<int, Product> table("product", 2, 3, Product{});
  const auto ran = every_way("immediate", [&](auto& where) {
    Kokkos::deep_copy(kernel.out, 0);
    parallel_for("immediate", 6, table, where, kernel);
    EXPECT_THAT(to_host(kernel.out), ElementsAre(208, 308, 408, 408, 608, 808));
  });
  EXPECT_THAT(ran, ElementsAre("global", "immediate"));
  EXPECT_THAT(support(6, Table<int, Scaled>("scaled", 2, 3, Scaled{2}), Choice("immediate"), kernel).reason,
              HasSubstr("have no members"));
}

}  // namespace
}  // namespace perch::test
