// Every test holds for any number of ranks; CTest also runs them under mpirun.
#include "run/run_case.hpp"

#include <gmock/gmock.h>

#include "arrays/open.hpp"
#include "arrays/output.hpp"
#include "once/problems.hpp"
#include "run/chunk.hpp"
#include "support.hpp"

namespace perch::app {
namespace {

using testing::HasSubstr;
using Toy = test::Toy<std::int32_t>;
using ToyProblem = test::ToyProblem<std::int32_t>;

const Ranks* world = nullptr;

class Once : public testing::Test {
 protected:
  Once() {
    deck_case.axes["placement"].values = {"scratch"};
    deck_case.output = folder / "out.npy";
  }
  void TearDown() override { world->barrier(); }

  CaseResult run(const Problem& problem, std::int64_t limit = 0) {
    context.memory_limit = limit;
    device.allocated = 0;
    world->barrier();
    return run_once(plan_case(deck_case, problem, true), context);
  }

  void write_old_output() const {
    if (world->rank() == 0) std::ofstream(deck_case.output) << "old";
  }

  void expect_only_the_old_output() const {
    EXPECT_EQ(test::read_file(deck_case.output), "old");
    if (world->rank() == 0) {
      EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder), {}), 1);
    }
  }

  void expect_toy_output(std::int64_t units) const {
    std::vector<std::int32_t> expected(units);
    for (std::int64_t i = 0; i < units; ++i) expected[i] = Toy::output(i);
    EXPECT_TRUE(read_all<std::int32_t>(*open_array({deck_case.output, DType::int32})) == expected) << units;
  }

  /// A failure ends all communication, so each such test has a process, or a launch, to itself.
  template <class Action>
  static Ranks::Outcome outcome_of(const Action& action) {
    try {
      action();
    } catch (const Failure& failure) {
      return world->finish({static_cast<int>(failure.code()), failure.what()});
    }
    return world->finish({});
  }

  test::TempDir own_folder;
  std::filesystem::path folder = world->broadcast(own_folder.path().string());
  test::FakeDevice device;
  RunContext context{device, *world, device.describe()};
  Case deck_case = test::toy_case();
};

TEST_F(Once, RunsOnADeviceThatCannotTellItsFreeMemory) {
  device.host = false;
  device.free = 0;
  run(ToyProblem(test::toy_of(1001)));
  expect_toy_output(1001);
  EXPECT_GT(device_allowance(context), 0);
}

TEST_F(Once, GivesTheSameOutputUnderAnyLimit) {
  for (const bool host : {true, false}) {
    for (const bool in_place : {false, true}) {
      for (const auto& [units, limit] : {std::pair{0, 0}, {1, 0}, {2, 0}, {7, 16}, {1001, 0}, {1001, 800}}) {
        device.host = host;
        Toy toy = test::toy_of(units);
        toy.in_place = in_place;
        const CaseResult result = run(ToyProblem(toy), limit);
        EXPECT_EQ(result.best, "scratch");
        EXPECT_EQ(result.output, deck_case.output);
        EXPECT_LE(device.allocated, limit > 0 ? limit : 16 * units);
        expect_toy_output(units);
      }
    }
  }
}

TEST_F(Once, HoldsLessThanItsDataAndReportsProgress) {
  device.host = false;
  std::vector<double> fractions;
  context.progress = [&](const std::string&, double fraction) { fractions.push_back(fraction); };
  deck_case.output.clear();
  const std::int64_t units = 1 << 22;
  Toy toy = test::toy_of(units);
  toy.reference_units = 100;
  const CaseResult result = run(ToyProblem(toy));
  EXPECT_LE(device.allocated, 8 * units);
  EXPECT_EQ(device.queues.size(), 2U);
  EXPECT_GT(fractions.size(), 4U);
  EXPECT_TRUE(std::is_sorted(fractions.begin(), fractions.end()));
  EXPECT_EQ(result.variants.at(0).bytes, 8 * units + 256);
  EXPECT_FALSE(result.variants.at(0).seconds);
}

TEST_F(Once, WritesRawAndText) {
  for (const char* name : {"out.bin", "out.csv"}) {
    deck_case.output = folder / name;
    run(ToyProblem(), 1000);
    expect_toy_output(1000);
  }
  if (world->rank() == 0) {
    EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder), {}), 2);
  }
}

TEST_F(Once, AddsUpSumsThatChunksAndRanksShare) {
  for (const std::int64_t units : {2, 101}) {
    for (const std::int64_t fragment : {1, 3, 16, 40, 500}) {
      std::vector<std::int64_t> expected((units + fragment - 1) / fragment);
      for (std::int64_t i = 0; i < units; ++i) expected[i / fragment] += Toy::input(i);
      for (const std::int64_t limit : {0, 600}) {
        run(test::SumProblem(units, fragment), limit);
        EXPECT_EQ(read_all<std::int64_t>(*open_array({deck_case.output})), expected) << fragment << " " << limit;
      }
    }
  }
}

TEST_F(Once, MayReplaceItsInput) {
  ToyProblem problem;
  if (world->rank() == 0) write_array(deck_case.output, *problem.shape.inputs[0]);
  world->barrier();
  problem.shape.inputs[0] = open_array({deck_case.output});
  run(problem, 500);
  expect_toy_output(1000);
}

TEST_F(Once, AWrongResultLeavesTheOldFile) {
  write_old_output();
  for (const std::int64_t unit : {1, 500, 999}) {
    Toy toy;
    toy.omits = [unit](const Candidate&, std::int64_t at) { return at == unit; };
    const CaseResult result = run(ToyProblem(toy), 1000);
    EXPECT_EQ(result.variants.at(0).status, Status::failed);
    EXPECT_THAT(result.variants.at(0).reason, HasSubstr("element " + std::to_string(unit)));
    EXPECT_EQ(result.output + result.best, "");
    expect_only_the_old_output();
  }
}

TEST_F(Once, ANaNOutsideTheSampleLeavesTheOldFile) {
  write_old_output();
  test::Toy<float> toy;
  toy.reference_units = 2;
  toy.spoil = [](const Candidate&, std::int64_t unit, float right) { return unit == 400 ? std::nanf("") : right; };
  EXPECT_THAT(run(test::ToyProblem(toy)).variants.at(0).reason, HasSubstr("element 400"));
  expect_only_the_old_output();
}

TEST_F(Once, NamesTheVariantThatTuningChose) {
  setenv("PERCH_CACHE", (folder / "cache").c_str(), 1);
  deck_case.axes.clear();
  Toy toy;
  toy.seconds = [](const Candidate& variant) { return variant["placement"] == "constant" ? 1e-3 : 2e-3; };
  EXPECT_EQ(run(ToyProblem(toy)).best, "constant");
  expect_toy_output(1000);
}

class Failing : public Once {
 protected:
  void SetUp() override { write_old_output(); }
  void TearDown() override {
    if (world->rank() == 0) expect_only_the_old_output();
  }
};

TEST_F(Failing, BadInputOnTheLastRank) {
  const auto outcome = outcome_of([&] { run(test::PickyProblem(990), 500); });
  EXPECT_EQ(outcome.code, 2);
  EXPECT_EQ(outcome.message, "unit 990 is bad");
}

TEST_F(Failing, NoRoomForOneUnit) {
  device.host = false;
  device.free = world->rank() == 0 ? 7 : 1000;
  const auto outcome = outcome_of([&] { run(ToyProblem()); });
  EXPECT_EQ(outcome.code, 3);
  EXPECT_THAT(outcome.message, HasSubstr("8 bytes needed, 7 free on the device"));
}

TEST(Ranks, SharesAreEvenAndCoverEverything) {
  for (const std::int64_t units : {0, 1, 2, 100}) {
    std::int64_t next = 0;
    for (const Span share : world->gather_values(world->share(units))) {
      EXPECT_EQ(share.first, next);
      EXPECT_LE(share.count - units / world->size(), 1);
      next = share.end();
    }
    EXPECT_EQ(next, units);
  }
  EXPECT_EQ(world->max(world->rank()), world->size() - 1);
  EXPECT_EQ(world->broadcast(std::int64_t{world->rank() + 7}), 7);
  if (const char* size = std::getenv("OMPI_COMM_WORLD_SIZE")) {
    EXPECT_EQ(std::to_string(world->size()), size);
  }
}

}  // namespace
}  // namespace perch::app

int main(int argc, char** argv) try {
  const perch::app::Ranks ranks(argc, argv);
  perch::app::world = &ranks;
  testing::InitGoogleTest(&argc, argv);
  return RUN_ALL_TESTS();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
