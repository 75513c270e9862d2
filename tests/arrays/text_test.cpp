#include "arrays/text.hpp"

#include <complex>

#include "arrays/values.hpp"

namespace perch::app {
namespace {

ArrayPtr parse_text(const std::string& text, std::optional<DType> dtype = {}, std::optional<Shape> shape = {}) {
  return array_from_text(text, {"t.csv", dtype, std::move(shape)});
}

std::string as_utf16(const std::string& text, bool big_endian) {
  std::string bytes;
  for (const char c : text) bytes += big_endian ? std::string{0, c} : std::string{c, 0};
  return bytes;
}

TEST(Text, ReadsATableAsPeopleSaveIt) {
  const std::string plain = "1.5,-2,3\n4,5,6000.25\n";
  for (const std::string& text : std::vector<std::string>{
           plain,
           "1.5, -2, 3,\n4, 5, 6000.25,",
           "1.5;-2;3\r\n4;5;6000.25\r\n",
           "1,5;-2;3\r4;5;6000,25\r",
           "1,5\t-2\t3\n4\t5\t6.000,25\n",
           "  1.5  -2   3\n  4     5   6000.25\n",
           "1,5 -2 3\n4 5 6000,25\n",
           "\"1.5\",\"-2\",\"3\"\n\"4\",\"5\",\"6,000.25\"\n",
           "\"1,5\",-2,3\n4,5,\"6000,25\"\n",
           "sep=;\nGamma 2.2;;\n8-bit curves, second try\n;;\nred;green;blue\n1.5;-2;3\n\n4;5;6000.25\n;;\n",
           "# a note\n% another\n1.5,-2,3 # here too\n// and\n4,/* 7, */5,6000.25",
           ",,,,\n,a,b,c,\n,1.5,-2,3,\n,4,5,6000.25,\n",
           ",a,b,c\n0,1.5,-2,3\n1,4,5,6000.25\n",
           ",a,b,c\n0,1.5,-2,3\n7,4,5,6000.25\n",
           ",0,1,2\n0,1.5,-2,3\n1,4,5,6000.25\n",
           "\"a\" \"b\" \"c\"\n\"1\" 1.5 -2 3\n\"2\" 4 5 6000.25\n",
           "1,5;-2;3\n4;5;6\u00a0000,25\n",
           "1.5\u00a0-2\u00a03\n4\u00a05\u00a06000.25\n",
           "15e-1|\xe2\x88\x92"
           "2|+3\n0x4|0b101|6.00025D+03",
           "[[1.5, -2, 3],\n [4, 5, 6_000.25]]",
           "#include <x.h>\nnamespace n {\nconst double t[2][3] = {\n{0x1.8p0, -2, 3u},\n{04, 5., 6'000.25},\n};\n}",
           "double t[2][3] = {1.5, -2, 3, 4, 5, 6000.25};",
           "\xef\xbb\xbf" + plain,
           "\xff\xfe" + as_utf16(plain, false),
           "\xfe\xff" + as_utf16(plain, true),
           as_utf16(plain, false)}) {
    SCOPED_TRACE(text);
    const ArrayPtr array = parse_text(text);
    EXPECT_EQ(array->shape(), (Shape{2, 3}));
    EXPECT_THAT(doubles_of(array), ElementsAre(1.5, -2, 3, 4, 5, 6000.25));
  }
}

TEST(Text, ARowOrAColumnHasRankOne) {
  for (const char* text : {"1,2,3", "value\n1\n2\n3\n", "{1, 2, 3}", "```\n1 2 3\n```", "\xef\xbc\x91\n2\n3"}) {
    EXPECT_EQ(parse_text(text)->shape(), Shape{3}) << text;
  }
  EXPECT_THAT(doubles_of(array_from_text("0x1, 0x2,\n0x3,\n", {"t.inc", {}, {}, true})), ElementsAre(1, 2, 3));
}

TEST(Text, InfersTheType) {
  EXPECT_EQ(parse_text("1 -2")->dtype(), DType::int64);
  EXPECT_EQ(parse_text("1 2.0")->dtype(), DType::float64);
  EXPECT_EQ(parse_text("{1.5f, 2.f}")->dtype(), DType::float32);
  EXPECT_EQ(parse_text("{0x77073096u, 1.5f}")->dtype(), DType::float64);
  EXPECT_EQ(parse_text("{1u, 0x100000000ULL}")->dtype(), DType::int64);
  EXPECT_THAT(read_all<std::uint32_t>(*parse_text("{0xEE0E612Cu, 0x1fU}")), ElementsAre(0xEE0E612C, 31));
  EXPECT_THAT(read_all<std::uint64_t>(*parse_text("1 18446744073709551615")), ElementsAre(1, UINT64_MAX));
  EXPECT_THAT(read_all<std::int64_t>(*parse_text("-9223372036854775808 9007199254740993")),
              ElementsAre(INT64_MIN, 9007199254740993));
  using Complex = std::complex<double>;
  EXPECT_THAT(read_all<Complex>(*parse_text("(1e+0-2e-1j) 3 4j")), ElementsAre(Complex(1, -0.2), 3.0, Complex(0, 4)));
}

TEST(Text, ALeadingZeroIsOctalOnlyInC) {
  EXPECT_THAT(doubles_of(parse_text("{010, 1}")), ElementsAre(8, 1));
  EXPECT_THAT(doubles_of(parse_text("010 1")), ElementsAre(10, 1));
}

TEST(Text, DecidesOnACommaOnlyWithEvidence) {
  EXPECT_THAT(refusal_of([] { parse_text("1,5\n2,5\n"); }), HasSubstr("t.csv:1: \"1,5\" may be one number"));
  EXPECT_THAT(doubles_of(parse_text("1,5\n2,5\n", {}, Shape{2})), ElementsAre(1.5, 2.5));
  EXPECT_THAT(doubles_of(parse_text("0\n0,5\n1\n")), ElementsAre(0, 0.5, 1));
  EXPECT_THAT(doubles_of(parse_text("0,05\n0,5\n")), ElementsAre(0.05, 0.5));
  for (const ArrayPtr& array : {parse_text("1,5\n2,5\n", {}, Shape{2, 2}), parse_text("1,5\n2,5\n", DType::int8),
                                parse_text("a,b\n1,5\n2,5\n"), parse_text("1, 5\n2, 5\n")}) {
    EXPECT_THAT(doubles_of(array), ElementsAre(1, 5, 2, 5));
  }
}

TEST(Text, RefusesWithTheLineAndTheCause) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "t.csv: holds no row of numbers"},
      {"1 2\n3 x\n", "t.csv:2: \"x\" is not a number"},
      {"x,2,3\n4,5,6\n", "t.csv:1: \"x\" is not a number"},
      {"1.2.3\n4\n", "t.csv:1: \"1.2.3\" is not a number"},
      {"NA\n4\n", "t.csv:1: \"NA\" is not a number"},
      {"1\n#DIV/0!\n3\n", "t.csv:2: \"#DIV/0!\" is not a number"},
      {"1\n#NV\n3\n", "t.csv:2: \"#NV\" is not a number"},
      {"1\n2\u00a0345\n", "t.csv:2: a no-break space may mark thousands"},
      {"1 234,5\n2 345,5\n", "t.csv:1: the space in \"1 234,5\" may mark thousands"},
      {"ff\nfe\n80\n40\n", "t.csv:2: \"fe\" may be a title or hexadecimal"},
      {"1\n(5)\n", "t.csv:2: \"(5)\" is not a number"},
      {"1,2,3\n4,,6\n", "t.csv:2: \"4,,6\" has no value in column 2"},
      {"1,2,3\n\n4,5\n", "t.csv:3: \"4,5\" has no value in column 3"},
      {"1,234;5\n", "t.csv:1: the comma in \"1,234\" may mark decimals or thousands"},
      {"1,5;2\n3.5;4\n", "t.csv:2: \"3.5\" is not a number if \",\" marks decimals"},
      {"-1 18446744073709551615", "uint64 cannot hold \"-1\""},
      {"1 18446744073709551616", "int64 cannot hold"},
      {"1;6.000\n", "t.csv:1: the point in \"6.000\" may mark decimals or thousands"},
      {"x\nabout 0.5\n1.5\n", "t.csv:2: \"about 0.5\" may be a title or a value"},
      {"1,2,3\n4,about 5,6\n", "t.csv:2: \"about 5\" is not a number"},
      {"x\n\"\"\n1\n", "has no value in column 1"},
      {"a,b,c\n1,2,\n", "has no value in column 3"},
      {"1e999", "is not a number"},
      {"{1, 2,\n ...}", "t.csv:2: \"...\" is not a number"},
      {"{1 -2}", "expected a comma"},
      {"{{1, 2},\n{3}}", "t.csv:2: this row has 1 values"},
      {"{1, {2}}", "a list stands"},
      {"{{1}, 2}", "a number stands"},
      {"{1, 2", "never closed"},
      {"int t[4] = {1, 2};", "declared as [4]"},
      {"int a[] = {1};\nint b[] = {2};", "t.csv:2: more follows"},
      {"{1,\n#if A\n2,\n#else\n3,\n#endif\n}", "t.csv:2: a preprocessor line"},
      {"1\n/* 2\n", "t.csv:2: /* is never closed"},
      {std::string(100, '{') + "1", "nested more than 64"},
      {std::string("abc\0\0\1", 6), "is not text"}};
  for (const auto& entry : cases) EXPECT_THAT(refusal_of([&] { parse_text(entry.first); }), HasSubstr(entry.second));
}

TEST(Text, AGivenTypeMustHoldEveryValue) {
  EXPECT_THAT(read_all<std::uint8_t>(*parse_text("1e2 255.0", DType::uint8)), ElementsAre(100, 255));
  EXPECT_EQ(refusal_of([] { parse_text("1\n256\n", DType::uint8); }), "t.csv:2: uint8 cannot hold \"256\"");
  EXPECT_EQ(refusal_of([] { parse_text("1.5", DType::int32); }), "t.csv:1: int32 cannot hold \"1.5\"");
}

TEST(Text, ReadsTheTokensOfAnInlineList) {
  const ArrayPtr array = array_from_tokens({"1_000", "-.inf", "0x10", "true"}, {2, 2}, {}, "the inline list");
  EXPECT_THAT(doubles_of(array), ElementsAre(1000, -HUGE_VAL, 16, 1));
  EXPECT_EQ(refusal_of([] { array_from_tokens({"one"}, {1}, {}, "the list"); }), "the list: \"one\" is not a number");
}

}  // namespace
}  // namespace perch::app
