#include <complex>

#include "arrays/values.hpp"

namespace perch::app {
namespace {

ArrayPtr parse_text(const std::string& text, std::optional<DType> dtype = {}, const std::optional<Shape>& shape = {}) {
  return Sample("t.csv", text).dtype(dtype).shape(shape).array();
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
           "[1.5 -2 3; 4 5 6000.25]",
           "A = [\n1.5, -2, 3;\n4, 5, 6000.25;\n];",
           "1.5 -2 3;\n4 5 6000.25;\n",
           "1.5,-2,3;\n4,5,6000.25\n",
           "t = np.array([[1.5, -2, 3],  # first\n [4, 5, 6000.25]], dtype=float)",
           "Version 1\nFrom 0.0 1.0\nLength 2\nComponents 3\n{\n 1.5 -2 3\n 4 5 6000.25\n}\n",
           "The curve {1}\nits gain = [2]\na,b,c\n" + plain,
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
  for (const char* text : {"1,2,3", "value\n1\n2\n3\n", "A title\n\"\"\nvalue\n1\n2\n3\n", "{1, 2, 3}",
                           "```\n1 2 3\n```", "\xef\xbc\x91\n2\n3"}) {
    EXPECT_EQ(parse_text(text)->shape(), Shape{3}) << text;
  }
  EXPECT_THAT(Sample("t.inc", "0x1, 0x2,\n0x3,\n").values(), ElementsAre(1, 2, 3));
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
      {"(1.0,2.0)  (3.0,-4.0)", "t.csv:1: \"(1.0,2.0)\" may be one complex number or two numbers; give dtype"},
      {"1 2 3; 4 5 6", "if semicolons end the rows"},
      {"[1 2 3; 4 5]", "this row has 2 values"},
      {"[1 - 2]", "\"-\" is not a number"},
      {"[1, 2]\n[3, 4]\n", "t.csv:2: more follows"},
      {"# a well\n\nsoft\nN 3 FP 8 8 EQ 2.0\n\n1 1.0 4.0 8.0\n", "t.csv:4: \"N\" is not a number"},
      {std::string("\xff\xfe"
                   "1\0\0\xd8\n\0",
                   8),
       "is not text"},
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

TEST(Text, ReadsTheNumbersOfFortranAndMatlab) {
  using Complex = std::complex<double>;
  EXPECT_THAT(Sample("t.txt", "  0.100000-119\n  0.200000E+01\n -3.0000+100\n").values(),
              ElementsAre(1e-120, 2, -3e100));
  EXPECT_THAT(Sample("t.txt", "1\n1.5-200\n").refusal(), HasSubstr("is not a number"));
  EXPECT_THAT(Sample("t.h", "{1.000-100}").refusal(), HasSubstr("is not a number"));
  for (const char* text : {"1+2i,3-4i\n", "   (1.00,2.00)   (3.00,-4.00)\n", "( 1., 2.)( 3.,-4.)", "(1,2),(3,-4)"}) {
    EXPECT_THAT(read_all<Complex>(*parse_text(text, DType::complex128)), ElementsAre(Complex(1, 2), Complex(3, -4)))
        << text;
  }
}

TEST(Text, ReadsAcrossTheBlocksOfAFile) {
  // As the title grows, a block ends within each character, line end and number.
  for (int padding = 32750; padding < 32770; ++padding) {
    const std::string title =
        "\xff\xfe" + as_utf16("#" + std::string(padding, 'x'), false) + std::string("\x3d\xd8\x00\xde", 4);
    const Sample wide("t.csv", title + as_utf16("\r\n125\r\n250\r\n", false));
    EXPECT_THAT(wide.values(), ElementsAre(125, 250));
    EXPECT_EQ(Sample("t.csv", "#" + std::string(padding + 32768, 'x') + "\r\n125\r\n250\r\n").description(),
              "t.csv as text, int64 [2], skipped line 1");
  }
}

TEST(Text, StopsAtALineThatMayBeARow) {
  const TextPairs cases{{"*****\n 2.00\n 3.00\n",
                         "t.csv:1: \"*****\" may be a title or a value; mend it if it is a row, or give skip: 1"},
                        {"O.25\n1.5\n2.5\n", "t.csv:1: \"O.25\""},
                        {"l0\n20\n", "t.csv:1: "},
                        {"<0.01\n1.5\n", "t.csv:1: "},
                        {"missing\n1.5\n", "t.csv:1: "},
                        {"level\nbroken\n1.5\n", "t.csv:2: "},
                        {"level\nrotten\n1.5\n", "t.csv:2: "},
                        {"Level\npending\n1.5\n", "t.csv:2: "},
                        {"Missing 1\n2 3\n", "t.csv:1: "},
                        {"a b\n***** 1.5\n2.0 3.0\n", "t.csv:2: "},
                        {"broken 1.5\n2.0 3.0\n", "t.csv:1: "},
                        {"\"\"\n1.0\n2.0\n", "may be a gap, or a row of missing values"},
                        {"a,b\n,\n1.5,2\n", "t.csv:2: \",\" may be a gap"},
                        {"1.5,2\n,\n3,4\n", "t.csv:2: this row is empty"},
                        {"1\n2\n\n4\n", "t.csv:3: this row is empty"},
                        {"gain\n1\n\n4\n", "t.csv:3: this row is empty"},
                        {"1\n\n2\n\n\n\n4\n", "t.csv:2: this row is empty"},
                        {"1.5\r\n########\r\n2.5\r\n", "t.csv:2: what follows #"},
                        {"########\n2.5\n", "comments: true"},
                        {"1.5\n########", "t.csv:2: what follows #"},
                        {"1.5,2\n#####,3\n4,5\n", "t.csv:2: what follows #"},
                        {"1.5,#####\n2.5,#####\n", "t.csv:1: what follows #"},
                        {"1\n#\u00a1VALOR!\n3\n", "t.csv:2: what follows #"},
                        {"3 values\n{1, 2, 3}", "t.csv:1: this line starts with a number"}};
  for (const auto& [text, cause] : cases) EXPECT_THAT(Sample("t.csv", text).refusal(), HasSubstr(cause)) << text;
  EXPECT_THAT(Sample("t.csv", "a,b\n,\n1.5,2\n").skip(1).refusal(), HasSubstr("give skip: 2"));
}

TEST(Text, TheKeyInAMessageGetsPastIt) {
  EXPECT_THAT(Sample("t.csv", "*****\n2\n3\n").skip(1).values(), ElementsAre(2, 3));
  EXPECT_THAT(Sample("t.csv", "a,b\n,\n1.5,2\n").skip(2).values(), ElementsAre(1.5, 2));
  EXPECT_THAT(Sample("t.csv", "1\n2\n\n4\n").shape(Shape{3}).values(), ElementsAre(1, 2, 4));
  EXPECT_THAT(Sample("t.csv", "1\n2\n\n4\n").shape(Shape{4}).refusal(), HasSubstr("has 3 elements"));
  EXPECT_THAT(Sample("t.csv", "1\n########\n2\n").comments(true).values(), ElementsAre(1, 2));
  EXPECT_THAT(Sample("t.csv", "3 values\n{1, 2, 3}").skip(1).values(), ElementsAre(1, 2, 3));
}

TEST(Text, PlainTitlesAndCommentsNeedNoKey) {
  for (const char* text : {"level\n1\n2\n3\n4",
                           "x1,x2\n1,2\n3,4",
                           "Gamma 2.2\n-----\n1\n2\n3\n4",
                           "Gamma 2.2 curve\nout (V)\n1\n2\n3\n4",
                           "a b\n--- ---\n1 2\n3 4",
                           "########\n# title\n########\n1\n2\n3\n4",
                           "1\n\n2\n\n3\n\n4",
                           "1 2\n\n3 4\n",
                           "1\n# 9\n2\n3\n4\n",
                           ",0,1\n0,1,2\n1,3,4\n",
                           "\u503c\n1\n2\n3\n4",
                           "\nlevel\n\n1\n2\n3\n4\n\n",
                           "Table 1\n1, 2\n3, 4",
                           "Table 1\n1 2\n3 4",
                           "Gamma 2.2\n\n1 2\n3 4",
                           "Results\nlevel\n1\n2\n3\n4",
                           "time,volts\ns,V\n1,2\n3,4",
                           "level\n(V)\n1\n2\n3\n4",
                           "Our run,\nx,y\n1,2\n3,4",
                           "Our run,\n,\n1,2\n3,4",
                           "value,error\n1,2\n3,4",
                           "x,y\n1,2\n######\n3,4",
                           "8-bit curve\n[1, 2, 3, 4]",
                           "*****\nOurs\n*****\n1, 2\n3, 4",
                           "sep=;\nlevel\n1\n2\n3\n4",
                           ",error\n0,1\n1,2\n2,3\n3,4"}) {
    EXPECT_THAT(Sample("t.csv", text).values(), ElementsAre(1, 2, 3, 4)) << text;
  }
}

TEST(Text, ColumnNumbersAboveDecimalsNeedSkip) {
  for (const char* text : {"0,1,2\n0.5,1.5,2.5\n", "0\t1\t2\n0.5\t1.5\t2.5\n", "0;1;2\n0,5;1,5;2,5\n"}) {
    Sample frame("t.csv", text);
    EXPECT_THAT(frame.refusal(), HasSubstr("give skip: 1 if it is a header, or skip: 0 if it is a row")) << text;
    EXPECT_THAT(frame.skip(1).values(), ElementsAre(0.5, 1.5, 2.5));
    EXPECT_THAT(frame.skip(0).values(), ElementsAre(0, 1, 2, 0.5, 1.5, 2.5));
  }
  EXPECT_THAT(Sample("t.csv", "0,1,2\nFe,1.5,2\n").columns({1}).refusal(), HasSubstr("skip: 1"));
  EXPECT_THAT(Sample("t.csv", "0,1,2\n1e-05,2e-05,3e-05\n").refusal(), HasSubstr("skip: 1"));
  EXPECT_THAT(Sample("t.csv", "0\n0.5\n").values(), ElementsAre(0, 0.5));
  EXPECT_THAT(Sample("t.csv", "0,1,2\n3,4,5\n").values(), ElementsAre(0, 1, 2, 3, 4, 5));
  EXPECT_THAT(Sample("t.csv", "x,y\n0,1\n0.5,2\n").values(), ElementsAre(0, 1, 0.5, 2));
}

TEST(Text, WithAShapeThatFitsTheValuesAreOneRun) {
  for (const char* text : {"1 2 3 4\n5 6\n", "1 2\n3\n4 5\n6\n", "grid\n1, 2, 3, 4,\n5, 6\n", "1\n2 3 4 5 6"}) {
    Sample grid("t.txt", text);
    EXPECT_THAT(grid.refusal(), HasSubstr("unless the values are one run and shape gives their number")) << text;
    EXPECT_THAT(grid.shape(Shape{8}).refusal(), HasSubstr("shape does not fit its 6 values"));
    EXPECT_THAT(grid.shape(Shape{3, 2}).values(), ElementsAre(1, 2, 3, 4, 5, 6));
  }
  EXPECT_THAT(Sample("t.csv", "1,2,3\n4,,6\n").shape(Shape{5}).refusal(), HasSubstr("t.csv:2: \"4,,6\" has no value"));
}

TEST(Text, ASignAfterAWholeExponentStartsTheNextNumber) {
  EXPECT_THAT(Sample("t.txt", "-0.25E+01-0.50D-01 0.75E+00\n 0.100-119-.125e+01+0.20E+01\n").values(),
              ElementsAre(-2.5, -0.05, 0.75, 1e-120, -1.25, 2));
  EXPECT_THAT(Sample("t.txt", "n 0.25E+01-0.50E+01\n").columns({2}).values(), ElementsAre(-5));
  EXPECT_THAT(read_all<std::complex<double>>(*parse_text("0.25e+01-0.50e+01j")), ElementsAre(std::complex(2.5, -5.0)));
  EXPECT_THAT(Sample("t.txt", "0.0-0.5 7\n0.5-1.0 9\n").columns({1}).values(), ElementsAre(7, 9));
  EXPECT_THAT(Sample("t.txt", "1.250-103.750 2\n").refusal(),
              AllOf(HasSubstr("is not a number"), Not(HasSubstr("skip"))));
}

TEST(Text, RowsIgnoresWhatFollows) {
  Sample sections("t.txt", "first\n1 2\n\n3 4\nsecond; of [two]\n5,5 6\n/* open");
  EXPECT_THAT(sections.rows(2).values(), ElementsAre(1, 2, 3, 4));
  EXPECT_THAT(sections.skip(5).rows(1).values(), ElementsAre(5.5, 6));
  EXPECT_THAT(Sample("t.txt", "1\n2\n").rows(3).refusal(), HasSubstr("rows asks for 3, but the table has 2"));
}

TEST(Text, WithSkipNothingIsGuessed) {
  EXPECT_THAT(Sample("t.csv", "0\n0.5\n1.5\n2.5\n3.5\n").skip(1).values(), ElementsAre(0.5, 1.5, 2.5, 3.5));
  EXPECT_THAT(Sample("t.csv", "/* {1}\n5\n# a note\n6\n").skip(1).values(), ElementsAre(5, 6));
  EXPECT_THAT(Sample("t.csv", ",a\n0,7\n1,8\n").skip(1).values(), ElementsAre(0, 7, 1, 8));
  EXPECT_THAT(Sample("t.csv", "level\n1\n").skip(0).refusal(), HasSubstr("t.csv:1: \"level\" is not a number"));
  EXPECT_THAT(Sample("t.csv", "\"\"\n1\n").skip(0).refusal(), HasSubstr("t.csv:1: "));
  EXPECT_THAT(Sample("t.csv", "1\n2\n").skip(2).refusal(), HasSubstr("has no row below the 2 lines"));
}

TEST(Text, TellsWhatItLeftOut) {
  EXPECT_EQ(Sample("t.csv", "A title\n,a,b\n0,1.5,2\n# note\n1,3,4\n").description(),
            "t.csv as text, float64 [2, 2], skipped lines 1 to 2, and 1 blank or comment line among the rows, and the "
            "column that numbers the rows");
}

TEST(Text, AFirstRowOfWordsIsAHeaderAndIsReported) {
  Sample table("t.csv", "oak,rotten\nash,2\nelm,3\n");
  EXPECT_EQ(table.columns({1}).description(), "t.csv as text, int64 [2], skipped line 1");
  EXPECT_THAT(table.skip(0).refusal(), HasSubstr("t.csv:1: \"rotten\" is not a number"));
}

std::int64_t peak_resident_bytes() {
  const std::string status = test::read_file("/proc/self/status");
  const std::size_t at = status.find("VmHWM:");
  return at == std::string::npos ? 0 : 1024 * std::stoll(status.substr(at + 6));
}

TEST(Text, TakesLittleMoreMemoryThanItsValues) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "AddressSanitizer keeps freed memory";
#endif
  std::string text;
  for (int row = 0; row < 1 << 19; ++row) text += row % 2 == 0 ? "1\n" : "1.000000000000000000e+00\n";
  const Sample column("t.txt", text);
  std::ofstream("/proc/self/clear_refs") << "5";  // Resets the peak.
  const std::int64_t before = peak_resident_bytes();
  if (before == 0) GTEST_SKIP() << "this system does not tell a process's peak memory";
  const ArrayPtr array = column.array();
  EXPECT_EQ(array->bytes(), 4 << 20);
  EXPECT_LT(peak_resident_bytes() - before, 2 * array->bytes());
}

TEST(Text, AGivenTypeMustHoldEveryValue) {
  EXPECT_THAT(read_all<std::uint8_t>(*parse_text("1e2 255.0", DType::uint8)), ElementsAre(100, 255));
  EXPECT_EQ(Sample("t.csv", "1\n256\n").dtype(DType::uint8).refusal(), "t.csv:2: uint8 cannot hold \"256\"");
  EXPECT_EQ(Sample("t.csv", "1.5").dtype(DType::int32).refusal(), "t.csv:1: int32 cannot hold \"1.5\"");
}

TEST(Text, ReadsTheTokensOfAnInlineList) {
  const ArrayPtr array = array_from_tokens({"1_000", "-.inf", "0x10", "true"}, {2, 2}, {}, "the inline list");
  EXPECT_THAT(doubles_of(array), ElementsAre(1000, -HUGE_VAL, 16, 1));
  EXPECT_EQ(refusal_of([] { array_from_tokens({"one"}, {1}, {}, "the list"); }), "the list: \"one\" is not a number");
}

}  // namespace
}  // namespace perch::app
