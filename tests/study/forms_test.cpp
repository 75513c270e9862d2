// Teams, reductions, several tables and structs, and what the watching accessor finds in them.
#include "study/kernels.hpp"

namespace perch::test {
namespace {

using testing::Not;
using Teams = Kokkos::TeamPolicy<>;
using Matrix = Kokkos::View<double**, Kokkos::LayoutLeft>;

/// out(team, row) = the sum of the row's first `columns` entries.
struct SumRows {
  using placements = Few;
  Matrix out;
  int columns;

  template <class Table>
  KOKKOS_FUNCTION void operator()(const Teams::member_type& team, const Table& table) const {
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, table.rows()), [&](int row) {
      double sum = 0;
      for (int column = 0; column < columns; ++column) sum += table(row, column);
      out(team.league_rank(), row) = sum;
    });
  }
};

TEST(StudyOfTeams, CountsTheirLookupsAndChecksEachAxis) {
  const Matrix values("values", 4, 3);
  Kokkos::deep_copy(values, 2);
  const Table<double> table("matrix", values);
  const Teams teams(50, on_cpu ? 1 : 32);
  SumRows kernel{Matrix("out", 50, 4), 3};
  StudyOptions options = brief();
  const Study right = study("rows", teams, table, kernel, outputs(kernel.out), options);
  EXPECT_TRUE(right.ok()) << right;
  EXPECT_EQ(right.access().at(0).lookups_per_item, 12);
  EXPECT_EQ(right.access().at(0).entries_per_warp, detail::is_cuda<Space> ? 4 : 0);

  options.baseline = [&] {
    parallel_for("rows", teams, table, placement::Global{}, kernel);
    Kokkos::deep_copy(Kokkos::subview(kernel.out, 17, 2), 5);
  };
  EXPECT_THAT(text_of(study("rows", teams, table, kernel, outputs(kernel.out), options)),
              HasSubstr("out(17, 2) is 6, not 5"));

  kernel.columns = 4;
  EXPECT_THAT(study("rows", teams, table, kernel, outputs(kernel.out), brief()).verdict(),
              HasSubstr(", 3) of table \"matrix\", which has 4 x 3 entries"));
}

struct Material {
  float density;
  struct {
    std::uint8_t kind;
    double heat[2];
  } thermal;
};

struct Mixed {
  std::uint8_t kind;
  double mass;
};

/// Two tables, one of structs, and a View of structs beside the sum.
struct Weigh {
  using placements = Few;
  Kokkos::View<Mixed*> cells;
  double error = 0;

  template <class Materials, class Volumes>
  KOKKOS_FUNCTION void operator()(std::int64_t i, const Materials& materials, const Volumes& volumes,
                                  double& sum) const {
    const double mass = materials(i % 3).density * volumes(i % 2) * (1 + error);
    cells(i) = {materials(i % 3).thermal.kind, mass};
    sum += mass;
  }
};

struct StudyOfReductions : testing::Test {
  Table<Material> materials{"materials", std::vector<Material>{{1, {7, {}}}, {2, {8, {}}}, {3, {9, {}}}, {4, {0, {}}}}};
  Table<int> volumes{"volumes", std::vector{10, 20}};
  Weigh kernel{Kokkos::View<Mixed*>("cells", 600)};
  StudyOptions options = brief();
  double total = -1;

  template <class... Outputs>
  Study run(const Outputs&... written) {
    return study_reduce("weigh", 600, tables(materials, pin(volumes, placement::Global{})), kernel, total, written...,
                        options);
  }

  void set_baseline(double error) {
    options.baseline = [this, error] {
      parallel_reduce("plain", 600, tables(materials, volumes), placement::Global{}, Weigh{kernel.cells, error}, total);
    };
  }
};

TEST_F(StudyOfReductions, CheckTheResultAndRestoreIt) {
  set_baseline(1e-15);
  const Study right = run(outputs(kernel.cells));
  EXPECT_TRUE(right.ok()) << right;
  EXPECT_EQ(total, -1);
  EXPECT_EQ(right.access().at(0).lookups_per_item, 2);
  EXPECT_EQ(right.access().at(0).entries_read, 3);
  EXPECT_TRUE(right.access().at(1).pinned);

  set_baseline(0.5);
  EXPECT_THAT(text_of(run()), HasSubstr("the result is 18000, not 27000"));
  EXPECT_THAT(text_of(run(outputs(kernel.cells))), HasSubstr("number 1 of cells(0) is 10, not 15"));
}

struct Largest {
  using placements = Few;
  template <class Table>
  KOKKOS_FUNCTION void operator()(std::int64_t i, const Table& row, int& most) const {
    most = detail::max(most, row(i == 9 ? last : 0));
  }
  int last;
};

TEST(StudyOfReducers, SeesEachItemsOwnRow) {
  const Kokkos::View<int**> values("values", 20, 2);
  Kokkos::deep_copy(values, 3);
  const Table<int, PerItem> table("rows", values);
  int most = 0;
  const Study right = study_reduce("max", 20, table, Largest{1}, Kokkos::Max<int>(most), brief());
  EXPECT_TRUE(right.ok()) << right;
  EXPECT_EQ(right.access().at(0).entries_read, 20);
  EXPECT_THAT(text_of(right), HasSubstr(detail::is_cuda<Space> ? "registers local" : "may be offsets"));
  EXPECT_THAT(study_reduce("max", 20, table, Largest{2}, Kokkos::Max<int>(most), brief()).verdict(),
              HasSubstr("work item 9 reads index 2 of table \"rows\", which has 2 entries for an item"));
}

/// The first entry that is at least `limit + i % spread`.
struct LinearSearch {
  using placements = Few;
  Kokkos::View<int*> out;
  float limit;
  int spread;

  template <class Table>
  KOKKOS_FUNCTION void operator()(std::int64_t i, const Table& table) const {
    int k = 0;
    while (table(k) < limit + static_cast<float>(i % spread)) ++k;
    out(i) = k;
  }
};

TEST(StudyOfASearch, EndsThoughATwinOrAnOverrunWouldNot) {
  const Table<float> table("steps", tabulate<float>(50, [](std::int64_t i) { return i; }));
  const Kokkos::View<int*> out("out", 64);
  const auto text = [&](float limit, int spread) {
    return text_of(study("search", 64, table, LinearSearch{out, limit, spread}, outputs(out), brief()));
  };
  EXPECT_THAT(text(0, 40), AllOf(HasSubstr("No twin: work items make different numbers"), Not(HasSubstr("FAILED"))));
  EXPECT_THAT(text(30, 1), HasSubstr("No twin: the table's values steer the kernel"));
  EXPECT_THAT(text(99, 1), HasSubstr("work item 0 reads index 50"));
}

struct Copy {
  using placements = Few;
  Kokkos::View<Mixed*> out;
  template <class Table>
  KOKKOS_FUNCTION void operator()(std::int64_t i, const Table& table) const {
    out(i) = table(i);
  }
};

TEST(NoLookup, GivesTheFirstEntryOfAnyType) {
  const Copy kernel{Kokkos::View<Mixed*>("out", 2)};
  parallel_for("copy", 2, Table<Mixed>("table", std::vector<Mixed>{{1, 2.5}, {3, 4.5}}), placement::NoLookup{}, kernel);
  EXPECT_EQ(to_host(kernel.out)[1].kind, 1);
  EXPECT_EQ(to_host(kernel.out)[1].mass, 2.5);
}

TEST(Fields, AreFoundOrGivenUp) {
  const auto offsets = [](const std::vector<detail::Field>& fields) {
    return tabulate<int>(fields.size(), [&](std::int64_t i) { return fields[i].offset; });
  };
  EXPECT_THAT(offsets(detail::fields_of<Mixed>()), testing::ElementsAre(0, 8));
  EXPECT_THAT(offsets(detail::fields_of<Pack<float, 3>>()), testing::ElementsAre(0, 4, 8));
  EXPECT_THAT(offsets(detail::fields_of<Kokkos::complex<double>>()), testing::ElementsAre(0, 8));
  EXPECT_TRUE(detail::fields_of<Material>().empty()) << "its inner struct starts past a gap";
}

/// How much `by_value` holds depends on the version of Kokkos.
struct CycleWithoutByValue : Cycle<float> {
  using placements = Placements<placement::Global, placement::Scratch>;
};

TEST(DryRun, ListsTheCandidatesAndRunsNothing) {
  const CycleWithoutByValue kernel{{Kokkos::View<float*>("out", 10), 1}};
  DryRun dry;
  parallel_for("cycle", 10, Table<float>("ones", std::vector<float>(1000, 1)), dry, kernel);
  EXPECT_THAT(to_host(kernel.out), testing::Each(0));
  std::vector<std::string> runnable;
  for (const CheckedCandidate& each : dry.candidates()) {
    if (each.support) runnable.push_back(each["placement"].name() + " " + to_string(each.shape()));
  }
  ASSERT_EQ(runnable.size(), on_cpu ? 2U : 5U);
  EXPECT_EQ(runnable.back(), on_cpu ? "scratch default" : "scratch 512x64");
}

}  // namespace
}  // namespace perch::test
