#include "arrays/values.hpp"

namespace perch::app {
namespace {

constexpr const char* well_table =
    "# a well\n\nsoft_well\nN 3 FP 8 8 EQ 2.0\n\n1 1.0 4.0 8.0\n2 2.0 0.0 0.0\n3 3.0 4.0 -8.0\n";
constexpr const char* score_table = "# scores\n   P  Q  R\nP  7 -2 -3\nQ -2  6 -1\nR -3 -1  9\n";

TEST(Columns, AreChosenByNumber) {
  EXPECT_THAT(Sample("well.table", well_table).skip(4).columns({2}).values(), ElementsAre(4, 0, 4));
  Sample scores("scores.txt", score_table);
  EXPECT_EQ(scores.skip(2).columns({1, 2, 3}).description(), "scores.txt as text, int64 [3, 3], skipped lines 1 to 2");
  EXPECT_THAT(scores.values(), ElementsAre(7, -2, -3, -2, 6, -1, -3, -1, 9));
  EXPECT_THAT(Sample("t.csv", "1,2,3\n4,5,6\n").columns({2, 0, 2}).values(), ElementsAre(3, 1, 3, 6, 4, 6));
}

TEST(Columns, AreChosenByName) {
  for (const char* text :
       {"Step\tLevel\n0\t11\n1\t22\n", "Level and more\n\nStep,Level\n0,11\n1,22\n", "# Step Level\n0 11\n1 22\n",
        "\"level\";\"Step\";\n11;0,5;\n22;1,5;\n", "| Step | Level |\n|---|---|\n| a | 11 |\n| b | 22 |\n",
        ",Level\n0,11\n1,22\n", "\"Step\" \"Level\"\n\"1\" 0 11\n\"2\" 1 22\n", "level,Level\n0,11\n1,22\n"}) {
    EXPECT_THAT(Sample("t.txt", text).columns({"Level"}).values(), ElementsAre(11, 22)) << text;
  }
  EXPECT_THAT(Sample("t.txt", score_table).columns({"R", "P"}).values(), ElementsAre(-3, 7, -1, -2, 9, -3));
  EXPECT_THAT(Sample("t.txt", score_table).columns({"P"}).values(), ElementsAre(7, -2, -3));
  EXPECT_THAT(Sample("t.csv", "400,500\nnm,nm\n1,2\n").skip(2).columns({"500"}).values(), ElementsAre(2));
}

TEST(Columns, TheOthersMayHoldAnyText) {
  for (const char* text :
       {"dark red,1.5,2\nsky blue,3,4\n", "#ff0000,1.5,2\n#0000ff,3,4\n", "C# /* {1,1.5,2\na//b,3,4\n",
        "\"a, b; c\",1.5,2\nd,3,4\n", "name;x;y\na, b;1,5;2\nc;3;4\n", "\"New York\" 1.5 2\nRome 3 4\n",
        "2024-01-01 12:00,1.5,2,\n2024-01-01 13:00,3,4,late\n", "a 1.5 2 # one note\nb 3 4\n",
        "0 1.5 2\t\tsnow\n9 3 4\t\tghost white\n", "0 1.5 2;\n9 3 4;\n"}) {
    EXPECT_THAT(Sample("t.csv", text).columns({1, 2}).values(), ElementsAre(1.5, 2, 3, 4)) << text;
  }
}

TEST(Columns, ARowThatMayHaveSlippedIsRefused) {
  const TextPairs cases{{"a 1 2\nvitamin 12 3 4\n", "t.txt:2: \"vitamin 12 3 4\" has 4 fields, but line 1 has 3"},
                        {"1 2 3\n4 6\n", "t.txt:2: \"4 6\" has 2 fields"},
                        {"a\t1\t2\nb\t\t4\n", "t.txt:2: \"b  4\" has no value in column 1"},
                        {"a,1,2\nb,x,4\n", "t.txt:2: \"x\" is not a number"},
                        {"Jan 5,3\nFeb 6,4\n", "may mark decimals or separate columns"},
                        {well_table, "but line 4 has 7"}};
  for (const auto& [text, cause] : cases) EXPECT_THAT(Sample("t.txt", text).columns({1}).refusal(), HasSubstr(cause));
}

TEST(Columns, AFirstRowWithoutItsNumberIsNotDroppedInSilence) {
  EXPECT_THAT(Sample("t.csv", "name,x\na,\nb,5\n").columns({1}).warnings(), HasSubstr("t.csv:2: \"a,\" is skipped"));
  EXPECT_THAT(Sample("t.csv", "name,x\na,\nb,5\n").columns({"x"}).refusal(), HasSubstr("t.csv:2: \"a,\" has no value"));
}

TEST(Columns, ANameMustBeInAHeaderThatFitsTheRows) {
  const TextPairs cases{{"a,b\n1,2\n", "no line has the names that columns gives; the first is \"a,b\""},
                        {"x,x\n1,2\n", "t.txt:1: two columns are named \"x\""},
                        {"Time (s) x\n1 2\n", "give columns by number"}};
  for (const auto& [text, cause] : cases) EXPECT_THAT(Sample("t.txt", text).columns({"x"}).refusal(), HasSubstr(cause));
}

TEST(Cube, OneDimensionalOnesAreTables) {
  const std::string rows = "0.0 0.0 0.0\n0.2 0.3 0.4\n0.5 0.6 0.7\n1.0 1.0 1.0\n\n\n";
  for (const std::string keywords :
       {"LUT_1D_SIZE 4\n",
        "# made up\nTITLE \"a /* {1}\"\n\nLUT_1D_SIZE 4\nDOMAIN_MIN 0 0 0\nDOMAIN_MAX 1.0 1.0 1.0\n"}) {
    const Sample cube("warm.cube", keywords + rows);
    EXPECT_THAT(cube.description(), HasSubstr("warm.cube as .cube, float64 [4, 3], skipped line"));
    EXPECT_EQ(cube.values().at(5), 0.4);
    EXPECT_EQ(cube.warnings(), "");
  }
  EXPECT_EQ(Sample("a.cube", "LUT_1D_SIZE 4\n" + rows).dtype(DType::float32).values().at(3), 0.2F);
  EXPECT_THAT(Sample("a.cube", "LUT_1D_SIZE 4\n" + rows).columns({1}).values(), ElementsAre(0, 0.3, 0.6, 1));
  EXPECT_THAT(Sample("a.cube", "LUT_1D_SIZE 4\nLUT_1D_INPUT_RANGE -0.1 4\n" + rows).warnings(),
              HasSubstr("a.cube:2: "));
  EXPECT_THAT(Sample("a.cube", "LUT_1D_SIZE 5\n" + rows).refusal(),
              HasSubstr("a.cube:1: LUT_1D_SIZE promises \"5\" rows"));
  EXPECT_THAT(Sample("a.cube", "density\n" + rows).refusal(), HasSubstr("has no LUT_1D_SIZE"));
}

TEST(Cube, ThreeDimensionalOnesAreRefusedAsSuch) {
  for (const char* text : {"LUT_3D_SIZE 2\n0 0 0\n", "LUT_1D_SIZE 1\nLUT_3D_SIZE 2\n0 0 0\n"}) {
    EXPECT_THAT(Sample("a.cube", text).refusal(), HasSubstr("is a three-dimensional .cube"));
  }
}

}  // namespace
}  // namespace perch::app
