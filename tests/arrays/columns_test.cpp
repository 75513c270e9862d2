#include <cstring>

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

TEST(Columns, AFirstRowWithoutItsNumberIsNotDropped) {
  const TextPairs cases{{"name,x\na,\nb,5\n", "t.csv:2: "},           {"oak,\nelm,5\n", "t.csv:1: "},
                        {"oak,unknown\nelm,5\n", "t.csv:1: "},        {"oak n.d.\nelm 5\n", "t.csv:1: "},
                        {"oak,tbd\n\nelm,5\n", "t.csv:1: "},          {"oak,5 mm\nelm,5\n", "t.csv:1: "},
                        {"name,x\noak,rotten\nelm,5\n", "t.csv:2: "}, {"oak,pending\nelm,5\n", "t.csv:1: "},
                        {"name x\noak failed\nelm 5\n", "t.csv:2: "}};
  for (const auto& [text, place] : cases)
    EXPECT_THAT(Sample("t.csv", text).columns({1}).refusal(), AllOf(HasSubstr(place), HasSubstr("skip"))) << text;
  EXPECT_THAT(Sample("t.csv", "name,x\na,\nb,5\n").columns({"x"}).refusal(), HasSubstr("t.csv:2: \"a,\" has no value"));
  for (const char* text : {"name,x\nelm,5\n", "name,%\nelm,5\n", "Trees,\nname,x\nelm,5\n", "name,x\n,mm\nelm,5\n",
                           "Trees, by height\nname,x\nelm,5\n"})
    EXPECT_THAT(Sample("t.csv", text).columns({1}).values(), ElementsAre(5)) << text;
}

TEST(Columns, ACommentThatWouldFitAsARowNeedsTheKey) {
  for (const char* text : {"sign,code\n+,1\n#,2\n%x,3\n# a note\n*,4\n", "sign code\n+ 1\n% 2\n#x 3\n* 4\n# rev 2\n",
                           "sign\tcode\n+\t1\n# made in 2020\n`\t2\n#\t3\n*\t4\n"}) {
    for (const Column& column : {Column(1), Column("code")}) {
      Sample signs("t.txt", text);
      EXPECT_THAT(signs.columns({column}).refusal(), HasSubstr("may be a comment or a row; give comments")) << text;
      EXPECT_THAT(signs.comments(true).values(), ElementsAre(1, 4));
      EXPECT_THAT(signs.comments(false).values(), ElementsAre(1, 2, 3, 4));
    }
  }
  for (const char* text : {"# version 2 of 3\n#,1\n*,2\n", "sign,code\n#,1\n*,2\n", "sign,code\n#1,1\n#2,2\n"}) {
    Sample signs("t.txt", text);
    EXPECT_THAT(signs.columns({1}).refusal(), HasSubstr("comments: false")) << text;
    EXPECT_THAT(signs.comments(false).values(), ElementsAre(1, 2)) << text;
  }
}

TEST(Columns, ATotalIsNotTakenForARow) {
  const std::string trees = "name,x,y\noak,1.5,2\nelm,2.5,7\nash,4.25,1\n";
  for (const char* total : {"Total,8.25,10", "SUM:,8,10", "Grand total,8.25,10", ",8.25,10", "Gesamt,8.25,10"}) {
    Sample sheet("t.csv", trees + total);
    EXPECT_THAT(sheet.columns({"x", "y"}).refusal(), HasSubstr("may be a total of the rows above; give rows: 3"))
        << total;
    EXPECT_THAT(sheet.rows(3).values(), ElementsAre(1.5, 2, 2.5, 7, 4.25, 1));
    EXPECT_EQ(sheet.rows(4).values().back(), 10);
  }
  EXPECT_THAT(Sample("t.csv", trees + "Subtotal,8.25,10\nfir,1,1\n").columns({1}).refusal(), HasSubstr("t.csv:5: "));
  EXPECT_THAT(Sample("t.csv", "1.5 2\n2.5 7\n4.25 1\n8.25 10\n").refusal(), HasSubstr("may be a total"));
  for (const char* text : {"oak,1.5\nelm,2.75\nash,7.5\nAll,11.75\n", "oak,1.33\nelm,2.33\nash,7.33\n,11.00\n"})
    EXPECT_THAT(Sample("t.csv", text).columns({1}).refusal(), HasSubstr("give rows: 3 to leave it out")) << text;
}

TEST(Columns, RowsThatAddUpByDesignAreData) {
  for (const char* text :
       {"a 1\nb 2\nc 3\n", "a 1\nb 1\nc 2\nd 4\ne 8\nf 16\ng 32\n", "a 1\nb 2\nc 1\nd -1\ne -2\nf -1\ng 0\n",
        "a 1\nb 2\nc 4\nd 8\ne 16\nf 32\ng 64\nh 127\n", "a 0.1\nb 0.3\nc 0.6\nd 1\n"})
    EXPECT_EQ(Sample("t.txt", text).columns({1}).array()->size(), std::count(text, text + std::strlen(text), '\n'));
  EXPECT_EQ(Sample("t.txt", "0 0 0\n9 0 0\n0 9 0\n0 0 9\n9 9 9\n").array()->shape(), (Shape{5, 3}));
  EXPECT_EQ(Sample("t.txt", "0 0 0 0\n85 85 85 85\n170 170 170 170\n255 255 255 255\n").array()->shape(),
            (Shape{4, 4}));
}

TEST(Columns, AFirstColumnThatNumbersTheRowsIsNoticed) {
  for (const char* text :
       {"Z,name,mass\n1,H,1.0\n2,He,4.0\n", "Z\tname\tmass\n0\ta\t1\n2\tb\t2\n", ",Z,mass\n0,6,12\n1,8,16\n",
        "# Z name mass\n\n1\tH\t1.0\n2\tHe\t4.0\n", "# elements\n#Z Full name mass\n1 H 1.0\n6 C 12.0\n",
        "Z,name,mass,\n1,H,1.0\n2,He,4.0\n", "Z,name,mass\n1,H,1.0,\n2,He,4.0,\n",
        "Z,name,mass\n,,u\n1,H,1.0\n2,He,4.0\n", "| Z | mass |\n|---|---|\n| 1 | 1.0 |\n| 2 | 4.0 |\n",
        "\"Z\" \"mass\"\n\"1\" 6 12\n\"2\" 8 16\n"}) {
    EXPECT_EQ(Sample("t.txt", text).columns({2}).traits().key_column, "Z") << text;
  }
  for (const char* text : {"Z,x,y\n0,1,2\n1,3,4\n", "Z,x,y\n2,1,2\n1,3,4\n", "t,x,y\n0.5,1,2\n1,3,4\n",
                           "1,1,2\n2,3,4\n", "A table that we made up\n1 1 2\n2 3 4\n"}) {
    EXPECT_EQ(Sample("t.txt", text).columns({2}).traits().key_column, "") << text;
  }
  for (const char* text : {"#,name,mass\n1,H,1.0\n2,He,4.0\n", "#\tname\tmass\n1\tH\t1.0\n2\tHe\t4.0\n"})
    EXPECT_EQ(Sample("t.txt", text).columns({2}).traits().key_column, "#") << text;
  EXPECT_EQ(Sample("t.txt", "Z,x\n1,2\n2,3\n").columns({1}).skip(1).traits().key_column, "");
  EXPECT_EQ(Sample("t.txt", "Z,x\n1,2\n2,3\n").columns({0}).traits().key_column, "");
}

TEST(Columns, ANameMustBeInAHeaderThatFitsTheRows) {
  const TextPairs cases{{"a,b\n1,2\n", "no line has the names that columns gives; the first is \"a,b\""},
                        {"x,x\n1,2\n", "t.txt:1: two columns are named \"x\""},
                        {"Time (s) x\n1 2\n", "give columns by number"}};
  for (const auto& [text, cause] : cases) EXPECT_THAT(Sample("t.txt", text).columns({"x"}).refusal(), HasSubstr(cause));
}

std::vector<double> domains_of(const Sample& curve) {
  std::vector<double> ends;
  for (const Domain& domain : curve.traits().domains) ends.insert(ends.end(), {domain.low, domain.high});
  return ends;
}

TEST(Spi1d, HasItsDomainAndLength) {
  const auto curve = [](const char* length) {
    return "Version 1\nFrom -0.5 2.0\nLength " + std::string(length) + "\nComponents 1\n{\n  0.0\n  0.25\n  1.0\n}\n";
  };
  EXPECT_THAT(Sample("a.spi1d", curve("3")).values(), ElementsAre(0, 0.25, 1));
  EXPECT_THAT(domains_of(Sample("a.spi1d", curve("3"))), ElementsAre(-0.5, 2));
  EXPECT_THAT(Sample("a.spi1d", curve("4")).refusal(), HasSubstr("a.spi1d:3: Length promises 4 rows of 1"));
}

TEST(Cube, OneDimensionalOnesAreTables) {
  const std::string rows = "0.0 0.0 0.0\n0.2 0.3 0.4\n0.5 0.6 0.7\n1.0 1.0 1.0\n\n\n";
  for (const std::string keywords :
       {"LUT_1D_SIZE 4\n",
        "# made up\nTITLE \"a /* {1}\"\n\nLUT_1D_SIZE 4\nDOMAIN_MIN 0 0 0\nDOMAIN_MAX 1.0 1.0 1.0\n"}) {
    const Sample cube("warm.cube", keywords + rows);
    EXPECT_THAT(cube.description(), HasSubstr("warm.cube as .cube, float64 [4, 3], skipped line"));
    EXPECT_EQ(cube.values().at(5), 0.4);
    EXPECT_THAT(domains_of(cube), ElementsAre(0, 1, 0, 1, 0, 1));
  }
  EXPECT_EQ(Sample("a.cube", "LUT_1D_SIZE 4\n" + rows).dtype(DType::float32).values().at(3), 0.2F);
  EXPECT_THAT(Sample("a.cube", "LUT_1D_SIZE 4\n" + rows).columns({1}).values(), ElementsAre(0, 0.3, 0.6, 1));
  EXPECT_THAT(domains_of(Sample("a.cube", "LUT_1D_SIZE 4\nLUT_1D_INPUT_RANGE -0.1 4\n" + rows)),
              ElementsAre(-0.1, 4, -0.1, 4, -0.1, 4));
  EXPECT_THAT(domains_of(Sample("a.cube", "LUT_1D_SIZE 4\nDOMAIN_MAX 1 2 3\n" + rows).columns({2, 1})),
              ElementsAre(0, 3, 0, 2));
  EXPECT_THAT(Sample("a.cube", "LUT_1D_SIZE 4\nDOMAIN_MAX 1 2\n" + rows).refusal(),
              HasSubstr("a.cube:2: DOMAIN_MAX takes 3"));
  EXPECT_THAT(Sample("a.cube", "LUT_1D_SIZE 4\nDOMAIN_MIN 1 1 1\n" + rows).refusal(), HasSubstr("must rise"));
  EXPECT_THAT(Sample("a.cube", "LUT_1D_SIZE 5\n" + rows).refusal(), HasSubstr("a.cube:1: LUT_1D_SIZE promises 5 rows"));
  EXPECT_THAT(Sample("a.cube", "density\n" + rows).refusal(), HasSubstr("has no LUT_1D_SIZE"));
}

TEST(Cube, AThreeDimensionalOneHasBlueFirstAndItsOwnRange) {
  std::string rows;
  for (int node = 0; node < 8; ++node) rows += std::to_string(node) + " 0 0.5\n";
  EXPECT_EQ(Sample("a.cube", "LUT_3D_SIZE 2\n" + rows).array()->shape(), (Shape{2, 2, 2, 3}));
  EXPECT_THAT(domains_of(Sample("a.cube", "LUT_3D_SIZE 2\nLUT_3D_INPUT_RANGE -1 4\n" + rows)),
              ElementsAre(-1, 4, -1, 4, -1, 4));
  EXPECT_THAT(Sample("a.cube", "LUT_3D_SIZE 2\nLUT_IN_VIDEO_RANGE\n" + rows).refusal(),
              HasSubstr("a.cube:2: has LUT_IN_VIDEO_RANGE"));
  EXPECT_THAT(Sample("a.cube", "LUT_3D_SIZE 3\n" + rows).refusal(), HasSubstr("LUT_3D_SIZE promises 27 rows"));
  EXPECT_THAT(Sample("a.cube", "LUT_1D_SIZE 1\nLUT_3D_SIZE 2\n0 0 0\n" + rows).refusal(), HasSubstr("has both"));
}

}  // namespace
}  // namespace perch::app
