#include "arrays/convert.hpp"
#include "deck/fixture.hpp"

namespace perch::test {
namespace {

class DeckFiles : public DeckTest {
 protected:
  std::vector<double> table_of(const std::string& value, const Strings& overrides = {}) const {
    const app::Case read = load_one("workload: look\ntable: " + value, overrides);
    return app::read_all<double>(*app::convert(*read.find<app::ArrayPtr>("table"), app::DType::float64));
  }
};

TEST_F(DeckFiles, TakeAFormatSkipColumnsAndAName) {
  using testing::ElementsAre;
  dir.write("ramp.lut", "Step\t0\n5\t11\n6\t22\n");
  dir.write("boxes.code", "int forward[] = {2, 0}, backward[] = {1, 3};");
  EXPECT_THAT(table_of("{file: ramp.lut, format: text, skip: 2}"), ElementsAre(6, 22));
  EXPECT_THAT(table_of("{file: ramp.lut, skip: 1, columns: 0}"), ElementsAre(5, 6));
  EXPECT_THAT(table_of("{file: ramp.lut, columns: ['0', Step]}"), ElementsAre(11, 5, 22, 6));
  EXPECT_THAT(table_of("ramp.lut", {"table.columns=Step"}), ElementsAre(5, 6));
  EXPECT_THAT(table_of("{file: boxes.code, format: C, name: backward}"), ElementsAre(1, 3));
}

TEST_F(DeckFiles, ASweepOverAKeyReadsTheFileAnew) {
  dir.write("t.csv", "1,2,3\n4,5,6\n");
  const auto cases = load("workload: look\ntable: t.csv\nsweep: {table.columns: [0, [1, 2]]}");
  EXPECT_EQ(array(cases.at(0), "table").shape(), app::Shape{2});
  EXPECT_EQ(array(cases.at(1), "table").shape(), (app::Shape{2, 2}));
}

TEST_F(DeckFiles, RefuseKeysThatDoNotFit) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"{file: t.csv, format: tiff}", "table.format: unknown value"},
      {"{file: t.csv, skip: -1}", "table.skip: expected a whole number from 0"},
      {"{file: t.csv, columns: -1}", "table.columns: expected a whole number, 0 or more"},
      {"{file: t.csv, columns: []}", "table.columns: expected a column's number"},
      {"{file: t.csv, columns: [[0]]}", "table.columns: expected a column's number"},
      {"{values: [1], skip: 1}", "table.skip: only an array from a file"}};
  for (const auto& [value, cause] : cases)
    EXPECT_THAT(error("workload: look\ntable: " + value), testing::HasSubstr(cause));
}

TEST_F(DeckFiles, TakeRowsCommentsAndTranspose) {
  dir.write("t.csv", "a,1,2\n#,3,4\nend\n");
  EXPECT_THAT(table_of("{file: t.csv, columns: [1, 2], rows: 2, comments: false, transpose: true}"),
              testing::ElementsAre(1, 3, 2, 4));
  EXPECT_THAT(error("workload: look\ntable: {file: t.csv, palette: colors}"),
              testing::HasSubstr("does not take palette"));
}

TEST_F(DeckFiles, AQuotedNumberIsANumberUnlessAFileHasThatName) {
  EXPECT_THAT(table_of("'0.25'"), testing::ElementsAre(0.25));
  dir.write("2024", "7 8\n");
  EXPECT_THAT(table_of("'2024'", {"table.format=text"}), testing::ElementsAre(7, 8));
  EXPECT_THAT(error("workload: look\ninput: '7'"), testing::HasSubstr("7: cannot open"));
}

TEST_F(DeckFiles, TheOnlyTagIsStr) {
  dir.write("t.csv", "2023,2024\n1,2\n");
  EXPECT_THAT(table_of("{file: t.csv, columns: !!str 2024}"), testing::ElementsAre(2));
  EXPECT_THAT(table_of("{file: t.csv, columns: !!str '2023'}"), testing::ElementsAre(1));
  for (const char* value : {"!!float 1", "!include t.csv", "!!set {a: 1}", "!!omap [1]"})
    EXPECT_THAT(error(std::string("workload: look\ntable: ") + value), testing::HasSubstr("no YAML tag but !!str"))
        << value;
  EXPECT_THAT(error("workload: look\n'<<': {table: 1}"), testing::HasSubstr("unknown key"));
}

TEST_F(DeckFiles, ANoBreakSpaceInTheSyntaxIsNamed) {
  for (const char* line :
       {"table:\u00a0[1]\nindices: [0]", "table: \u00a0[1]", "table: [1,\u00a02]", "\u00a0\u00a0table: 1"})
    EXPECT_THAT(error(std::string("workload: look\n") + line),
                testing::ContainsRegex("deck.yaml:2:[0-9]+: this is a no-break space"));
  EXPECT_THAT(names("workload: look # note:\u00a0a\nname: 'a:\u00a0b'\nletters: a\u00a0b"),
              testing::ElementsAre("a:\u00a0b"));
}

TEST_F(DeckFiles, AnInlineListOfBytesHasOneForEachNumber) {
  EXPECT_EQ(array(load_one("workload: look\ninput: [0, 10, 255]"), "input").bytes(), 3);
  EXPECT_EQ(array(load_one("workload: look\ninput: {values: [256], dtype: uint16}"), "input").bytes(), 2);
  EXPECT_THAT(error("workload: look\ninput: [256]"), testing::HasSubstr("dtype"));
}

TEST_F(DeckFiles, ACaseCannotReadAnEarlierOnesOutput) {
  const std::string writer = "- {name: writer, output: t.csv}\n";
  const std::string reader = "- {table: link.csv}\n";
  std::filesystem::create_symlink("t.csv", dir / "link.csv");
  const std::string cause = "deck.yaml:4:11: table: link.csv is the `output` of \"writer\"";
  EXPECT_THAT(error("workload: look\ncases:\n" + writer + reader), testing::StartsWith(cause));
  dir.write("t.csv", "1\n");
  EXPECT_THAT(error("workload: look\ncases:\n" + writer + reader), testing::StartsWith(cause));
  EXPECT_EQ(load("workload: look\ncases:\n" + reader + writer).size(), 2U);
}

}  // namespace
}  // namespace perch::test
