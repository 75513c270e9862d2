#include "run/fixture.hpp"

namespace perch::app {
namespace {

// Holds for any number of ranks; CTest also runs it under mpirun. MPI starts once in a process, so this is one test.
TEST_F(ToyRun, RanksAgreeOnTimesFailuresAndOutput) {
  int argc = 0;
  char** argv = nullptr;
  const Ranks world(argc, argv);
  RunContext shared{device, world, context.machine};
  const auto run_shared = [&] { return run_case(plan_case(deck_case, test::ToyProblem(toy), false), shared); };
  deck_case.output = world.broadcast((folder / "out.bin").string());

  // Only the last rank finds `scratch` slow.
  const bool last = world.rank() == world.size() - 1;
  set_times({{"global", 3}, {"scratch", last ? 9 : 1}, {"constant", 2}, {"twin", 1}});
  for (const auto mode : {AxisRequest::Mode::automatic, AxisRequest::Mode::all}) {
    for (const std::int64_t units : {2, 1001}) {
      ask("placement", mode);
      toy.units = units;
      EXPECT_EQ(run_shared().best, "constant");
      std::vector<std::int32_t> expected(units);
      for (std::int64_t unit = 0; unit < units; ++unit) expected[unit] = decltype(toy)::output(unit);
      EXPECT_EQ(test::read_file(deck_case.output), std::string(reinterpret_cast<char*>(expected.data()), units * 4));
    }
  }

  toy.spoil = [](const Candidate& variant, std::int64_t unit, std::int32_t right) {
    return placement_of(variant) == "constant" && unit == 1000 ? 0 : right;
  };
  const CaseResult result = run_shared();
  EXPECT_THAT(variant_of(result, "constant").reason, testing::HasSubstr("element 1000"));
  EXPECT_NEAR(variant_of(result, "scratch").seconds.value_or(Timing{}).median, 9e-3, 1e-9);
  EXPECT_EQ(result.best, "global");
  EXPECT_EQ(result.output, "");
  EXPECT_EQ(world.finish({}).code, 0);
}

}  // namespace
}  // namespace perch::app
