#include "deck/fixture.hpp"

namespace perch::test {
namespace {

using namespace app;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

TEST_F(DeckTest, ASweepMultipliesCasesWithTheLastKeyFastest) {
  const auto cases = load("name: m\nworkload: sum\norder: 1\nsweep:\n  Order: [5, 1e1]\n  precision: [Float, double]");
  ASSERT_EQ(cases.size(), 4U);
  EXPECT_EQ(cases[1].name, "m order=5 precision=double");
  EXPECT_EQ(cases[2].name, "m order=10 precision=float");
  EXPECT_EQ(cases[2].group, "m");
  EXPECT_EQ(cases[2].swept, (Parameters{{"order", std::int64_t{10}}, {"precision", std::string("float")}}));
  EXPECT_EQ(integer(cases[2], "order"), 10);
  EXPECT_EQ(cases[2].settings.at("order").where.line, 5);
}

TEST_F(DeckTest, DottedKeysReachIntoMaps) {
  const auto cases = load(
      "workload: look\ntable: {generate: random, shape: 2}\nindices: [1, 2]\nmeasure: {budget: 9, cache: cold}\n"
      "sweep: {table.shape: [8, [2, 4]], measure.budget: [0.5], indices.dtype: [half]}");
  ASSERT_EQ(cases.size(), 2U);
  EXPECT_EQ(cases[1].name, "look table.shape=[2, 4] measure.budget=0.5 indices.dtype=float16");
  EXPECT_EQ(array(cases[0], "table").shape(), Shape{8});
  EXPECT_EQ(array(cases[1], "table").shape(), (Shape{2, 4}));
  EXPECT_EQ(array(cases[1], "indices").dtype(), DType::float16);
  EXPECT_EQ(cases[1].measure.budget, 0.5);
  EXPECT_TRUE(cases[1].measure.cold);
}

TEST_F(DeckTest, AxesAndWorkloadsCanBeSwept) {
  EXPECT_THAT(names("workload: sum\nsweep: {placement: [shared, Auto, [global, scratch]]}"),
              ElementsAre("sum placement=scratch", "sum placement=auto", "sum placement=[global, scratch]"));
  EXPECT_THAT(names("sweep: {order: [1, 2], workload: [look, sum]}"),
              ElementsAre("deck workload=look", "deck workload=sum order=1", "deck workload=sum order=2"));
}

TEST_F(DeckTest, DefaultsGoToTheCasesThatHaveTheKey) {
  const auto cases = load(
      "order: 3\nletters: GC\nmeasure: {budget: 1, cache: cold}\n"
      "cases:\n- workload: look\n- workload: sum\n  measure: {budget: 4}\n- {workload: sum, order: 7}");
  ASSERT_EQ(cases.size(), 3U);
  EXPECT_EQ(cases[0].settings.size(), 1U);
  EXPECT_EQ(*cases[0].find<std::string>("letters"), "GC");
  EXPECT_EQ(integer(cases[1], "order"), 3);
  EXPECT_EQ(cases[1].measure.budget, 4);
  EXPECT_TRUE(cases[1].measure.cold);
  EXPECT_EQ(cases[1].where.line, 6);
  EXPECT_EQ(integer(cases[2], "order"), 7);
  EXPECT_EQ(cases[2].name, "sum #2");
}

TEST_F(DeckTest, AKeyThatNoCaseHasIsAnError) {
  EXPECT_THAT(error("letters: a\ncases: [{workload: sum}]"), StartsWith("deck.yaml:1:1: unknown key \"letters\""));
  EXPECT_THAT(error("cases:\n- {workload: look}\n- {workload: sum, letters: a}"),
              StartsWith("deck.yaml:3:19: unknown"));
  EXPECT_THAT(error("workload: sum\nsweep: {ordr: [1]}"), StartsWith("deck.yaml:2:9: unknown key \"ordr\""));
}

TEST_F(DeckTest, ACaseJoinsReplacesOrEndsTheDecksSweep) {
  EXPECT_THAT(names("workload: sum\nsweep: {order: [1, 2]}\ncases:\n- {name: a, sweep: {count: [9]}}\n"
                    "- {name: b, sweep: {order: [3]}}\n- {name: c, order: 4}\n- {name: d, workload: look}"),
              ElementsAre("a order=1 count=9", "a order=2 count=9", "b order=3", "c", "d"));
  EXPECT_THAT(names("workload: look\nsweep: {table.shape: [1, 2]}\ncases: [{table: {generate: random}}]"),
              ElementsAre("look table.shape=1", "look table.shape=2"));
}

TEST_F(DeckTest, BadCasesAndSweeps) {
  EXPECT_THAT(error("workload: sum\ncases: []"), StartsWith("deck.yaml:2:8: cases: expected a list of maps"));
  EXPECT_THAT(error("workload: sum\ncases: [5]"), StartsWith("deck.yaml:2:9: cases: expected a list of maps"));
  EXPECT_THAT(error("workload: sum\ncases: [{cases: [{}]}]"), HasSubstr("cannot hold further cases"));
  EXPECT_THAT(error("workload: sum\ncases:\n- name: a\n- name: a"),
              "deck.yaml:4:3: name: two cases are named \"a\"; see deck.yaml:3:3");
  EXPECT_THAT(error("workload: sum\nsweep: [order]"), HasSubstr("sweep: expected a map"));
  EXPECT_THAT(error("workload: sum\nsweep: {order: []}"), HasSubstr("order: a sweep needs a list of values"));
  EXPECT_THAT(error("workload: look\nsweep: {table: {shape: [1]}}"), HasSubstr("swept as table.KEY"));
  EXPECT_THAT(error("workload: sum\nsweep: {order: [1, 1]}"), HasSubstr("a sweep lists one value twice"));
  EXPECT_THAT(error("workload: sum\nsweep: {name: [a, b]}"), HasSubstr("cannot be swept"));
  EXPECT_THAT(error("workload: sum\nsweep:\n  order: [1,\n    99]"), StartsWith("deck.yaml:4:5: order: expected"));
  EXPECT_THAT(error("workload: sum\nmeasure: {budget: 1}\nmeasure.budget: 2"), HasSubstr("duplicate key"));
}

TEST_F(DeckTest, SetOverridesEveryCaseAndEndsSweeps) {
  const auto cases = load("sweep: {order: [1, 2]}\ncases:\n- {workload: sum, count: 5}\n- {workload: look}",
                          {"order=3", "count=1", "count=2^4", "placement=[global, shared]", "measure.budget=0.1"});
  ASSERT_EQ(cases.size(), 2U);
  EXPECT_EQ(cases[0].name, "sum");
  EXPECT_EQ(integer(cases[0], "order"), 3);
  EXPECT_EQ(integer(cases[0], "count"), 16);
  EXPECT_THAT(cases[1].axes.at("placement").values, ElementsAre("global", "scratch"));
  EXPECT_EQ(cases[1].measure.budget, 0.1);

  const std::string deck = "workload: look\ntable: {generate: random}\nsweep: {table.shape: [1, 2]}";
  EXPECT_EQ(array(load_one(deck, {"table.shape=7"}), "table").shape(), Shape{7});
  EXPECT_EQ(array(load_one(deck, {"table=[1, 2, 3]"}), "table").shape(), Shape{3});
  EXPECT_THAT(names(deck, {"sweep.table.shape=[4]"}), ElementsAre("look table.shape=4"));
}

TEST_F(DeckTest, SetWithNoValueRemovesAKey) {
  const Case read = load_one("name: a\nworkload: look\noutput: a.npy\ntable: {values: [1], dtype: int}",
                             {"output=", "name=", "table.dtype=", "measure.budget="});
  EXPECT_TRUE(read.output.empty());
  EXPECT_EQ(read.name, "look");
  EXPECT_EQ(array(read, "table").dtype(), DType::int64);
}

TEST_F(DeckTest, PathsInSetAreRelativeToTheWorkingDirectory) {
  const TempDir elsewhere;
  const auto table = std::filesystem::relative(elsewhere.write("t.csv", "1,2,3\n"));
  const Case read = load_one("workload: look", {"output=a.npy", "table=" + table.string()});
  EXPECT_EQ(read.output, "a.npy");
  EXPECT_EQ(array(read, "table").origin(), table);
}

TEST_F(DeckTest, BadSetsSaySo) {
  EXPECT_THAT(error("workload: sum", {"order"}), StartsWith("--set order: expected key=value"));
  EXPECT_THAT(error("workload: sum", {"ordr=1"}), StartsWith("--set: unknown key \"ordr\"; did you mean \"order\"?"));
  EXPECT_THAT(error("workload: sum", {"order=x"}), StartsWith("--set: order: expected a whole number"));
  EXPECT_THAT(error("workload: sum", {"order=[1"}), StartsWith("--set: not valid YAML"));
}

TEST_F(DeckTest, OutputsTakePlaceholders) {
  const std::string deck = "name: a/b\nworkload: sum\nsweep: {order: [1, 2]}\noutput: ";
  EXPECT_EQ(load(deck + "p{order}.npy").at(1).output, dir / "p2.npy");
  EXPECT_EQ(load(deck + "out/{name}.npy").at(1).output, dir / "out/a_b_order=2.npy");
  EXPECT_EQ(load_one(deck + "p{order}.npy", {"order=7"}).output, dir / "p7.npy");
  EXPECT_THAT(error(deck + "p{ordr}.npy"), StartsWith("deck.yaml:4:9: output: unknown placeholder \"ordr\"; did you"));
  EXPECT_THAT(error(deck + "p{order.npy"), HasSubstr("never closed"));
  EXPECT_THAT(error(deck + "{name}.npy"), HasSubstr("needs quotation marks"));
}

TEST_F(DeckTest, TwoCasesCannotWriteOneFile) {
  EXPECT_THAT(
      error("workload: sum\noutput: a.npy\nsweep: {order: [1, 2]}"),
      StartsWith("deck.yaml:2:9: output: the cases \"sum order=1\" and \"sum order=2\" would both write a.npy"));
  std::filesystem::create_directory(dir / "sub");
  std::filesystem::create_directory_symlink(dir.path(), dir / "here");
  std::filesystem::create_symlink("a.npy", dir / "link.npy");
  for (const std::string& other : Strings{"./a.npy", "sub/../a.npy", "here/a.npy", "link.npy", dir / "a.npy"}) {
    EXPECT_THAT(error("workload: sum\ncases:\n- output: a.npy\n- output: " + other), HasSubstr("would both write"));
  }
}

}  // namespace
}  // namespace perch::test
