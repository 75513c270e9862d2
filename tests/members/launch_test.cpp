// Perch's launches with Kokkos's own arguments.

#include <numeric>
#include <thread>

#include "library/tool_events.hpp"
#include "members/support.hpp"

namespace perch::test {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::IsEmpty;

using Ints = Kokkos::View<int*>;
using Team = Kokkos::TeamPolicy<>::member_type;

/// An application's wrapper, which puts one lambda inside another.
template <class Body>
void par_for(const std::string& label, const Choice& choice, int rows, int columns, const Body& body) {
  perch::parallel_for(
      label, rows * columns, choice, KOKKOS_LAMBDA(int n) { body(n / columns, n % columns); });
}

/// Returns which of the tables were in scratch.
int fill_through_wrapper(const Model& model, const Choice& choice, const Ints& out) {
  const Ints staged("staged", 1);
  par_for(
      "wrapped", choice, out.extent_int(0) / 10, 10, KOKKOS_LAMBDA(int row, int column) {
        out(row * 10 + column) = model.at(row * 10 + column);
        if (row + column == 0) staged(0) = model.staged();
      });
  return to_host(staged)[0];
}

TEST(Members, AreFoundInsideNestedLambdasAndEachGetsItsOwnPlace) {
  struct Case {
    int large;
    Choice choice;
    int staged;
  };
  for (const Case& each : {Case{100000, Choice("global"), 0}, Case{100000, Choice("scratch"), 1},
                           Case{30000, Choice("scratch"), 3}, Case{30000, Choice("scratch", {}, 1), 1}}) {
    const Ints out("out", 123450);
    EXPECT_EQ(fill_through_wrapper(make_model(each.large), each.choice, out), can_stage ? each.staged : 0);
    EXPECT_EQ(to_host(out), tabulate<int>(123450, [&](std::int64_t i) { return model_at(i, each.large); }));
  }
}

struct Range {};
struct Grid {};
struct Teams {};
struct Sums {};
struct GridSum {};
struct TeamSum {};
struct Prefix {};

/// A class that launches itself, with a work tag for each form.
struct Forms {
  static constexpr int count = 3000;
  Model model = make_model(50);
  Ints out{"out", count};

  KOKKOS_FUNCTION void operator()(Range /*tag*/, int i) const { out(i) = model.at(i); }
  KOKKOS_FUNCTION void operator()(Grid /*tag*/, int x, int y) const { out(x * 30 + y) = model.at(x * 30 + y); }

  /// Fills all of its own scratch, which must not overlap the tables, and reads them through a copy of the model.
  KOKKOS_FUNCTION void operator()(Teams /*tag*/, const Team& team) const {
    auto* own = static_cast<int*>(team.team_scratch(0).get_shmem(30 * sizeof(int)));
    const Model copy = model;
    const int first = 30 * team.league_rank();
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, 30), [&](int k) { own[k] = -1; });
    team.team_barrier();
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, 30), [&](int k) { own[29 - k] = copy.at(first + 29 - k); });
    team.team_barrier();
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, 30), [&](int k) { out(first + k) = own[k]; });
  }

  KOKKOS_FUNCTION void operator()(Sums /*tag*/, int i, long& sum, int& most) const {
    sum += model.at(i);
    most = detail::max(most, model.at(i));
  }
  KOKKOS_FUNCTION void operator()(GridSum /*tag*/, int x, int y, long& sum) const { sum += model.at(x * 30 + y); }
  KOKKOS_FUNCTION void operator()(TeamSum /*tag*/, const Team& team, long& sum) const {
    if (team.team_rank() == 0) sum += model.at(team.league_rank());
  }
  KOKKOS_FUNCTION void operator()(Prefix /*tag*/, int i, int& sum, bool final) const {
    if (final) out(i) = sum;
    sum += model.at(i);
  }
};

const std::vector<int> all_values = tabulate<int>(Forms::count, [](std::int64_t i) { return model_at(i, 50); });
const long their_sum = std::accumulate(all_values.begin(), all_values.end(), 0L);

template <class Policy>
void expect_fills(const Policy& policy) {
  const Forms forms;
  with_every_choice("fill", [&](const auto&... where) {
    Kokkos::deep_copy(forms.out, 0);
    perch::parallel_for("fill", policy, where..., forms);
    policy.space().fence();
    EXPECT_EQ(to_host(forms.out), all_values);
  });
}

TEST(Members, RunOverARangeOnAnInstance) {
  expect_fills(Kokkos::RangePolicy<Range>(detail::new_instance<Space>(), 0, Forms::count));
}
TEST(Members, RunOverAnMDRange) { expect_fills(Kokkos::MDRangePolicy<Kokkos::Rank<2>, Grid>({0, 0}, {100, 30})); }
TEST(Members, RunInTeamsWithScratchOfTheirOwn) {
  expect_fills(Kokkos::TeamPolicy<Teams>(100, Kokkos::AUTO).set_scratch_size(0, Kokkos::PerTeam(30 * sizeof(int))));
}

TEST(Members, RunOnTheHostToo) {
  const Model model = make_model();
  int sum = 0;
  perch::parallel_reduce(
      "host", Kokkos::RangePolicy<Kokkos::DefaultHostExecutionSpace>(0, 3), Choice("scratch"),
      [model](int i, int& part) { part += model.at(i); }, sum);
  EXPECT_EQ(sum, 39);
}

TEST(Members, ReduceIntoSeveralResultsAndOverEveryPolicy) {
  const Forms forms;
  with_every_choice("teams", [&](const auto&... where) {
    long sums[3] = {};
    int most = 0;
    perch::parallel_reduce("range", Kokkos::RangePolicy<Sums>(0, Forms::count), where..., forms, sums[0],
                           Kokkos::Max<int>(most));
    perch::parallel_reduce("grid", Kokkos::MDRangePolicy<Kokkos::Rank<2>, GridSum>({0, 0}, {100, 30}), where..., forms,
                           sums[1]);
    perch::parallel_reduce("teams", Kokkos::TeamPolicy<TeamSum>(Forms::count, Kokkos::AUTO), where..., forms, sums[2]);
    Kokkos::fence();
    EXPECT_THAT(sums, Each(their_sum));
    EXPECT_EQ(most, 18 + 490);
  });
}

struct Histogram {
  using value_type = int[];
  unsigned value_count = 3;
  Table<int> bin_of{"bins", std::vector<int>{2, 0, 2, 1, 2}};
  KOKKOS_FUNCTION void operator()(int i, value_type counts) const { ++counts[bin_of(i % 5)]; }
};

TEST(Members, ReduceIntoAnArray) {
  with_every_choice("histogram", [](const auto&... where) {
    int counts[3] = {};
    perch::parallel_reduce("histogram", 50000, where..., Histogram(), counts);
    EXPECT_THAT(counts, ElementsAre(10000, 10000, 30000));
  });
}

struct SumFromFirstEntry {
  using value_type = int;
  Table<int> table = multiples(1, 5);
  KOKKOS_FUNCTION void operator()(int i, int& sum) const { sum += table(i % 5); }
  KOKKOS_FUNCTION void init(int& sum) const { sum = table(0); }
};

TEST(Members, StayInGlobalMemoryIfAReductionsOwnInitMayReadThem) {
  DryRun dry;
  int sum = 0;
  perch::parallel_reduce("init", 5000, dry, SumFromFirstEntry(), sum);
  EXPECT_NE(dry.candidates().at(1).support.status, Support::Status::ok);
  perch::parallel_reduce("init", 5000, SumFromFirstEntry(), sum);
  EXPECT_EQ(sum, 10000);
}

struct SizesItsScratch : Forms {
  std::size_t shmem_size(int /*team_size*/) const { return 30 * sizeof(int); }
};

TEST(Members, LeaveAFunctorTheScratchThatItAsksFor) {
  const SizesItsScratch forms{};
  perch::parallel_for("sized", Kokkos::TeamPolicy<Teams>(100, Kokkos::AUTO), Choice("scratch"), forms);
  EXPECT_EQ(to_host(forms.out), all_values);
  EXPECT_EQ(detail::own_team_scratch(forms, 1), 30 * sizeof(int));
}

TEST(Members, ScanFromGlobalMemory) {
  const Forms forms;
  int total = 0;
  perch::parallel_scan("prefix", Kokkos::RangePolicy<Prefix>(0, Forms::count), forms, total);
  EXPECT_EQ(total, their_sum);
  EXPECT_EQ(to_host(forms.out)[3], 39);
  EXPECT_EQ(default_tuner().chosen("prefix").value_or(TunedChoice{}).placement, "global");
}

struct Count {
  using value_type = int;
  Ints out;
  KOKKOS_FUNCTION void operator()(int i) const { ++out(i); }
  KOKKOS_FUNCTION void operator()(int i, int& sum) const { sum += out(i); }
};

TEST(Members, WithNoTableALaunchIsKokkoss) {
  const Count kernel{Ints("out", 5)};
  const Events ours = events_of([&] {
    perch::parallel_for("count", 5, kernel);
    perch::parallel_for("count", 5, kernel);
  });
  const Events theirs = events_of([&] {
    Kokkos::parallel_for("count", 5, kernel);
    Kokkos::parallel_for("count", 5, kernel);
  });
  EXPECT_EQ(ours.kernels, theirs.kernels);
  EXPECT_EQ(ours.fences, theirs.fences);
  EXPECT_THAT(ours.regions, IsEmpty());
  perch::parallel_for(5, kernel);
  const Tuner tuner;
  perch::parallel_for(5, tuner, kernel);
  EXPECT_TRUE(tuner.settled(typeid(Count).name()));
  enum { five = 5 };
  perch::parallel_for("count", five, kernel);
  int sum = 0;
  perch::parallel_reduce(5, kernel, sum);
  EXPECT_EQ(sum, 35);
}

namespace application {

/// An application's own function of the same name, which counts from 1.
template <class Body>
void parallel_for(const std::string& label, int count, const Body& body) {
  Kokkos::parallel_for(label, Kokkos::RangePolicy<>(1, count + 1), body);
}

}  // namespace application

TEST(Members, LeaveAnUnqualifiedCallToTheUsersOwnFunction) {
  using application::parallel_for;
  using perch::parallel_for;
  const Ints out("out", 4);
  parallel_for("own", 3, Count{out});
  EXPECT_THAT(to_host(out), ElementsAre(0, 1, 1, 1));
}

struct MaybeTable {
  std::optional<Table<int>> table;
  void operator()(int /*i*/) const {}
};

TEST(Members, AreFoundInAFunctorThatHadNoneAtFirst) {
  const Kokkos::RangePolicy<Kokkos::DefaultHostExecutionSpace> one(0, 1);
  perch::parallel_for("maybe", one, MaybeTable());
  const MaybeTable later{multiples(1, 1)};
  for (int launch = 0; launch < 300; ++launch) perch::parallel_for("maybe", one, later);
  EXPECT_TRUE(default_tuner().settled("maybe"));
}

#ifdef KOKKOS_ENABLE_CUDA
std::vector<int> through_device_lambda(const Table<int>& table) {
  const Ints out("out", 3);
  perch::parallel_for("device", 3, Choice("scratch"),
                      [=] __device__(int i) { out(i) = table(i) + is_in_scratch(table(i)); });
  return to_host(out);
}

TEST(Members, AreFoundInADeviceLambda) { EXPECT_THAT(through_device_lambda(multiples(2, 3)), ElementsAre(1, 3, 5)); }
#endif

/// More tables, and more copies of one, than a launch keeps track of; and one that is empty.
struct Crowd {
  Table<int> unassigned;
  Table<int> different[20];
  Table<int> copies[70];
  Ints out{"out", 500};

  KOKKOS_FUNCTION void operator()(int i) const { out(i) = different[i % 20](1) + copies[i % 70](2); }
};

TEST(Members, MayBeManyAndManyCopiesOfOne) {
  Crowd crowd;
  for (int k = 0; k < 20; ++k) crowd.different[k] = multiples(k, 40 - k);
  std::fill_n(crowd.copies, 70, multiples(100, 3));
  with_every_choice("crowd", [&](const auto&... where) {
    Kokkos::deep_copy(crowd.out, 0);
    perch::parallel_for("crowd", 500, where..., crowd);
    EXPECT_EQ(to_host(crowd.out), tabulate<int>(500, [](std::int64_t i) { return i % 20 + 200; }));
  });
}

/// The first launch keeps a copy of a table in device memory, where the second finds it through a pointer alone.
std::vector<int> read_behind_a_pointer(const Model& model) {
  const Kokkos::View<char*> memory("memory", sizeof(Model));
  auto* kept = reinterpret_cast<Model*>(memory.data());
  perch::parallel_for(
      "keep", 1, Choice("scratch"), KOKKOS_LAMBDA(int /*i*/) { new (kept) Model(model); });
  const Ints out("out", 100);
  const Table<int> other = multiples(1000, 100);
  perch::parallel_for(
      "read", 100, Choice("scratch"), KOKKOS_LAMBDA(int i) { out(i) = kept->at(i) + other(0); });
  return to_host(out);
}

TEST(Members, ThatALaunchCannotFindAreReadFromGlobalMemory) {
  EXPECT_EQ(read_behind_a_pointer(make_model(50)), std::vector(all_values.begin(), all_values.begin() + 100));
}

struct ThrowsWhenCopied {
  Forms forms;
  ThrowsWhenCopied() = default;
  KOKKOS_FUNCTION ThrowsWhenCopied(const ThrowsWhenCopied& other) : forms(other.forms) {
#ifndef PERCH_GPU_PASS
    throw std::logic_error("no copies");
#endif
  }
  KOKKOS_FUNCTION void operator()(int /*i*/) const {}
};

TEST(Members, ALaunchThatThrowsLeavesNothingBehind) {
  EXPECT_THROW(perch::parallel_for("throws", 1, ThrowsWhenCopied()), std::logic_error);
  const Forms forms;
  EXPECT_THAT(message_of<Error>(
                  [&] { perch::parallel_for("fill", Kokkos::RangePolicy<Range>(0, 1), Choice("constant"), forms); }),
              HasSubstr("pass one as a parameter"));
  const Forms copy = forms;
  EXPECT_EQ(copy.out.use_count(), 2);
  expect_fills(Kokkos::RangePolicy<Range>(0, Forms::count));
}

TEST(Members, AreLaunchedFromSeveralThreads) {
  const Forms shared;
  std::vector<Forms> own(4);
  std::vector<Space> instances;
  for (Forms& forms : own) {
    forms.model = shared.model;
    instances.push_back(detail::new_instance<Space>());
  }
  Kokkos::fence();
  std::vector<std::thread> threads;
  threads.reserve(own.size());
  for (std::size_t t = 0; t < own.size(); ++t) {
    threads.emplace_back([&, t] {
      const Kokkos::RangePolicy<Range> policy(instances[t], 0, Forms::count);
      for (int launch = 0; launch < 60; ++launch) {
        DryRun dry;
        perch::parallel_for("threads", policy, dry, own[t]);
        EXPECT_EQ(dry.candidates().at(1).support.status, can_stage ? Support::Status::ok : Support::Status::same_as);
        // Kokkos 3.4 lets only the main thread launch with OpenMP.
        if (!on_cpu) perch::parallel_for("threads", policy, own[t]);
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
  Kokkos::fence();
  for (const Forms& forms : own) {
    if (on_cpu) perch::parallel_for("threads", Kokkos::RangePolicy<Range>(0, Forms::count), forms);
    EXPECT_EQ(to_host(forms.out), all_values);
  }
}

}  // namespace
}  // namespace perch::test
