#include "arrays/values.hpp"

namespace perch::app {
namespace {

TEST(Code, ReadsConstantMacros) {
  const Sample masks("masks.h",
                     "const uint64_t masks[3] = {\n  UINT64_C(0x10), UINT64_C(0x200), UINT64_C(0x3000)\n};\n");
  EXPECT_THAT(masks.values(), ElementsAre(16, 512, 12288));
  EXPECT_EQ(masks.description(), "masks.h as C, uint64 [3], the array masks from line 1");
  EXPECT_THAT(Sample("t.h", "int t[] = {-INT32_C(1), INT8_C( -2 ), Q_UINT64_C(3), UINTMAX_C (4), (5), - 6};").values(),
              ElementsAre(-1, -2, 3, 4, 5, -6));
  EXPECT_THAT(Sample("t.h", "#define U64(x) x##ULL\n#define W(v) UINT64_C(v)\nu64 t[] = {U64(1), W(2)};").values(),
              ElementsAre(1, 2));
}

TEST(Code, FindsAnArrayByName) {
  for (const char* array :
       {"static const unsigned char t[4] = {2, 0, 3, 1};", "const int Codec::t[] PROGMEM =\n{2, 0,\n#pragma x\n3, 1,};",
        "int a[] = {9}, t[] = {2, 0, 3, 1};", "[[maybe_unused]] alignas(16) constexpr int t[]{2, 0, 3, 1};",
        "DECLARE_ALIGNED(16, const uint8_t, t)[4] = {2, 0, 3, 1};", "std::array<int, 4> t = {{2, 0, 3, 1}};",
        "__attribute__((aligned(8))) int t[2 * 2] __attribute__((used)) = {2, 0, 3, 1};",
        "void f() { static const int t[] = {2, 0, 3, 1}; }", "#define t { 2, 0, \\\n 3, 1 }",
        "static final int[] t = new int[] {2, 0, 3, 1};", "x = 5\nt = [2, 0, 3, 1]\n", "var t = [4]byte{2, 0, 3, 1}"}) {
    const std::string code = std::string(R"(#ifndef H
extern const int t[4];
const char* url = "http://a/*{1}"; const char open = '{', quote = '"';
// int t[] = {7};
int tt[2] = {8, 8};
int f(int i) { if (i) { ++i; } return t[0] % 2; }
)") + array + "\nenum E { A = 1 };\nint last[] = {A, 6};\n#endif\n";
    EXPECT_THAT(Sample("t.c", code).name("t").values(), ElementsAre(2, 0, 3, 1)) << array;
  }
}

TEST(Code, ReadsRowsOfStructsAndOfFragments) {
  for (const char* code : {"struct rgb t[2] = {{1, 2, 3}, {4, 5, 6}};", "#ifndef T\n{1, 2, 3},\n{4, 5, 6},\n#endif"}) {
    EXPECT_EQ(Sample("t.inc", code).array()->shape(), (Shape{2, 3})) << code;
  }
}

TEST(Code, ListsTheNamesToChooseFrom) {
  Sample boxes("boxes.h", "const char forward[4] = {2, 0, 3, 1};\nconst char backward[4] = {1, 3, 0, 2};\n");
  EXPECT_THAT(boxes.refusal(), AllOf(HasSubstr("choose one with name"), HasSubstr("forward, backward")));
  EXPECT_THAT(boxes.name("sideways").refusal(), HasSubstr("its arrays of numbers are forward, backward"));
  EXPECT_THAT(boxes.name("backward").values(), ElementsAre(1, 3, 0, 2));
  EXPECT_THAT(Sample("t.h", "#if A\nint t[] = {1};\n#else\nint t[] = {2};\n#endif").name("t").refusal(),
              HasSubstr("t.h:4: t is defined here and on line 2"));
}

TEST(Code, RefusesWhatOnlyACompilerCouldRead) {
  const TextPairs cases{{"#define S(x) (x << 1)\nint t[] = {S(1), 2};", "t.h:2: \"S\" is a macro or a function"},
                        {"int t[] = {1, N};", "\"N\" is not a number"},
                        {"int t[2][2] = {{A, 1}, {2, 3}};", "\"A\" is not a number"},
                        {"int t[] = {1, (char)200};", "\"char\" is not a number"},
                        {"int t[] = {1, (2 + 3)};", "expected )"},
                        {"int t[] = {1, 'a'};", "expected a number"},
                        {"int t[] = {[2] = 1};", "expected a number"},
                        {"int t[][3] = {{1, 2}, {3, 4}};", "declared as [.., 3]"},
                        {"1, 2,\n#ifdef A\n3,\n#endif\n", "t.h:2: a preprocessor line"},
                        {"#define T 1, 2, \\\n 3, 4\n", "holds no initialiser"},
                        {"int f();", "holds no initialiser"}};
  for (const auto& [code, cause] : cases) EXPECT_THAT(Sample("t.h", code).refusal(), HasSubstr(cause)) << code;
}

/// The expected values are those that the compiler gives the same declaration.
#define EXPECT_AS_COMPILED(type, ...) \
  EXPECT_EQ(Sample("t.h", "static const " #type " t[] = {" #__VA_ARGS__ "};").values(), initialised<type>(__VA_ARGS__))

template <class T, class... Values>
std::vector<double> initialised(Values... values) {
  return {static_cast<double>(static_cast<T>(values))...};
}

TEST(Code, AStandardTypeGivesTheValuesThatCDoes) {
  EXPECT_AS_COMPILED(signed char, 0x70, 0x80, 0xfe, -3);
  EXPECT_AS_COMPILED(unsigned char, -1, 0x1ff, 7);
  EXPECT_AS_COMPILED(std::int16_t, 0x8001, 0xffffu, 1);
  EXPECT_AS_COMPILED(short unsigned int, -2, 65536);
  EXPECT_AS_COMPILED(int, 0xfffffff0, 2.75, -2.75);
  EXPECT_AS_COMPILED(unsigned, -1, -1u);
  EXPECT_AS_COMPILED(long long, 0xffffffffffffffff, 0xffffffff);
  EXPECT_AS_COMPILED(uint64_t, -1, 1);
  EXPECT_AS_COMPILED(bool, 0, 2);
  EXPECT_AS_COMPILED(float, 0.1, 16777217, 0);
  EXPECT_AS_COMPILED(double, 0.1, 0.1f);
  for (const char* code :
       {"std::array<int8_t, 2> t = {{1, 0xff}};",
        "typedef signed char s8;\ntypedef s8 tiny;\nconst tiny t[] = {1, 0xff};", "int8_t s[] = {9}, t[] = {1, 0xff};",
        "using namespace std;\nusing s8 = std::int8_t;\nconstexpr std::array<s8, 2> t{1, 0xff};",
        "uint8_t n = 2;\nconst std::vector<signed char> t = {1, 0xff};"}) {
    EXPECT_THAT(Sample("t.h", code).name("t").values(), ElementsAre(1, -1)) << code;
  }
  for (const char* code : {"byte_t t[] = {1, 0xff};", "Fixed<int8_t> t[] = {1, 0xff};",
                           "#if A\ntypedef int8_t w;\n#else\ntypedef int w;\n#endif\nw t[] = {1, 0xff};"})
    EXPECT_THAT(Sample("t.h", code).values(), ElementsAre(1, 255)) << code;
}

TEST(Code, StopsWhereACompilerCouldSeeOtherValues) {
  const TextPairs cases{{"#define N 4\nint t[N] = {1, 2};", "t.h:2: the array is declared as [4]"},
                        {"uint8 t[] = {1,\n-1};", "t.h:2: \"-1\" would wrap"},
                        {"char t[] = {0xf0};", "depends on whether char is signed"},
                        {"int s[] = {S(1)};\nint t[] = {1};", "choose one with name. They are t, and s"},
                        {"int t[] = {1};\nint s[] = {\n#include \"s.inc\"\n};", "They are t, and s"},
                        {"int t[] = {1};\nstd::vector<int> s = {A};", "They are t, and s"}};
  for (const auto& [code, cause] : cases) EXPECT_THAT(Sample("t.h", code).refusal(), HasSubstr(cause)) << code;
  EXPECT_THAT(Sample("t.h", "char t[] = {0xf0, 1};").dtype(DType::int8).values(), ElementsAre(-16, 1));
  EXPECT_THAT(Sample("t.h", "char t[] = {0xf0, 1};").dtype(DType::uint8).values(), ElementsAre(240, 1));
  EXPECT_THAT(Sample("t.h", "#define N 2\nconst char* s[] = {\"a\"};\nint t[N] = {1, -2};").values(),
              ElementsAre(1, -2));
}

}  // namespace
}  // namespace perch::app
