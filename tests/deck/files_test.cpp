#include "arrays/convert.hpp"
#include "deck/fixture.hpp"
#include "deck/warnings.hpp"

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

TEST_F(DeckFiles, WarningsHaveTheDecksLineAndKey) {
  using testing::ContainsRegex;
  dir.write("t.csv", "O.5\n1.5\n");
  EXPECT_THAT(app::deck_warnings({load_one("workload: look\ntable: t.csv\noutput: o.h5")}),
              testing::ElementsAre(ContainsRegex("deck.yaml:2:8: table: .*t.csv:1: .*skip: 1"),
                                   ContainsRegex("deck.yaml:3:9: output: .*o.h5 is written in NumPy's")));
}

}  // namespace
}  // namespace perch::test
