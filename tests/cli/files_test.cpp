#include <complex>

#include <perch/engine/report/files.hpp>
#include "arrays/generate.hpp"
#include "cli/fixture.hpp"

namespace perch::test {
namespace {

using app::DType;
using testing::ElementsAre;
using testing::HasSubstr;
using Complex = std::complex<double>;

/// A lookup, an accumulation and a translation, on files of the user's.
class UsersFiles : public Program {
 protected:
  UsersFiles() {
    save<std::int64_t>("indices.npy", DType::int64, {1, 5}, {0, 2, -1, 1, 0});
    save<float>("table.npy", DType::float32, {3}, {0.5F, 1.5F, 2.5F});
    save<float>("array.npy", DType::float32, {2, 2}, {1, 2, 3, 4});
    save<Complex>("charges.npy", DType::complex128, {2, 4}, {2, 0, 0, 0, 3, 0, 0, 0});
    save<double>("shifts.npy", DType::float64, {2, 3}, {0, 0, 0.5, 0, 0, 0});
    dir.write("deck.yaml", std::string(briefly) +
                               "output: '{workload}.npy'\ncases:\n"
                               "- {workload: lut, table: table.npy, indices: indices.npy}\n"
                               "- {workload: accumulate, array: array.npy, addend: [10, 20]}\n"
                               "- {workload: contraction, coefficients: charges.npy, shifts: shifts.npy}\n");
  }

  void expect_and_remove_outputs() const {
    EXPECT_THAT(load<float>("lut.npy", DType::float32, {1, 5}), ElementsAre(0.5F, 2.5F, 2.5F, 1.5F, 0.5F));
    EXPECT_THAT(load<float>("accumulate.npy", DType::float32, {2, 2}), ElementsAre(11, 22, 13, 24));
    // A charge q at a height z above the new centre has the dipole moment qz.
    const std::vector<Complex> expected{2, 0, 1, 0, 3, 0, 0, 0};
    const auto moved = load<Complex>("contraction.npy", DType::complex128, {2, 4});
    for (std::size_t i = 0; i < expected.size(); ++i) EXPECT_LT(std::abs(moved.at(i) - expected[i]), 1e-14) << i;
    for (const char* name : {"lut.npy", "accumulate.npy", "contraction.npy"}) std::filesystem::remove(dir / name);
  }
};

TEST_F(UsersFiles, ATimedRunAndOnceGiveTheSameAnswers) {
  output_of({"run", "deck.yaml"});
  expect_and_remove_outputs();
  EXPECT_EQ(output_of({"run", "deck.yaml", "--once", "--quiet"}), "");
  expect_and_remove_outputs();
}

TEST_F(Program, AnOutputMayNameItsInput) {
  save<double>("a.npy", DType::float64, {3}, {1, 2, 3});
  dir.write("deck.yaml", "workload: accumulate\narray: a.npy\naddend: 1\noutput: a.npy");
  output_of({"deck.yaml", "--once"});
  EXPECT_THAT(load<double>("a.npy", DType::float64, {3}), ElementsAre(2, 3, 4));
}

TEST_F(Program, PathsMayHoldSpacesAndAccents) {
  std::filesystem::create_directory(dir / "mes données");
  dir.write("mes données/courbe é.csv", "7\n8\n9\n");
  dir.write("mes données/mon deck.yaml", "workload: lut\ntable: courbe é.csv\nindices: [2, 0]\noutput: résultat 1.npy");
  output_of({"mes données/mon deck.yaml", "--once", "--json", "résumé 1.json"});
  EXPECT_THAT(load<std::int64_t>("mes données/résultat 1.npy", DType::int64, {2}), ElementsAre(9, 7));
  EXPECT_EQ(engine::read_results(dir / "résumé 1.json").cases.at(0).output, "mes données/résultat 1.npy");
}

TEST_F(Program, ALocaleWithADecimalCommaChangesNothing) {
  // Where the locale cannot be built, the run still shows that a missing one does no harm.
  Process(dir.path(), {"localedef", "-i", "de_DE", "-f", "ISO-8859-1", "./de_DE"}).wait();
  dir.write("deck.yaml", "workload: accumulate\narray: [1.25, 1000.75]\noutput: sum.txt\nsweep: {addend: [0.5]}");
  EXPECT_THAT(output_of({"deck.yaml", "--once"}, {"LOCPATH=" + dir.path().string(), "LC_ALL=de_DE"}),
              HasSubstr("addend=0.5"));
  EXPECT_EQ(read_file(dir / "sum.txt"), "1.75\n1001.25\n");
}

TEST_F(Program, OnceStreamsAFileTenTimesTheMemoryLimit) {
  app::GeneratorSpec indices;
  indices.dtype = DType::uint8;
  indices.shape = {(40 << 20) + 5};
  app::write_array(dir / "big.npy", *app::generate(indices));
  dir.write("deck.yaml",
            "workload: lut\ntable: {generate: random, dtype: uint8, shape: 256}\nindices: big.npy\nplacement: global");
  const Finished tiny = perch({"deck.yaml", "--once", "--set", "indices=[0]"});
  const Finished limited = perch({"deck.yaml", "--once", "--set", "output=limited.npy", "--memory-limit", "4MiB"});
  EXPECT_EQ(limited.code, 0) << limited.err;
  output_of({"deck.yaml", "--once", "--set", "output=whole.npy"});
  EXPECT_EQ(std::filesystem::file_size(dir / "limited.npy"), std::filesystem::file_size(dir / "big.npy"));
  EXPECT_TRUE(read_file(dir / "limited.npy") == read_file(dir / "whole.npy"));
  EXPECT_LT(limited.peak_bytes - tiny.peak_bytes, indices.shape[0]);
}

TEST_F(Program, ASweepHoldsItsInlineTableOnce) {
  constexpr std::int64_t entries = 50'000;
  constexpr std::int64_t seeds = 128;
  std::string table = "[1";
  for (int i = 1; i < entries; ++i) table += ",2";
  std::string sweep = "sweep.seed=[0";
  for (int i = 1; i < seeds; ++i) sweep += "," + std::to_string(i);
  const Words no_quarantine{"ASAN_OPTIONS=quarantine_size_mb=0"};
  for (const char* start :
       {"workload: lut\nindices: [0]\ntable: ",
        "workload: accumulate\narray: {generate: random, dtype: double, shape: [1, 1, 50000]}\naddend: "}) {
    dir.write("deck.yaml", start + table + "]");
    const Finished one = perch({"check", "deck.yaml"}, no_quarantine);
    const Finished many = perch({"check", "deck.yaml", "--set", sweep + "]"}, no_quarantine);
    EXPECT_EQ(many.code, 0) << many.err;
    EXPECT_LT(many.peak_bytes - one.peak_bytes, seeds * entries * 8 / 4) << start;
  }
}

#ifdef PERCH_MPIEXEC
std::size_t occurrences(const std::string& text, const std::string& part) {
  std::size_t count = 0;
  for (auto at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

TEST_F(UsersFiles, RanksWriteWhatOneProcessDoes) {
  // Five indices split unevenly, and three ranks are more than two expansions.
  for (const int count : {1, 2, 3}) {
    EXPECT_EQ(occurrences(output_of({"deck.yaml", "--once"}, on_ranks(count)), "== lut"), 1U);
    expect_and_remove_outputs();
  }
}

TEST_F(UsersFiles, RanksShareATimedRun) {
  output_of({"deck.yaml", "--set", "placement=global", "--json", "r.json"}, on_ranks(2));
  expect_and_remove_outputs();
  EXPECT_EQ(engine::read_results(dir / "r.json").machine.ranks, 2);
}

TEST_F(Program, AnErrorOnTheLastRankEndsAllWithOneMessage) {
  dir.write("deck.yaml", "workload: lut\ntable: [1, 2]\nindices: [0, 1, 0, 1, 777]\noutput: out.npy");
  const Finished finished = perch({"deck.yaml", "--once"}, on_ranks(3));
  EXPECT_EQ(finished.code, 2);
  EXPECT_EQ(occurrences(finished.err, "deck.yaml:3:10: indices: "), 1U) << finished.err;
  EXPECT_THAT(files(), ElementsAre("deck.yaml"));
}
#endif

}  // namespace
}  // namespace perch::test
