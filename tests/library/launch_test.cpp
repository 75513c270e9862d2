#include "library/support.hpp"

namespace perch::test {
namespace {

struct Squares {
  KOKKOS_FUNCTION int operator()(int row, int column) const { return 100 * row + column * column; }
};

struct SumEntries {
  static constexpr bool convergent_lookups = true;
  template <class Table>
  KOKKOS_FUNCTION void operator()(std::int64_t i, const Table& table, std::int64_t& sum) const {
    sum += table(i % table.rows(), i % table.columns());
  }
};

struct Largest {
  template <class Table>
  KOKKOS_FUNCTION void operator()(std::int64_t i, const Table& table, int& largest) const {
    if (table(i) > largest) largest = table(i);
  }
};

struct RecordItems {
  Kokkos::View<std::int64_t*> out;
  std::int64_t first;
  template <class Table>
  KOKKOS_FUNCTION void operator()(std::int64_t i, const Table& table) const {
    out(i - first) = i + table(0);
  }
};

/// Reverses the table through scratch of its own.
struct ReverseInTeam {
  using Member = Kokkos::TeamPolicy<>::member_type;
  Kokkos::View<int*> out;

  template <class Table>
  KOKKOS_FUNCTION void operator()(const Member& team, const Table& table) const {
    const int size = table.size();
    int* own = static_cast<int*>(team.team_scratch(0).get_shmem(size * sizeof(int)));
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, size), [&](int i) { own[i] = -table(i); });
    team.team_barrier();
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, size),
                         [&](int i) { out(team.league_rank() * size + i) = own[size - 1 - i] + 1000 * table(i); });
  }
};

struct Compose {
  using placements = Placements<placement::Global, placement::Scratch, placement::Constant, placement::ByValue>;
  Kokkos::View<double*> out;
  template <class First, class Second>
  KOKKOS_FUNCTION void operator()(std::int64_t i, const First& first, const Second& second) const {
    out(i) = second(first(i % first.size()));
  }
};

const std::vector<int> primes{2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31};

TEST(Launch, EveryPlacementReadsEverySizeWithRaggedTails) {
  for (const int size : {1, 8, 9, 16, 33, 64, 65, 256, 257, 928}) {
    const auto values = tabulate<int>(size, [](std::int64_t i) { return i * i - 50; });
    const Table<int> table("values", values);
    for (const Choice& choice : choices_for(1, table, Gather<int>{}, 7)) {
      for (const int count : {0, 1, 31, 33, 5003}) {
        const Gather<int> kernel{Kokkos::View<int*>("out", count)};
        parallel_for("gather", count, table, choice, kernel);
        ASSERT_EQ(to_host(kernel.out), gathered(values, count)) << choice.name() << " " << size << " " << count;
      }
    }
  }
}

TEST(Launch, ASmallTableFitsEverywhere) {
  const Table<int, Squares> table("squares", 2, 4, {});
  for (const Choice& choice : all_choices()) {
    const bool expected = choice.name() != "immediate" &&  // Squares is not constexpr.
                          (choice.name() != "shuffle" || !on_cpu || detail::has_vector_permutes);
    EXPECT_EQ(static_cast<bool>(support(1, table, choice, Gather<int>{})), expected) << choice.name();
  }
}

TEST(Launch, WorkItemsHave64Bits) {
  const std::int64_t first = (std::int64_t{1} << 32) - 2;
  const Table<int> table("primes", primes);
  const detail::Range<Space> range(Space(), first, first + 5);
  const auto expected = tabulate<std::int64_t>(5, [&](std::int64_t i) { return first + i + 2; });
  const RecordItems plain{Kokkos::View<std::int64_t*>("out", 5), first};
  parallel_for("plain", range, table, placement::Global{}, plain);
  EXPECT_EQ(to_host(plain.out), expected);
  const RecordItems tiled{Kokkos::View<std::int64_t*>("out", 5), first};
  parallel_for("tiled", range, table, placement::Scratch{}, tiled);
  EXPECT_EQ(to_host(tiled.out), expected);
}

TEST(Launch, ReducesARank2TableInEveryPlacement) {
  const Table<int, Squares> table("squares", 3, 5, {});
  for (const std::int64_t count : {0, 1, 1000003}) {
    std::int64_t expected = 0;
    for (std::int64_t i = 0; i < count; ++i) expected += 100 * (i % 3) + (i % 5) * (i % 5);
    for (const Choice& choice : choices_for(count, table, SumEntries{}, 10)) {
      std::int64_t sum = -1;
      perch::parallel_reduce("sum", count, table, choice, SumEntries{}, sum);
      EXPECT_EQ(sum, expected) << choice.name();
    }
  }
}

TEST(Launch, ReducesIntoAReducerOrAView) {
  const Table<int> table("primes", primes);
  int largest = 0;
  perch::parallel_reduce("largest", 9, table, placement::Scratch{}, Largest{}, Kokkos::Max<int>(largest));
  EXPECT_EQ(largest, 23);
  const Kokkos::View<std::int64_t> sum("sum");
  perch::parallel_reduce("sum", 4, table, placement::Global{}, SumEntries{}, sum);
  EXPECT_EQ(to_host(sum)[0], 2 + 3 + 5 + 7);
}

TEST(Launch, ATeamKeepsItsOwnScratch) {
  const Table<int> table("primes", primes);
  const auto policy = Kokkos::TeamPolicy<>(5, Kokkos::AUTO).set_scratch_size(0, Kokkos::PerTeam(64));
  const auto expected = tabulate<int>(55, [](std::int64_t i) { return 1000 * primes[i % 11] - primes[10 - i % 11]; });
  for (const Choice& choice : choices_for(policy, table, ReverseInTeam{}, 9)) {
    const ReverseInTeam kernel{Kokkos::View<int*>("out", 55)};
    parallel_for("reverse", policy, table, choice, kernel);
    EXPECT_EQ(to_host(kernel.out), expected) << choice.name();
  }
}

TEST(Launch, TwoTablesShareAPlacementOrArePinned) {
  const Table<std::uint8_t> first("first", std::vector<std::uint8_t>{2, 0, 1});
  const Table<double> second("second", std::vector<double>{0.5, 1.5, 2.5});
  const std::vector<double> expected{2.5, 0.5, 1.5, 2.5};
  for (const char* name : {"global", "scratch", "constant", "by_value"}) {
    const Compose kernel{Kokkos::View<double*>("out", 4)};
    parallel_for("compose", 4, tables(first, second), Choice(name), kernel);
    EXPECT_EQ(to_host(kernel.out), expected) << name;
  }
  const Compose kernel{Kokkos::View<double*>("out", 4)};
  parallel_for("pinned", 4, tables(first, pin(second, placement::Constant{})), placement::Scratch{}, kernel);
  EXPECT_EQ(to_host(kernel.out), expected);
}

struct SumFive {
  Kokkos::View<int*> out;
  template <class... Table>
  KOKKOS_FUNCTION void operator()(std::int64_t i, const Table&... table) const {
    out(i) = (table(i) + ...);
  }
};

TEST(Launch, ManySmallTablesFitTheArgumentsAndConstantMemory) {
  const Table<int> a("primes", primes);
  const auto b = make_table("tens", std::array<int, 2>{10, 20});
  const auto c = make_table("hundreds", std::array<int, 5>{100, 200, 300, 400, 500});
  const SumFive kernel{Kokkos::View<int*>("out", 2)};
  parallel_for("by value", 2, tables(a, a, a, a, a), placement::ByValue{}, kernel);
  EXPECT_THAT(to_host(kernel.out), testing::ElementsAre(10, 15));
  parallel_for("constant", 2, tables(b, c, pin(a, placement::Global{}), b, c), placement::Constant{}, kernel);
  EXPECT_THAT(to_host(kernel.out), testing::ElementsAre(222, 443));
}

TEST(Divisor, AgreesWithDivision) {
  for (const std::uint32_t value : {1U, 2U, 3U, 7U, 13000U, 65536U, 0x7FFFFFFFU}) {
    for (const std::uint32_t number :
         {0U, value - 1, value, 2 * value - 1, ~0U / value * value - 1, ~0U / value * value, ~0U}) {
      std::uint32_t quotient = number;
      EXPECT_EQ(detail::Divisor(value).split(quotient), number % value);
      EXPECT_EQ(quotient, number / value);
      EXPECT_EQ(detail::Divisor(value).remainder(number), number % value);
    }
  }
}

TEST(TeamItems, TeamsComeInManyWavesOrInWholeOnes) {
  constexpr std::int64_t resident = 256 * 1000;
  const auto per_thread = [](std::int64_t waves, std::int64_t setup_bytes) {
    return detail::gpu_team_items<detail::DefaultParameters>({waves * resident, 256, setup_bytes, 8}, resident) / 256;
  };
  EXPECT_EQ(per_thread(1000, 64), 4);
  EXPECT_EQ(per_thread(10, 64), 1);
  EXPECT_EQ(per_thread(40, 4096), 20);
  EXPECT_EQ(per_thread(5000, 65536), 5000);
}

TEST(Launch, AnUpdateReachesEveryPlacement) {
  Table<int> table("values", primes);
  for (const Choice& choice : choices_for(40, table, Gather<int>{}, 9)) {
    const Gather<int> before{Kokkos::View<int*>("before", 40)};
    const Gather<int> after{Kokkos::View<int*>("after", 40)};
    const std::vector<int> reversed(primes.rbegin(), primes.rend());
    table.update(primes);
    parallel_for("before", 40, table, choice, before);
    table.update(Space(), to_device(reversed));
    parallel_for("after", 40, table, choice, after);
    EXPECT_EQ(to_host(before.out), gathered(primes, 40)) << choice.name();
    EXPECT_EQ(to_host(after.out), gathered(reversed, 40)) << choice.name();
  }
  EXPECT_THAT(message_of<Error>([&] { table.update(std::vector<int>(3)); }), HasSubstr("1 x 11"));
}

TEST(Launch, APlacementThatCannotHoldTheTableSaysWhy) {
  const Table<int> table("big", std::vector<int>(9000));
  const Gather<int> kernel{Kokkos::View<int*>("out", 1)};
  EXPECT_THAT(message_of<Error>([&] { parallel_for("gather", 1, table, placement::Registers{}, kernel); }),
              AllOf(HasSubstr("registers"), HasSubstr("\"big\" needs 9000 entries"), HasSubstr("limit is 16")));
  EXPECT_THAT(support(1, table, Choice("by_value"), kernel).reason, HasSubstr("36000 bytes"));
  EXPECT_THAT(support(1, table, Choice("scratch_computed"), kernel).reason, HasSubstr("no generator"));
  EXPECT_THAT(support(1, table, Choice("shuffle"), RecordItems{}).reason, HasSubstr("convergent_lookups"));
  EXPECT_THAT(support(1, Table<int>("primes", primes), Choice("private"), Compose{}).reason, HasSubstr("`placements`"));
  EXPECT_EQ(support(1, table, Choice("texture"), kernel).same_as, on_cpu ? "global" : "");
}

TEST(Choice, TakesOtherSpellingsAndSuggestsTheNearest) {
  EXPECT_EQ(Choice("RandomAccess").name(), "random_access");
  EXPECT_EQ(Choice("shared").name(), "scratch");
  EXPECT_THAT(message_of<Error>([] { Choice("scrach"); }), HasSubstr("did you mean \"scratch\""));
  EXPECT_THROW(Choice(""), Error);
}

}  // namespace
}  // namespace perch::test
