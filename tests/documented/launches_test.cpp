// docs/library.md, docs/porting.md and docs/placements.md: launches and placements.

#include <string_view>

#include "documented/common.hpp"

namespace documented {
namespace {

static_assert(PERCH_CONSTANT_BYTES > 0);
static_assert(std::is_base_of_v<std::exception, perch::Error> && std::is_base_of_v<perch::Error, perch::OutOfMemory>);

struct Fill {};
struct Summarise {};

/// A class that holds its table and its tuner, and launches itself.
struct Model {
  using placements = OnlyGlobal;
  using execution_space = Space;
  perch::Table<int> table = squares();
  perch::Tuner tuner;
  Ints out{"out", 4};

  template <class Table>
  KOKKOS_FUNCTION void operator()(Fill /*tag*/, int x, int y, const Table& entries) const {
    out(2 * x + y) = entries(2 * x + y);
  }

  template <class Table>
  KOKKOS_FUNCTION void operator()(Summarise /*tag*/, int i, const Table& entries, int& sum, int& largest) const {
    sum += out(i);
    if (entries(i) > largest) largest = entries(i);
  }

  void compute(int& sum, int& largest) const {
    perch::parallel_for("fill", Kokkos::MDRangePolicy<Fill, Kokkos::Rank<2>>({0, 0}, {2, 2}), table, tuner, *this);
    perch::parallel_reduce("summarise", Kokkos::RangePolicy<Summarise>(0, 4), table, tuner, *this, sum,
                           Kokkos::Max<int>(largest));
  }
};

struct CopyInTeams {
  Ints out{"out", 4};

  std::size_t team_shmem_size(int /*team_size*/) const { return 64; }

  template <class Table>
  KOKKOS_FUNCTION void operator()(const Kokkos::TeamPolicy<>::member_type& team, const Table& table) const {
    auto* own = static_cast<int*>(team.team_scratch(0).get_shmem(sizeof(int)));
    *own = table(team.league_rank());
    out(team.league_rank()) = *own;
  }
};

struct CountParities {
  using value_type = int[];
  int value_count = 2;

  template <class Table>
  KOKKOS_FUNCTION void operator()(std::int64_t i, const Table& table, int* counts) const {
    ++counts[table(i) % 2];
  }
};

struct ConvergentCopy : Copy {
  using placements = perch::Placements<perch::placement::Shuffle>;
  static constexpr bool convergent_lookups = true;
};

Ints copy_by_lambda() {
  Ints out("out", 4);
  const auto zeros = perch::make_table("zeros", Kokkos::View<int***>("zeros", 1, 1, 1));
  perch::parallel_for(
      "lambda", 4, perch::tables(squares(), zeros), perch::placement::Global{},
      KOKKOS_LAMBDA(std::int64_t i, perch::TableView<int> table, perch::TableView<int, 3> block) {
        out(i) = table(i) + block(0, 0, 0);
      });
  return out;
}

TEST(Placements, HaveTheirNames) {
  namespace placement = perch::placement;
  const std::vector<std::string_view> names{
      placement::Global::name,          placement::RandomAccess::name,      placement::Scratch::name,
      placement::ScratchComputed::name, placement::ScratchReplicated::name, placement::ByValue::name,
      placement::Constant::name,        placement::Texture::name,           placement::Private::name,
      placement::Registers::name,       placement::Shuffle::name,           placement::Immediate::name};
  EXPECT_THAT(names, ElementsAre("global", "random_access", "scratch", "scratch_computed", "scratch_replicated",
                                 "by_value", "constant", "texture", "private", "registers", "shuffle", "immediate"));
  std::vector<std::string_view> listed;
  listed.reserve(names.size());
  for (const auto& info : perch::AllPlacements::info) listed.push_back(info.name);
  EXPECT_THAT(listed, testing::IsSupersetOf(names));

  EXPECT_EQ(perch::Choice("ldg").name(), "random_access");
  EXPECT_EQ(perch::Choice("shared").name(), "scratch");
  EXPECT_EQ(perch::Choice("local").name(), "private");
  EXPECT_THROW(perch::Choice("nowhere").name(), perch::Error);
}

TEST(Launches, TakeAChoiceWithATeamShape) {
  const perch::Choice choice("scratch", perch::TeamShape{128, 2});
  EXPECT_EQ(choice.shape().team_size, 128);
  EXPECT_EQ(choice.shape().items_per_thread, 2);
  const Copy kernel;
  perch::parallel_for("copy", 4, squares(), choice, kernel);
  EXPECT_THAT(values_of(kernel.out), ElementsAre(0, 1, 4, 9));

  perch::parallel_for("copy", 4, squares(), perch::placement::NoLookup{}, kernel);
  EXPECT_THAT(values_of(kernel.out), testing::Not(ElementsAre(0, 1, 4, 9)));
}

TEST(Launches, TakeALambdaAClassOrATeamKernel) {
  EXPECT_THAT(values_of(copy_by_lambda()), ElementsAre(0, 1, 4, 9));

  int sum = 0;
  int largest = 0;
  Model().compute(sum, largest);
  EXPECT_EQ(sum, 14);
  EXPECT_EQ(largest, 9);

  const CopyInTeams kernel;
  perch::parallel_for("teams", Kokkos::TeamPolicy<>(4, 1), squares(), perch::placement::Global{}, kernel);
  EXPECT_THAT(values_of(kernel.out), ElementsAre(0, 1, 4, 9));
}

TEST(Launches, ReduceAndScan) {
  const perch::placement::Global global;
  const Kokkos::View<int, Kokkos::HostSpace> sum("sum");
  perch::parallel_reduce("sum", 4, squares(), global, Sum{}, sum);
  int counts[2] = {};
  perch::parallel_reduce("parities", 3, squares(), global, CountParities{}, counts);
  Kokkos::fence();
  EXPECT_EQ(sum(), 14);
  EXPECT_THAT(counts, ElementsAre(2, 1));

  const RunningSum kernel;
  perch::parallel_scan("scan", 4, squares(), global, kernel);
  EXPECT_THAT(values_of(kernel.out), ElementsAre(0, 1, 5, 14));
  int total = 0;
  perch::parallel_scan("scan", 3, squares(), global, kernel, total);
  EXPECT_EQ(total, 5);
}

TEST(Launches, TellBeforehandWhatCanRun) {
  using Status = perch::Support::Status;
  const perch::Table<int> large("large", std::vector<int>(1 << 20));
  const perch::Support refused = perch::support(4, large, perch::Choice("scratch"), Copy{});
  EXPECT_EQ(refused.status, Status::skipped);
  EXPECT_FALSE(refused.reason.empty());
  EXPECT_THROW(perch::parallel_for("copy", 4, large, perch::Choice("scratch"), Copy{}), perch::Error);
  EXPECT_EQ(perch::support(4, large, perch::Choice("global"), Copy{}).status, Status::ok);
  EXPECT_NE(Status::same_as, Status::ok);
  RETURNS(perch::Support, perch::support(4, large, any_choice, ConvergentCopy{}));

  const Copy kernel;
  perch::DryRun dry;
  perch::parallel_for("copy", 4, squares(), dry, kernel);
  EXPECT_EQ(dry.candidates().at(0).placement().name, "global");
  EXPECT_THAT(values_of(kernel.out), ElementsAre(0, 0, 0, 0));
}

}  // namespace
}  // namespace documented
