// A table as a member, in Kokkos's own launches.

#include "members/support.hpp"

namespace perch::test {
namespace {

using testing::Each;
using testing::ElementsAre;

using Six = Kokkos::View<int**** [2][3], Kokkos::LayoutLeft, Kokkos::HostSpace>;

KOKKOS_FUNCTION int digits(int a, int b, int c, int d, int e, int f) {
  return ((((a * 10 + b) * 10 + c) * 10 + d) * 10 + e) * 10 + f;
}

Six six_axes() {
  Six view("six", 5, 1, 4, 7);
  for (int n = 0; n < 5 * 4 * 7 * 6; ++n) {
    const int a = n % 5, c = n / 5 % 4, d = n / 20 % 7, e = n / 140 % 2, f = n / 280;
    view(a, 0, c, d, e, f) = digits(a, 0, c, d, e, f);
  }
  return view;
}

/// Counts the entries that are not the digits of their indices. It reads its member, or a table that it is given.
template <class Member>
struct CountMisplaced {
  using placements = Placements<placement::Global, placement::Scratch>;
  using value_type = int;
  Member member;

  template <class Values>
  KOKKOS_FUNCTION void operator()(int n, const Values& table, int& wrong) const {
    const int a = n % table.extent_int(0), c = n / 5 % table.extent_int(2), d = n / 20 % 7, e = n / 140 % 2;
    wrong += table(a, 0, c, d, e, n / 280) != digits(a, 0, c, d, e, n / 280) ? 1 : 0;
  }
  KOKKOS_FUNCTION void operator()(int n, int& wrong) const { (*this)(n, member, wrong); }
};

template <class Layout>
struct ThroughTableView {
  KOKKOS_FUNCTION void operator()(int n, TableView<int, 6, Layout> table, int& wrong) const {
    wrong += table(n % 5, 0, 3, n % 7, 1, n % 3) != digits(n % 5, 0, 3, n % 7, 1, n % 3) ? 1 : 0;
  }
  using placements = Placements<placement::Global>;
};

template <class Layout>
void expect_six_axes(int second_entry) {
  CountMisplaced<TableOf<const int**** [2][3], Layout>> kernel;
  EXPECT_FALSE(kernel.member.is_allocated());
  kernel.member = make_table("six", six_axes());
  EXPECT_EQ(kernel.member.host_data()[1], second_entry);
  EXPECT_EQ(kernel.member(4, 0, 3, 6, 1, 2), 403612);
  int wrong[5] = {1, 1, 1, 1, 1};
  Kokkos::parallel_reduce(840, kernel, wrong[0]);
  Kokkos::parallel_reduce(Kokkos::RangePolicy<Kokkos::DefaultHostExecutionSpace>(0, 840), kernel, wrong[1]);
  perch::parallel_reduce("member", 840, Choice("scratch"), kernel, wrong[2]);
  perch::parallel_reduce("parameter", 840, kernel.member, placement::Scratch{}, kernel, wrong[3]);
  perch::parallel_reduce("view", 105, kernel.member, placement::Global{}, ThroughTableView<Layout>{}, wrong[4]);
  EXPECT_THAT(wrong, Each(0));
}

TEST(MemberTable, HasSixAxesInCOrder) { expect_six_axes<Kokkos::LayoutRight>(1); }
TEST(MemberTable, HasSixAxesInLayoutLeft) { expect_six_axes<Kokkos::LayoutLeft>(100000); }

TEST(MemberTable, HasSixExtentsAtRunTime) {
  const TableOf<int******> table = make_table("six", six_axes());
  EXPECT_EQ(table(4, 0, 3, 6, 1, 2), 403612);
  EXPECT_EQ(table(1, 0, 2, 5, 0, 1), 102501);
}

TEST(MemberTable, UpdateKeepsTheLayoutAndReachesEveryCopy) {
  const Kokkos::View<int**> values("values", 2, 3);
  TableOf<int**, Kokkos::LayoutLeft> table("table", values);
  const auto copy = table;
  const std::vector<int> rows{1, 2, 3, 4, 5, 6};
  table.update(Kokkos::View<const int**, Kokkos::LayoutRight, Kokkos::HostSpace>(rows.data(), 2, 3));
  EXPECT_THAT(std::vector(copy.host_data(), copy.host_data() + 6), ElementsAre(1, 4, 2, 5, 3, 6));
  EXPECT_EQ(copy(1, 0), 4);
  EXPECT_THAT(message_of<Error>([&] { table.update(rows); }), HasSubstr("2 x 3"));
}

TEST(MemberTable, TakesAnyTableWhoseExtentsSuitItsType) {
  const TableOf<int*> line = make_table("line", std::vector<int>{4, 5});
  EXPECT_EQ(line(1), 5);
  const auto pairs = make_table("pairs", Kokkos::View<int* [2]>("pairs", 3));
  EXPECT_EQ(TableOf<int**>(pairs).host_data(), pairs.host_data());
  EXPECT_THAT(message_of<Error>([&] { return TableOf<int* [3]>(pairs); }), HasSubstr("its type says 3"));
  EXPECT_THAT(message_of<Error>([&] { return TableOf<int***>(pairs); }), HasSubstr("has 2 axes"));
}

TEST(MemberTable, LivesAsLongAsAnyOwner) {
  Table<int> last;
  {
    const Model model{Material(multiples(2, 4)), Material(last = multiples(5, 4))};
    const Table<int>& same = last;
    last = same;
    int sum = 0;
    Kokkos::parallel_reduce(
        Kokkos::RangePolicy<Kokkos::DefaultHostExecutionSpace>(0, 4),
        [model](int i, int& part) { part += Model(model).at(i); }, sum);
    EXPECT_EQ(sum, 42);
  }
  EXPECT_EQ(last(3), 15);
  EXPECT_EQ(detail::Internals::of(last).owners, 1);
}

struct PerItemSums {
  Table<int, PerItem> rows;
  KOKKOS_FUNCTION void operator()(int i, int& sum) const { sum += rows(i, 1) * static_cast<int>(rows.rows()); }
};

TEST(MemberTable, APerItemTableIsReadByRowAndColumn) {
  const std::vector<int> values{1, 2, 3, 4};
  int sum = 0;
  Kokkos::parallel_reduce(
      2, PerItemSums{{"rows", Kokkos::View<const int**, Kokkos::LayoutRight, Kokkos::HostSpace>(values.data(), 2, 2)}},
      sum);
  EXPECT_EQ(sum, 12);
}

struct SmallAndLarge {
  using placements = Placements<placement::Global, placement::Scratch>;
  Kokkos::View<int*> out;

  template <class Large, class Small>
  KOKKOS_FUNCTION void operator()(int i, const Large& large, const Small& small) const {
    out(i) = small(i % 7) + large(i % large.size());
  }
};

TEST(ParameterTables, ALargeOneKeepsNoSmallOneOutOfScratch) {
  const Table<int> small = multiples(3, 7);
  for (const int entries : {100000, 2000}) {
    const Table<int> large = multiples(10, entries);
    const SmallAndLarge kernel{Kokkos::View<int*>("out", 3000)};
    DryRun dry;
    parallel_for("both", 3000, tables(large, small), dry, kernel);
    std::vector<std::string> staged;
    for (const CheckedCandidate& candidate : dry.candidates()) {
      if (candidate.support.status != Support::Status::ok) continue;
      if (candidate["placement"] == "scratch" && candidate["team"].empty()) staged.push_back(candidate.tables);
      Kokkos::deep_copy(kernel.out, 0);
      parallel_for("both", 3000, tables(large, small), Choice(candidate), kernel);
      EXPECT_EQ(to_host(kernel.out), tabulate<int>(3000, [&](std::int64_t i) { return model_at(i, entries); }));
    }
    EXPECT_EQ(staged.size(), entries == 2000 ? 2U : 1U);
    EXPECT_THAT(staged.back(), HasSubstr("in scratch: \"times 3\" (28 bytes); in global memory: \"times 10\""));
  }
  const Table<int> large = multiples(10, 100000);
  EXPECT_THAT(support(1, tables(large, large), Choice("scratch"), SmallAndLarge{}).reason, HasSubstr("400000 bytes"));
}

}  // namespace
}  // namespace perch::test
