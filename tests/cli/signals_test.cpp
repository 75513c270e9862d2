#include <sys/stat.h>

#include <perch/engine/report/files.hpp>
#include "cli/fixture.hpp"

namespace perch::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// Runs until it is stopped, in its second case.
class StoppedProgram : public Program {
 protected:
  Finished stop_with(int signal) const {
    dir.write("deck.yaml", std::string("workload: lut\ntable: [7]\nindices: [0]\n") + briefly +
                               "placement: global\noutput: '{name}.npy'\ncases:\n- name: quick\n- name: endless\n"
                               "  measure: {precision: 0, budget: 600, min_samples: 1e6, max_samples: 1e6}\n");
    dir.write("endless.npy", "old");
    dir.write("r.json", "old");
    Process process(dir.path(), command({"deck.yaml", "--json", "r.json"}));
    EXPECT_TRUE(process.prints("quick"));
    process.signal(signal);
    Finished finished = process.wait();
    EXPECT_EQ(read_file(dir / "endless.npy"), "old");
    EXPECT_THAT(files(), ElementsAre("deck.yaml", "endless.npy", "quick.npy", "r.json"));
    return finished;
  }
};

TEST_F(StoppedProgram, CtrlCReportsTheFinishedCases) {
  EXPECT_EQ(stop_with(SIGINT).code, 130);
  const app::Results results = engine::read_results(dir / "r.json");
  EXPECT_TRUE(results.interrupted);
  ASSERT_EQ(results.cases.size(), 1U);
  EXPECT_EQ(results.cases[0].name, "quick");
}

TEST_F(StoppedProgram, AKillLeavesOldFilesWhole) {
  EXPECT_EQ(stop_with(SIGKILL).code, -SIGKILL);
  EXPECT_EQ(read_file(dir / "r.json"), "old");
}

/// Is stopped in the middle of one step, which left alone would take far longer than the deadline.
class Interrupted : public Program {
 protected:
  Interrupted() { dir.write("out.csv", "old"); }

  void expect_a_clean_stop(Process& process, int signal) const {
    const auto start = std::chrono::steady_clock::now();
    process.signal(signal);
    process.signal(signal);  // As `timeout` does.
    const Finished finished = process.wait();
    EXPECT_LT(std::chrono::steady_clock::now() - start, std::chrono::seconds(4));
    EXPECT_EQ(finished.code, 130);
    EXPECT_EQ(finished.err, "interrupted\n");
    EXPECT_TRUE(read_file(dir / "out.csv") == "old");  // EXPECT_EQ would take minutes to show a difference.
    EXPECT_THAT(files(), ElementsAre("deck.yaml", "out.csv"));
  }
};

constexpr const char* endless_launches =
    "workload: args\nseed: 1\nlaunches: 2^22\nsteps: 16\nplacement: global\noutput: out.csv";

TEST_F(Interrupted, InAPassOfMillionsOfLaunches) {
  dir.write("deck.yaml", endless_launches);
  Process process(dir.path(), command({"deck.yaml", "--once"}));
  ASSERT_TRUE(process.runs_until([&] { return files().size() > 2; }));  // The scratch file of the text.
  expect_a_clean_stop(process, SIGTERM);
}

TEST_F(Interrupted, ByAHangUpWithAPrivateScratchFile) {
  dir.write("deck.yaml", endless_launches);
  Process process(dir.path(), command({"deck.yaml", "--once"}, {"env", "--default-signal=HUP"}));
  ASSERT_TRUE(process.runs_until([&] { return files().size() > 2; }));
  EXPECT_EQ(std::filesystem::status(dir / *files().begin()).permissions(), std::filesystem::perms(0600));
  expect_a_clean_stop(process, SIGHUP);
}

TEST_F(Program, UnderNohupAHangUpChangesNothing) {
  ASSERT_EQ(mkfifo((dir / "deck.yaml").c_str(), 0600), 0);
  Process process(dir.path(), command({"deck.yaml", "--once"}, {"nohup"}));
  {
    std::fstream deck(dir / "deck.yaml", std::ios::in | std::ios::out);
    ASSERT_TRUE(process.runs_until([&] { return process.open_files_in(dir.path()) == 1; }));
    process.signal(SIGHUP);
    deck << "workload: lut\ntable: [7]\nindices: [0]\noutput: out.csv";
  }
  EXPECT_EQ(process.wait().code, 0);
  EXPECT_EQ(read_file(dir / "out.csv"), "7\n");
}

TEST_F(Interrupted, WhileATextOutputIsConverted) {
  dir.write("deck.yaml",
            "workload: accumulate\narray: {generate: random, shape: 2^24}\naddend: 1\n"
            "placement: global\noutput: out.csv");
  Process process(dir.path(), command({"deck.yaml", "--once"}));
  // The scratch file, to write and to read, and the text.
  ASSERT_TRUE(process.runs_until([&] { return process.open_files_in(dir.path()) >= 3; }));
  expect_a_clean_stop(process, SIGINT);
}

TEST_F(Interrupted, WhileItWaitsForItsDeck) {
  ASSERT_EQ(mkfifo((dir / "deck.yaml").c_str(), 0600), 0);
  const std::fstream silent(dir / "deck.yaml", std::ios::in | std::ios::out);
  Process process(dir.path(), command({"deck.yaml"}));
  // It inherits this test's descriptor, and then opens its own.
  ASSERT_TRUE(process.runs_until([&] { return process.open_files_in(dir.path()) == 2; }));
  expect_a_clean_stop(process, SIGINT);
}

TEST_F(Program, FilesAreWrittenThoughNobodyReadsStandardOutput) {
  dir.write("deck.yaml", "workload: lut\ntable: [7, 8]\nindices: [1]\noutput: out.csv");
  ASSERT_EQ(mkfifo((dir / "pipe").c_str(), 0600), 0);
  // The pipe's only reader is closed before the program starts, which `| head -1` would leave to chance.
  const Words into_a_closed_pipe{"sh", "-c", R"(exec "$0" "$@" 3<>pipe >pipe 3<&-)"};
  const Finished finished = perch({"deck.yaml", "--once", "--json", "r.json"}, into_a_closed_pipe);
  EXPECT_EQ(finished.code, 0) << finished.err;
  EXPECT_EQ(read_file(dir / "out.csv"), "8\n");
  EXPECT_FALSE(engine::read_results(dir / "r.json").interrupted);

  EXPECT_THAT(perch({"deck.yaml", "--once", "--set", "output=/dev/stdout"}, into_a_closed_pipe).err,
              HasSubstr("/dev/stdout: cannot write: Broken pipe"));
  EXPECT_NE(perch({"deck.yaml", "--once", "--set", "output=", "--json", "/dev/stdout"}, into_a_closed_pipe).code, 0);
}

#ifdef PERCH_MPIEXEC
TEST_F(Interrupted, RanksLeaveNoSharedFileAndReportTheFinishedCases) {
  dir.write("deck.yaml",
            "workload: args\nseed: 1\nplacement: global\n"
            "cases: [{name: quick, launches: 1}, {launches: 2^22, steps: 16, output: out.csv}]");
  Process process(dir.path(), command({"deck.yaml", "--once", "--json", "r.json"}, on_ranks(2)));
  ASSERT_TRUE(process.runs_until([&] { return files().size() > 2; }));
  process.signal(SIGTERM);
  EXPECT_NE(process.wait().code, 0);
  EXPECT_EQ(read_file(dir / "out.csv"), "old");
  EXPECT_THAT(files(), ElementsAre("deck.yaml", "out.csv", "r.json"));
  EXPECT_TRUE(engine::read_results(dir / "r.json").interrupted);
}
#endif

}  // namespace
}  // namespace perch::test
