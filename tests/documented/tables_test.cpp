// docs/library.md: tables and their accessors.

#include <array>

#include "documented/common.hpp"

namespace documented {
namespace {

static_assert(std::is_same_v<perch::Table<int>, perch::Table<int, perch::Shared>>);

struct Cube {
  KOKKOS_FUNCTION constexpr int operator()(int i) const { return i * i * i; }
};

struct ReadEveryWay {
  Ints out{"out", 10};

  template <class Matrix, class Block, class Cubes>
  KOKKOS_FUNCTION void operator()(std::int64_t /*i*/, const Matrix& matrix, const Block& block,
                                  const Cubes& cubes) const {
    const perch::Pack<int, 2> pair = cubes(perch::Pack<int, 2>{{2, 3}});
    out(0) = matrix(1, 0);
    out(1) = matrix(4);
    out(2) = matrix[5];
    out(3) = matrix.rows();
    out(4) = matrix.columns();
    out(5) = block.rank();
    out(6) = block.extent(2);
    out(7) = block.size();
    out(8) = block(0, 1, 3);
    out(9) = pair[0] + pair[1];
  }
};

struct AddOwnRows {
  static constexpr int rows_per_item = 2;
  static constexpr int item_bytes = 4;
  Ints out{"out", 2};

  KOKKOS_FUNCTION std::int64_t table_row(std::int64_t i) const { return 2 - 2 * i; }

  template <class Table>
  KOKKOS_FUNCTION void operator()(std::int64_t i, const Table& table) const {
    out(i) = table.rows() == 2 ? table(0, 1) + table(1, 1) : table(1);
  }
};

template <class Data, class... Extents>
auto counting(Extents... extents) {
  Kokkos::View<Data, Kokkos::LayoutRight, Kokkos::HostSpace> view("counting", extents...);
  for (std::size_t i = 0; i < view.size(); ++i) view.data()[i] = static_cast<int>(i);
  return view;
}

TEST(Tables, AreHandlesWithACopyOnTheHost) {
  perch::Table<int> table;
  EXPECT_EQ(table.size(), 0);
  table = perch::Table<int>("matrix", counting<int**>(2, 3));
  EXPECT_EQ(table.label(), "matrix");
  EXPECT_THAT((std::vector<std::int64_t>{table.rank(), table.extent(1), table.size(), table.rows(), table.columns()}),
              ElementsAre(2, 3, 6, 2, 3));
  EXPECT_EQ(table.host_data()[4], 4);

  perch::Table<int> row(Space(), "row", std::vector<int>(3));
  const perch::Table<int> copy = row;
  row.update(Space(), counting<int*>(3));
  Space().fence();
  EXPECT_EQ(copy.host_data()[2], 2);
  row.update(std::vector<int>{7, 8, 9});
  EXPECT_EQ(copy.host_data()[2], 9);

  EXPECT_EQ(perch::Table<int>("view", counting<int*>(3)).size(), 3);
  EXPECT_EQ(perch::make_table("array", std::array<int, 3>{1, 2, 3}).size(), 3);
  EXPECT_EQ(perch::make_table(Space(), "rank 4", counting<int****>(1, 2, 3, 4)).size(), 24);
  EXPECT_EQ((perch::Table<int, Cube>(Space(), "cubes", 1, 4, Cube{}).size()), 4);
  Space().fence();
}

TEST(Tables, AreReadThroughAccessors) {
  const perch::Table<int> matrix("matrix", counting<int**>(2, 3));
  perch::TableOf<int** [4]> block;
  block = perch::make_table("block", counting<int** [4]>(1, 2));
  const perch::Table<int, Cube> cubes("cubes", 1, 4, Cube{});
  const ReadEveryWay kernel;
  perch::parallel_for("read", 1, perch::tables(matrix, block, perch::pin(cubes, perch::placement::Immediate{})),
                      perch::placement::Global{}, kernel);
  EXPECT_THAT(values_of(kernel.out), ElementsAre(3, 4, 5, 2, 3, 3, 4, 8, 7, 35));
}

TEST(Tables, GiveAWorkItemItsOwnRows) {
  const perch::Table<int, perch::PerItem> rows("rows", counting<int**>(3, 2));
  const AddOwnRows kernel;
  perch::parallel_for("rows", 2, rows, perch::placement::Global{}, kernel);
  EXPECT_THAT(values_of(kernel.out), ElementsAre(5, 1 + 3));
}

}  // namespace
}  // namespace documented
