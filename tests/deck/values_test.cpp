#include <cmath>

#include "deck/fixture.hpp"
#include "deck/number.hpp"

namespace perch::test {
namespace {

using namespace app;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

TEST(DeckNumbers, WholeNumbersInEverySpelling) {
  const std::vector<std::pair<std::string, std::int64_t>> spellings{{"12", 12},
                                                                    {"+12", 12},
                                                                    {"010", 10},
                                                                    {"1e6", 1'000'000},
                                                                    {"1_000_000", 1'000'000},
                                                                    {"2^20", 1 << 20},
                                                                    {"-2^3", -8},
                                                                    {"64KiB", 65'536},
                                                                    {"1.5 gib", 3 << 29},
                                                                    {"2MB", 2'000'000},
                                                                    {"0xff", 255},
                                                                    {"0x1B", 27},
                                                                    {"0b101", 5},
                                                                    {"0o17", 15},
                                                                    {"7B", 7},
                                                                    {"3^39", 4'052'555'153'018'976'267},
                                                                    {"-2^63", INT64_MIN},
                                                                    {"1^2000000000", 1}};
  for (const auto& [text, value] : spellings) {
    EXPECT_EQ(parse_deck_number(text).value_or(DeckNumber()).integer(), value) << text;
  }
}

TEST(DeckNumbers, RefusesWhatIsNoNumberOrNotWhole) {
  for (const char* text : {"", "-", "--1", "1,5", "1 000", "_1", "12abc", "0x", "2^", "^2", "KiB", "64K", "1e999"}) {
    EXPECT_FALSE(parse_deck_number(text)) << text;
  }
  for (const char* text : {"1.5", "2^63", "2^64", "1e30", "2^-1", ".inf", ".nan", "99999999999999999999"}) {
    const auto number = parse_deck_number(text);
    EXPECT_TRUE(number && !number->integer()) << text;
  }
}

TEST_F(DeckTest, ReadsEachKindOfKey) {
  const Case read = load_one(
      "name: first\nworkload: sum\norder: 5\ncount: 1e6\nprecision: double\nconstants: [[1, 2.5], [2^4]]\nseed: 0x10\n"
      "output: out/a.npy\nmeasure: {precision: 0.05, budget: 0.5, min_samples: 3, max_samples: 9, cache: cold}\n");
  EXPECT_EQ(read.name, "first");
  EXPECT_EQ(read.workload->name(), "sum");
  EXPECT_EQ(integer(read, "order"), 5);
  EXPECT_EQ(integer(read, "count"), 1'000'000);
  EXPECT_EQ(*read.find<std::string>("precision"), "double");
  EXPECT_EQ(*read.find<NumberLists>("constants"), (NumberLists{{1, 2.5}, {16}}));
  EXPECT_EQ(read.seed, 16U);
  EXPECT_EQ(read.output, dir / "out/a.npy");
  EXPECT_EQ(read.output_where.line, 8);
  EXPECT_EQ(read.settings.at("count").where.line, 4);
  const MeasureSettings& measure = read.measure;
  EXPECT_EQ(std::tie(measure.precision, measure.budget, measure.min_samples, measure.max_samples, measure.cold),
            std::tuple(0.05, 0.5, 3, 9, true));
  EXPECT_TRUE(read.axes.empty());
}

TEST_F(DeckTest, ADefaultSampleBoundGivesWayToAStatedOne) {
  EXPECT_EQ(load_one("workload: sum\nmeasure: {max_samples: 2}").measure.min_samples, 2);
  EXPECT_EQ(load_one("workload: sum\nmeasure: {min_samples: 999}").measure.max_samples, 999);
  EXPECT_THAT(error("workload: sum\nmeasure: {min_samples: 9, max_samples: 2}"), HasSubstr("more than max_samples"));
}

TEST_F(DeckTest, AxesTakeANameAListAllOrAuto) {
  const auto axis = [&](const std::string& key, const std::string& value) {
    return load_one("workload: sum\n" + key + ": " + value).axes.at(key);
  };
  EXPECT_THAT(axis("placement", "Shared").values, ElementsAre("scratch"));
  EXPECT_THAT(axis("placement", "[RandomAccess, random-access, GLOBAL]").values,
              ElementsAre("random_access", "global"));
  EXPECT_THAT(axis("width", "[2^4, 4B]").values, ElementsAre("16", "4"));
  EXPECT_EQ(axis("placement", "All").mode, AxisRequest::Mode::all);
  EXPECT_EQ(axis("placement", "auto").mode, AxisRequest::Mode::automatic);
  EXPECT_EQ(axis("placement", "auto").values.size(), 3U);
}

TEST_F(DeckTest, BadValuesNameFileLineKeyAndCause) {
  const std::vector<std::pair<std::string, std::string>> mistakes{
      {"placement: scrach",
       "2:12: placement: unknown value \"scrach\"; did you mean \"scratch\"? Choices: global, random_access, scratch"},
      {"placement: []", "2:12: placement: expected all, auto, or any of global"},
      {"ordr: 5", "2:1: unknown key \"ordr\"; did you mean \"order\"? Choices: name, workload"},
      {"table: [1]", "2:1: unknown key \"table\""},
      {"order: 21", "2:8: order: expected a whole number from 0 to 20, found \"21\""},
      {"count: -1", "2:8: count: expected a whole number, 0 or more"},
      {"count: 2.5", "2:8: count: expected a whole number"},
      {"count: [1, 2]", "2:8: count: expected a whole number, 0 or more, found a list"},
      {"count:\norder: 1", "2:1: count: expected a whole number, 0 or more, found nothing"},
      {"constants: [1, 2]", "2:13: constants: expected a list of lists"},
      {"constants: [[1, x]]", "2:17: constants: expected a number, found \"x\""},
      {"measure: fast", "2:10: measure: expected a map with precision, budget"},
      {"measure: {budjet: 1}", "2:11: measure: unknown key \"budjet\"; did you mean \"budget\"?"},
      {"measure: {budget: .nan}", "2:19: measure.budget: expected a number from 0 to"},
      {"order.x: 1", "2:1: order: takes a whole number from 0 to 20, so has no key x"}};
  for (const auto& [line, message] : mistakes) {
    EXPECT_THAT(error("workload: sum\n" + line + "\n"), StartsWith("deck.yaml:" + message));
  }
  EXPECT_EQ(error("order: 5"), "deck.yaml:1:1: workload: this key is missing; it takes one of look, sum");
  EXPECT_THAT(error("worklod: sum"), HasSubstr("did you mean \"workload\"?"));
  EXPECT_THAT(error("workload: summ"), StartsWith("deck.yaml:1:11: workload: unknown value \"summ\""));
}

TEST_F(DeckTest, InlineListsKeepShapeAndType) {
  const Case nested = load_one("workload: look\ntable: [[1, 0xff], [2^10, -1_000]]\nindices: [1.0, 2, -.inf]");
  EXPECT_EQ(array(nested, "table").shape(), (Shape{2, 2}));
  EXPECT_THAT(read_all<std::int64_t>(array(nested, "table")), ElementsAre(1, 255, 1024, -1000));
  EXPECT_THAT(read_all<double>(array(nested, "indices")), ElementsAre(1.0, 2.0, -INFINITY));

  const Case typed =
      load_one("workload: look\ntable: {values: [1, 2, 3, 1e2], dtype: byte, shape: [2, 2]}\nindices: 7");
  EXPECT_EQ(array(typed, "table").shape(), (Shape{2, 2}));
  EXPECT_THAT(read_all<std::uint8_t>(array(typed, "table")), ElementsAre(1, 2, 3, 100));
  EXPECT_EQ(array(typed, "indices").shape(), Shape{});

  const Case ends = load_one("workload: look\ntable: [0xffffffffffffffff]\nindices: []");
  EXPECT_THAT(read_all<std::uint64_t>(array(ends, "table")), ElementsAre(UINT64_MAX));
  EXPECT_EQ(array(ends, "indices").shape(), Shape{0});
}

TEST_F(DeckTest, FilesAreRelativeToTheDeck) {
  dir.write("gamma é 2.csv", "1,2,3\n");
  dir.write("x.bin", "abcd");
  const Case read =
      load_one("workload: look\ntable: gamma é 2.csv\nindices: {file: x.bin, dtype: u2}\ninput: gamma é 2.csv");
  EXPECT_EQ(array(read, "table").shape(), Shape{3});
  EXPECT_EQ(array(read, "indices").dtype(), DType::uint16);
  EXPECT_EQ(array(read, "indices").shape(), Shape{2});
  EXPECT_EQ(array(read, "input").dtype(), DType::uint8);
  EXPECT_EQ(array(read, "input").shape(), Shape{6});
}

TEST_F(DeckTest, CasesShareOneOpenFileAndOneInlineList) {
  dir.write("t.csv", "1,2,3\n");
  const auto cases = load("workload: look\ntable: t.csv\nindices: [0, 1]\nsweep: {seed: [1, 2]}");
  EXPECT_EQ(&array(cases.at(0), "table"), &array(cases.at(1), "table"));
  EXPECT_EQ(&array(cases.at(0), "indices"), &array(cases.at(1), "indices"));
}

TEST_F(DeckTest, GeneratorsTakeTheirOptions) {
  const Case read = load_one(
      "workload: look\ntable: {generate: random, shape: [2, 3]}\ninput: {generate: random, shape: 1KiB}\n"
      "indices: {generate: Strided, shape: 4, stride: 3, low: 10, high: 1000}");
  EXPECT_EQ(array(read, "table").dtype(), DType::float32);
  EXPECT_EQ(array(read, "table").shape(), (Shape{2, 3}));
  EXPECT_EQ(array(read, "input").bytes(), 1024);
  const auto indices = read_all<std::uint32_t>(array(read, "indices"));
  EXPECT_THAT(indices, testing::Each(AllOf(testing::Ge(10U), testing::Lt(1000U))));
  EXPECT_EQ((indices.at(1) + 990 - indices.at(0)) % 990, 3U);
}

TEST_F(DeckTest, GeneratedDataFollowsTheSeedAndTheKey) {
  const std::string deck = "workload: look\ntable: &a {generate: random, shape: 8}\nindices: *a";
  const auto values = [&](const std::string& key, const Strings& overrides) {
    return read_all<float>(array(load_one(deck, overrides), key));
  };
  EXPECT_EQ(values("table", {}), values("table", {"seed=1"}));
  EXPECT_NE(values("table", {}), values("table", {"seed=2"}));
  EXPECT_NE(values("table", {}), values("indices", {}));
  EXPECT_EQ(values("table", {"table.seed=5"}), values("indices", {"indices.seed=5", "seed=9"}));
}

TEST_F(DeckTest, BadArraysNameTheDeckAndTheCause) {
  dir.write("bad.npy", "not an array");
  const std::vector<std::pair<std::string, std::string>> mistakes{
      {"missing.npy", "missing.npy"},
      {"bad.npy", "bad.npy"},
      {"[[1, 2], [3]]", "expected a row of 2 like the first, found 1"},
      {"[1, [2]]", "expected a number, found a list"},
      {"{values: [300], dtype: uint8}", "300"},
      {"{values: [1, 2, 3], shape: [2, 2]}", "[2, 2]"},
      {"{values: [1], shape: [2^62, 2^62]}", "shape"},
      {"{values: [1], dtype: flot}", "table.dtype: unknown value \"flot\""},
      {"{values: [1], low: 0}", "table.low: only a generated array"},
      {"{dtype: float}", "exactly one of file, values and generate"},
      {"{file: bad.npy, generate: zipf}", "exactly one of"},
      {"{generate: random}", "needs a shape"},
      {"{generate: random, shap: 3}", "did you mean \"shape\"?"},
      {"{generate: random, shape: [-1]}", "table.shape: expected a whole number, 0 or more"},
      {"{generate: random, shape: [2^40, 2^40]}", "shape"}};
  for (const auto& [value, cause] : mistakes) {
    EXPECT_THAT(error("workload: look\ntable: " + value), AllOf(StartsWith("deck.yaml:2:"), HasSubstr(cause)));
  }
}

}  // namespace
}  // namespace perch::test
