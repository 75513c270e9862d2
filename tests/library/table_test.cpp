#include "library/support.hpp"

namespace perch::test {
namespace {

struct Triple {
  float x;
  std::int16_t y;
  double z;
  bool operator==(const Triple& other) const { return x == other.x && y == other.y && z == other.z; }
};

template <class Make>
std::string error_of(const Make& make) noexcept {
  try {
    make();
  } catch (const Error& error) {
    return error.what();
  }
  return {};
}

const std::string errors_before_main[] = {error_of([] { const Table<int> table("early", std::vector<int>{1}); }),
                                          error_of([] { make_table("early", std::array<int, 1>{1}); })};

TEST(Table, MadeTooEarlyNamesTheCause) {
  EXPECT_THAT(errors_before_main, testing::Each(HasSubstr("\"early\" cannot be made before Kokkos::initialize")));
}

struct AddEntry {
  Kokkos::View<int*> out;
  template <class Table>
  KOKKOS_FUNCTION void operator()(std::int64_t i, const Table& table) const {
    out(i) += table(i % table.size());
  }
};

Kokkos::View<int**, Kokkos::LayoutLeft, Kokkos::HostSpace> numbered(int rows, int columns) {
  Kokkos::View<int**, Kokkos::LayoutLeft, Kokkos::HostSpace> values("values", rows, columns);
  for (int i = 0; i < rows * columns; ++i) values(i / columns, i % columns) = 100 * (i / columns) + i % columns;
  return values;
}

TEST(Table, StoresAnyLayoutRowAfterRow) {
  const Table<int> table("values", numbered(2, 3));
  EXPECT_EQ(std::vector<int>(table.host_data(), table.host_data() + 6), (std::vector<int>{0, 1, 2, 100, 101, 102}));
}

TEST(Table, TakesAStridedViewOnTheDevice) {
  const auto numbers = to_device(tabulate<int>(6, [](std::int64_t i) { return i; }));
  const Kokkos::View<int**, Kokkos::LayoutRight> matrix(numbers.data(), 3, 2);
  const Table<int> table("column", Kokkos::subview(matrix, Kokkos::ALL, 1));
  const Gather<int> kernel{Kokkos::View<int*>("out", 5)};
  parallel_for("gather", 5, table, placement::Global{}, kernel);
  EXPECT_EQ(to_host(kernel.out), gathered(std::vector<int>{1, 3, 5}, 5));
  EXPECT_EQ(table.host_data()[2], 5);
}

TEST(Table, HoldsStructsInEveryPlacement) {
  const auto values = tabulate<Triple>(5, [](std::int64_t i) {
    return Triple{0.5F * static_cast<float>(i), static_cast<std::int16_t>(-i), 1e100 * static_cast<double>(i)};
  });
  const Table<Triple> table("triples", values);
  for (const Choice& choice : choices_for(77, table, Gather<Triple>{}, 8)) {
    const Gather<Triple> kernel{Kokkos::View<Triple*>("out", 77)};
    parallel_for("gather", 77, table, choice, kernel);
    EXPECT_EQ(to_host(kernel.out), gathered(values, 77)) << choice.name();
  }
}

TEST(Table, GivesEachItemItsRowInEveryPlacement) {
  for (const auto& [rows, columns] : {std::pair{7, 3}, {1001, 8}, {300, 13}}) {
    const Table<int, PerItem> table("rows", numbered(rows, columns));
    const auto expected = tabulate<int>(rows, [size = columns](std::int64_t i) { return 100 * i + i % size; });
    for (const Choice& choice : choices_for(rows, table, AddEntry{}, 7)) {
      const AddEntry kernel{Kokkos::View<int*>("out", rows)};
      parallel_for("rows", rows, table, choice, kernel);
      EXPECT_EQ(to_host(kernel.out), expected) << choice.name() << " " << columns;
    }
    EXPECT_THAT(
        message_of<Error>([&, count = rows + 1] { parallel_for("rows", count, table, Choice("global"), AddEntry{}); }),
        HasSubstr("has only " + std::to_string(rows) + " rows"));
    EXPECT_THAT(support(rows + 1, table, Choice("global"), AddEntry{}).reason, HasSubstr("has only"));
  }
}

TEST(Tuner, RunsAnInPlaceKernelOncePerCallAndSettles) {
  const Table<int> table("steps", std::vector<int>{1, 2, 3, 4});
  const AddEntry kernel{Kokkos::View<int*>("out", 50000)};
  Tuner tuner;
  for (int launch = 0; launch < 100; ++launch) parallel_for("add", 50000, table, tuner, kernel);
  EXPECT_TRUE(tuner.settled("add"));
  EXPECT_EQ(to_host(kernel.out), tabulate<int>(50000, [](std::int64_t i) { return 100 * (i % 4 + 1); }));
}

/// Far slower wherever the table is not in registers, on any machine and under any load.
struct Picky {
  using placements = Placements<placement::Global, placement::ByValue, placement::Registers>;
  Kokkos::View<unsigned*> out;

  template <class Table>
  KOKKOS_FUNCTION void operator()(std::int64_t i, const Table& table) const {
    const bool in_registers = sizeof(table) >= 8 * sizeof(int);
    unsigned value = table(i);
    for (int step = 0; step < (in_registers ? 0 : 2000000); ++step) value = value * value + 1;
    out(i) = value;
  }
};

TEST(Tuner, FindsTheFasterPlacementOnRealLaunches) {
  const Table<int> table("steps", std::vector<int>{1, 2, 3, 4});
  const Picky kernel{Kokkos::View<unsigned*>("out", 4)};
  Tuner tuner;
  while (!tuner.settled("picky")) parallel_for("picky", 4, table, tuner, kernel);
  EXPECT_EQ(tuner.chosen("picky").value_or(TunedChoice()).placement, "registers");
}

TEST(Tuner, AForcedPlacementThatCannotHoldTheTableIsAnError) {
  TunerOptions options;
  options.placement = "registers";
  Tuner tuner(options);
  const Table<int> table("big", std::vector<int>(17));
  EXPECT_THAT(message_of<Error>([&] { parallel_for("add", 1, table, tuner, AddEntry{Kokkos::View<int*>("out", 1)}); }),
              HasSubstr("limit is 16"));
}

}  // namespace
}  // namespace perch::test
