#include <perch/engine/report/files.hpp>
#include "cli/fixture.hpp"

namespace perch::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

constexpr const char* small_lookup = "workload: lut\ntable: [10, 20, 30]\nindices: [2, 0, 1, 1]\n";

TEST_F(Program, ListNamesWorkloadsKeysAndPlacements) {
  const std::string text = output_of({"list"});
  for (const char* name : {"contraction", "lut", "args", "accumulate", "byte_stream", "bounds", "random_access"}) {
    EXPECT_THAT(text, HasSubstr(name));
  }
}

TEST_F(Program, TheCommittedSchemaIsCurrent) {
  EXPECT_EQ(output_of({"schema"}), read_file(source_path("docs/deck.schema.json")))
      << "run: perch schema > docs/deck.schema.json";
}

TEST_F(Program, InfoShowsTheMachine) {
  EXPECT_THAT(output_of({"info"}), AllOf(HasSubstr(PERCH_VERSION), HasSubstr("GB/s"), HasSubstr("Limits")));
}

TEST_F(Program, CheckListsCasesAndWritesNothing) {
  dir.write("deck.yaml", std::string(small_lookup) + "output: out-{bounds}.npy\nsweep: {bounds: [clip, wrap]}");
  EXPECT_THAT(output_of({"check", "deck.yaml", "--kokkos-device-id=0"}),
              AllOf(HasSubstr("lut bounds=clip"), HasSubstr("out-wrap.npy"), HasSubstr("2 cases")));
  EXPECT_THAT(files(), ElementsAre("deck.yaml"));
}

TEST_F(Program, ASettingThatKokkosRefusesIsBadInput) {
  dir.write("deck.yaml", small_lookup);
  EXPECT_THAT(refusal_of({"check", "deck.yaml", "--kokkos-device-id=first"}), HasSubstr("Kokkos cannot start"));
  const Finished finished = perch({"check", "deck.yaml"}, {"KOKKOS_NUM_THREADS=many"});
  EXPECT_EQ(finished.code, 2);
  EXPECT_THAT(finished.err, AllOf(HasSubstr("KOKKOS_NUM_THREADS"), testing::Not(HasSubstr("Backtrace"))));
}

TEST_F(Program, TheSampleOfDeckFormat1StillLoads) {
  EXPECT_THAT(output_of({"check", source_path("tests/samples/deck-1.yaml"), "--set", "output="}),
              AllOf(HasSubstr("moves order=4 precision=double"), HasSubstr("9 cases")));
}

TEST_F(Program, InspectNamesEachVariantAndWritesNothing) {
  dir.write("deck.yaml", std::string(small_lookup) + "output: out.npy\nplacement: [global, scratch]");
  EXPECT_THAT(output_of({"inspect", "deck.yaml", "--sass"}), AllOf(HasSubstr("global"), HasSubstr("scratch")));
  EXPECT_THAT(files(), ElementsAre("deck.yaml"));
}

TEST_F(Program, ResultsCanBePrintedAgainConvertedAndCompared) {
  dir.write("deck.yaml", std::string(small_lookup) + briefly);
  const std::string printed = output_of({"deck.yaml", "--json", "r.json", "--csv", "r.csv", "--html", "r.html"});
  const app::Results results = engine::read_results(dir / "r.json");
  EXPECT_GT(results.machine.copy_gbs, 0);
  EXPECT_THAT(printed, HasSubstr(results.cases.at(0).best));

  EXPECT_EQ(output_of({"report", "r.json"}), printed);
  EXPECT_EQ(output_of({"report", "r.json", "--csv", "again.csv", "--html", "again.html"}), "");
  EXPECT_EQ(read_file(dir / "again.csv"), read_file(dir / "r.csv"));
  EXPECT_EQ(read_file(dir / "again.html"), read_file(dir / "r.html"));
  EXPECT_THAT(output_of({"compare", "r.json", "r.json"}), HasSubstr("same"));
}

TEST_F(Program, BadDecksNameFileLineAndCause) {
  dir.write("deck.yaml", std::string(small_lookup) + "placement: scrach\n");
  dir.write("shapes.yaml", "workload: accumulate\narray: [[1.0, 2.0]]\naddend: [1.0, 2.0, 3.0]\n");
  for (const char* name : {"run", "check", "inspect"}) {
    EXPECT_THAT(refusal_of({name, "deck.yaml"}),
                StartsWith("deck.yaml:4:12: placement: unknown value \"scrach\"; did you mean \"scratch\"?"));
    EXPECT_THAT(refusal_of({name, "shapes.yaml"}), StartsWith("shapes.yaml:3:9: addend: "));
  }
}

TEST_F(Program, BadDataInALaterCaseStopsTheFirstAndTouchesNothing) {
  save<std::int32_t>("bad.npy", app::DType::int32, {4}, {0, 1, 777, 2});
  dir.write("deck.yaml", std::string(small_lookup) + "cases:\n- output: old.npy\n- indices: bad.npy\n");
  dir.write("old.npy", "old");
  dir.write("old.json", "old");
  for (const Words& words : {Words{"run", "deck.yaml", "--json", "old.json"}, Words{"run", "deck.yaml", "--once"},
                             Words{"check", "deck.yaml"}}) {
    EXPECT_THAT(refusal_of(words), AllOf(HasSubstr("deck.yaml:6:12: indices: "), HasSubstr("777")));
  }
  EXPECT_EQ(read_file(dir / "old.npy"), "old");
  EXPECT_EQ(read_file(dir / "old.json"), "old");
  EXPECT_THAT(files(), ElementsAre("bad.npy", "deck.yaml", "old.json", "old.npy"));
}

TEST_F(Program, AGeneratedRangeThatDoesNotFitIsRefused) {
  dir.write("deck.yaml", "workload: lut\ntable: [1, 2]\nindices: {generate: random, dtype: int, shape: 1e9, high: 3}");
  EXPECT_THAT(refusal_of({"check", "deck.yaml"}), StartsWith("deck.yaml:3:10: indices: "));
}

TEST_F(Program, APlacementThatCannotHoldTheTableIsRefused) {
  dir.write("deck.yaml", "workload: lut\ntable: {generate: random, shape: 1000}\nindices: [0]\nplacement: registers");
  EXPECT_THAT(refusal_of({"deck.yaml"}), AllOf(StartsWith("deck.yaml:4:12: "), HasSubstr("registers")));
}

TEST_F(Program, ARefusalNamesTheValueThatCannotRun) {
  dir.write("deck.yaml", "workload: contraction\noperator: m2l\ncount: 1\nalgorithm: factored");
  EXPECT_THAT(refusal_of({"check", "deck.yaml"}), StartsWith("deck.yaml:4:12: algorithm: factored cannot run"));
}

TEST_F(Program, RandomDataGetsATypeThatSuitsItsKey) {
  dir.write("deck.yaml",
            "cases:\n- {workload: lut, indices: {generate: random, shape: 9}}\n"
            "- {workload: byte_stream, input: {generate: random, shape: 9}, weights: {generate: random, shape: 256}}\n"
            "- {workload: contraction, coefficients: {generate: random, shape: [2, 9]}}");
  EXPECT_THAT(output_of({"check", "deck.yaml"}), HasSubstr("is valid: 3 cases"));
}

TEST_F(Program, OneSettingCannotReachBothMeaningsOfCount) {
  dir.write("deck.yaml", "cases: [{workload: contraction}, {workload: byte_stream, count: GC}]");
  EXPECT_THAT(refusal_of({"check", "deck.yaml", "--set", "count=10"}), HasSubstr("another in byte_stream"));
}

TEST_F(Program, AFileOnStandardOutputHasItToItself) {
  dir.write("deck.yaml", "workload: lut\ntable: [7]\nindices: [0]\noutput: /dev/stdout");
  const Words through_a_pipe{"sh", "-c", R"("$0" "$@" | cat)"};
  EXPECT_THAT(output_of({"deck.yaml", "--once"}, through_a_pipe), StartsWith("\x93NUMPY"));
}

TEST_F(Program, AReportCannotReplaceAnInput) {
  dir.write("gamma.csv", "1\n2\n3\n");
  dir.write("deck.yaml", "workload: lut\ntable: gamma.csv\nindices: [0]");
  EXPECT_THAT(refusal_of({"deck.yaml", "--csv", "./gamma.csv"}), HasSubstr("is also the table of \"lut\""));
}

TEST_F(Program, AnEscapeOutsideDoubleQuotesIsRefused) {
  const auto counting = [this](const std::string& count) {
    dir.write("deck.yaml", "workload: byte_stream\ninput: [10, 92, 110, 110]\ncount: " + count + "\noutput: n.txt");
    return Words{"deck.yaml", "--once"};
  };
  EXPECT_THAT(refusal_of(counting(R"('\n')")), AllOf(StartsWith("deck.yaml:3:8: count: "), HasSubstr(R"(write "\n")")));
  EXPECT_THAT(refusal_of(counting(R"(ab\x00c)")), HasSubstr(R"(write "\x00")"));
  for (const auto& [meant, sum] : {std::pair{R"("\n")", "1\n"}, {R"('n\')", "3\n"}}) {
    output_of(counting(meant));
    EXPECT_EQ(read_file(dir / "n.txt"), sum);
  }
}

TEST_F(Program, AnOutputNeverChangesTheFormatOfAFile) {
  for (const std::string name : {"photo.jpeg", "notes"}) {
    dir.write(name, "mine");
    dir.write("deck.yaml", small_lookup + ("output: " + name));
    EXPECT_THAT(refusal_of({"deck.yaml", "--once"}), HasSubstr("name a .npy file"));
    EXPECT_EQ(read_file(dir / name), "mine");
  }
  for (int run = 0; run < 2; ++run) output_of({"deck.yaml", "--once", "--set", "output=result"});
}

TEST_F(Program, ASmallBudgetCutsMillionsOfLaunchesAndStillVerifies) {
  dir.write("deck.yaml", std::string("workload: args\nlaunches: 2^22\nplacement: global\nlaunch: all\n") + briefly);
  output_of({"deck.yaml", "--json", "r.json"});
  const app::CaseResult result = engine::read_results(dir / "r.json").cases.at(0);
  EXPECT_EQ(result.items, 1 << 22);
  ASSERT_EQ(result.variants.size(), 2U);
  for (const app::VariantResult& variant : result.variants) {
    EXPECT_EQ(variant.status, app::Status::ok);
    EXPECT_LT(variant.pass_share, 1) << variant.name;
  }
}

TEST_F(Program, TooLittleMemoryIsExit3) {
  dir.write("deck.yaml", "workload: lut\nindices: {generate: random, dtype: uint8, shape: 2^46}\nplacement: global");
  const Finished finished = perch({"deck.yaml"});
  EXPECT_EQ(finished.code, 3);
  EXPECT_THAT(finished.err, HasSubstr("free"));
}

#ifndef __SANITIZE_ADDRESS__  // Its shadow memory fits under no limit.
TEST_F(Program, GemmAsksForItsMemoryBeforeItMakesTheMatrices) {
  dir.write("deck.yaml", "workload: contraction\norder: 30\ncount: 512\nshift_count: 512\nalgorithm: gemm");
  const Finished finished =
      perch({"deck.yaml", "--once"}, {"OPENBLAS_NUM_THREADS=1", "sh", "-c", R"(ulimit -v 4000000 && exec "$0" "$@")"});
  // Only a CPU build with Kokkos Kernels gets that far.
  if (finished.err.find("without Kokkos Kernels") != std::string::npos || finished.err.find("GPU") != std::string::npos)
    GTEST_SKIP() << finished.err;
  EXPECT_EQ(finished.code, 3);
  EXPECT_THAT(finished.err, StartsWith("out of host memory for the matrices and workspace of gemm: 7733256192 bytes"));
}
#endif

}  // namespace
}  // namespace perch::test
