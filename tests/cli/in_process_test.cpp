// Usage, and what real kernels cannot be made to do: give wrong results, or fail in the middle of a run.

#include <gmock/gmock.h>

#include <perch/core/error.hpp>

#include <perch/engine/report/files.hpp>
#include "cli/cli.hpp"
#include "cli/process.hpp"
#include "environment.hpp"
#include "run/fakes.hpp"
#include "run/ranks.hpp"

namespace perch::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

/// The toy workload, whose `count` picks one of a test's definitions.
struct ScriptedWorkload : ToyWorkload {
  std::vector<Toy<std::int32_t>> toys{2};

  std::unique_ptr<app::Problem> prepare(const app::Case& deck_case) const override {
    return std::make_unique<ToyProblem<std::int32_t>>(toys.at(deck_case.value_or<std::int64_t>("count", 0)));
  }
};

class CommandLine : public testing::Test {
 protected:
  Finished perch(const Words& words) {
    const auto start_device = [this]() -> app::Device& {
      device_started = true;
      return device;
    };
    out.str("");
    std::ostringstream err;
    const int code = app::run_cli(words, {&workload}, start_device, app::Ranks(), out, err);
    return {code, out.str(), err.str()};
  }

  std::string refusal_of(const Words& words) {
    const Finished finished = perch(words);
    EXPECT_EQ(finished.code, 2) << finished.err;
    EXPECT_EQ(finished.out, "");
    return finished.err;
  }

  /// Runs the deck with `action` inside the kernels of its second case.
  Finished run_with_trouble(const std::function<void()>& action) {
    workload.toys[1].seconds = [action](const Candidate& /*variant*/) {
      action();
      return 1e-3;
    };
    return perch({deck, "--json", json});
  }

  ScopedVariable no_cache{"PERCH_CACHE", "off"};
  TempDir dir;
  std::string deck = dir.write("deck.yaml", "workload: toy\noutput: out{count}.npy\nsweep: {count: [0, 1]}");
  std::string json = dir / "r.json";
  ScriptedWorkload workload;
  FakeDevice device;
  bool device_started = false;
  std::ostringstream out;
};

TEST_F(CommandLine, EveryCommandHasHelpWithExamples) {
  const std::string general = perch({"--help"}).out;
  EXPECT_THAT(general, AllOf(HasSubstr("Examples:"), HasSubstr("--kokkos-")));
  for (const std::string name : {"run", "check", "inspect", "compare", "report", "list", "info", "schema"}) {
    EXPECT_THAT(general, HasSubstr("\n  " + name));
    const Finished help = perch({name, "--help"});
    EXPECT_EQ(help.code, 0);
    EXPECT_THAT(help.out, HasSubstr("Examples:\n  perch " + name));
    EXPECT_EQ(perch({"help", name}).out, help.out);
  }
  EXPECT_EQ(perch({"--version"}).out, "perch " PERCH_VERSION "\n");
  EXPECT_THAT(perch({"list"}).out, HasSubstr("global, scratch"));
  EXPECT_THAT(perch({"schema"}).out, HasSubstr("\"toy\""));
  EXPECT_FALSE(device_started);
}

TEST_F(CommandLine, BadUsageIsRefusedBeforeTheDeviceStarts) {
  const std::vector<std::pair<Words, std::string>> mistakes{
      {{}, "perch --help"},
      {{"chek", deck}, "did you mean \"check\"?"},
      {{"run"}, "DECK"},
      {{deck, "--jsn", "a"}, "--jsn"},
      {{deck, deck}, "perch run --help"},
      {{"missing.yaml"}, "missing.yaml: cannot read the deck"},
      {{deck, "--set", "cuont=1"}, "did you mean \"count\"?"},
      {{deck, "--memory-limit", "lots"}, "--memory-limit: expected"},
      {{deck, "--memory-limit", "0"}, "--memory-limit: expected"},
      {{deck, "--json", "--once"}, "--json: expected a file"},
      {{deck, "--set", "output='{count}.npz'"}, "name a .npy file"},
      {{deck, "--set", "output={count}.npy"}, "needs quotation marks"},
      {{deck, "--json", ""}, "--json: expected a file"},
      {{deck, "--json", dir / "missing/r.json"}, "--json: "},
      {{deck, "--json", deck}, "is also the deck"},
      {{deck, "--json", json, "--csv", dir / "./r.json"}, "is also the file of --json"},
      {{deck, "--html", dir / "out1.npy"}, "is also the output of \"toy count=1\""},
      {{deck, "--set", "count=0", "--set", "output=" + deck}, "is also the deck"},
      {{"check", deck, "--set", "output=missing/{count}.npy"}, "output: "},
      {{"compare", json}, "NEW"},
      {{"compare", json, json, "--threshold", "-1"}, "--threshold: expected"},
      {{"report", deck}, "deck.yaml"}};
  for (const auto& [words, cause] : mistakes) EXPECT_THAT(refusal_of(words), HasSubstr(cause));
  EXPECT_FALSE(device_started);
}

TEST_F(CommandLine, FlagsMayComeBeforeTheDeck) {
  const Finished finished = perch({"--set", "placement=[global, scratch]", "--set", "count=1", deck, "--json", json});
  EXPECT_EQ(finished.code, 0);
  EXPECT_THAT(finished.err, testing::AnyOf("", testing::StartsWith("warning: the machine is busy")));
  EXPECT_EQ(engine::read_results(json).cases.at(0).variants.size(), 2U);
}

TEST_F(CommandLine, OnceMeasuresNoCeilingsAndQuietPrintsNothing) {
  const Finished finished = perch({deck, "--once", "--quiet", "--json", json});
  EXPECT_EQ(finished.code, 0);
  EXPECT_EQ(finished.out + finished.err, "");
  EXPECT_EQ(engine::read_results(json).machine.copy_gbs, 0);
}

TEST_F(CommandLine, AWrongResultIsReportedAndLeavesTheOldOutput) {
  workload.toys[0].spoil = [](const Candidate& /*variant*/, std::int64_t /*unit*/, int right) { return right + 1; };
  dir.write("out0.npy", "old");
  for (const Words& words : {Words{deck, "--json", json}, Words{deck, "--json", json, "--once"}}) {
    const Finished finished = perch(words);
    EXPECT_EQ(finished.code, 1);
    EXPECT_THAT(finished.err, AllOf(StartsWith("toy count=0: "), HasSubstr("is wrong")));
    EXPECT_EQ(read_file(dir / "out0.npy"), "old");
    EXPECT_EQ(engine::read_results(json).cases.size(), 2U);
    EXPECT_TRUE(std::filesystem::remove(dir / "out1.npy"));
  }
}

TEST_F(CommandLine, AnyFailureKeepsTheFinishedCases) {
  const std::vector<std::pair<std::function<void()>, int>> troubles{
      {[] { throw app::SystemError("the device is lost"); }, 3},
      {[] { throw std::bad_alloc(); }, 3},
      {[] { throw std::runtime_error("from Kokkos"); }, 3},
      {[] { throw Error("misuse"); }, 2}};
  for (const auto& [trouble, code] : troubles) {
    const Finished finished = run_with_trouble(trouble);
    EXPECT_EQ(finished.code, code);
    EXPECT_NE(finished.err, "");
    EXPECT_THAT(finished.out, HasSubstr("toy count=0"));
    const app::Results results = engine::read_results(json);
    EXPECT_EQ(results.cases.size(), 1U);
    EXPECT_TRUE(results.interrupted);
    std::filesystem::remove(json);
  }
}

TEST_F(CommandLine, AnAllocationThatFailsInKokkosGetsPerchsMessage) {
  const std::vector<std::pair<std::string, std::string>> wordings{
      {"Kokkos failed to allocate memory for label \"rows\".  Allocation using MemorySpace named \"Host\" failed with "
       "the following error:  Allocation of size 7.045 G failed, likely due to insufficient memory.\nTraceback",
       "out of host memory for rows: 7.045 G needed\n"},
      {"Kokkos ERROR: Cuda memory space failed to allocate 7.045 GiB (label=\"rows\").",
       "out of device memory for rows: 7.045 GiB needed\n"},
      {"Kokkos ERROR: something else", "Kokkos ERROR: something else\n"}};
  for (const auto& [said, message] : wordings) {
    const Finished finished = run_with_trouble([text = said] { throw std::runtime_error(text); });
    EXPECT_EQ(finished.code, 3);
    EXPECT_THAT(finished.err, StartsWith(message));
  }
}

TEST_F(CommandLine, AFailureBeforeAnyResultKeepsTheOldReport) {
  dir.write("r.json", "old");
  EXPECT_EQ(perch({deck, "--json", json, "--memory-limit", "1"}).code, 3);
  EXPECT_EQ(read_file(json), "old");
}

TEST_F(CommandLine, AFullDiskIsExit3AndSparesTheOtherReports) {
  EXPECT_EQ(perch({deck, "--json", "/dev/full", "--csv", dir / "r.csv"}).code, 3);
  EXPECT_THAT(read_file(dir / "r.csv"), HasSubstr("toy count=1"));
  out.setstate(std::ios::badbit);
  EXPECT_EQ(perch({"list"}).code, 3);
}

TEST_F(CommandLine, CompareTakesItsThresholdInPercent) {
  const std::string slower = dir / "slower.json";
  ASSERT_EQ(perch({deck, "--json", json}).code, 0);
  workload.toys[1].seconds = [](const Candidate& /*variant*/) { return 1.2e-3; };
  ASSERT_EQ(perch({deck, "--json", slower}).code, 0);

  device_started = false;
  EXPECT_EQ(perch({"compare", json, slower}).code, 1);
  EXPECT_EQ(perch({"compare", json, slower, "--threshold", "10%"}).code, 1);
  EXPECT_EQ(perch({"compare", json, slower, "--threshold", "30"}).code, 0);
  EXPECT_EQ(perch({"compare", slower, json}).code, 0);
  EXPECT_THAT(perch({"report", json}).out, HasSubstr("toy count=1"));
  EXPECT_THAT(refusal_of({"report", json, "--csv", json}), HasSubstr("is also the result file"));
  EXPECT_FALSE(device_started);
}

}  // namespace
}  // namespace perch::test
