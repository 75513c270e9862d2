#include "inspect/sass.hpp"

#include <gmock/gmock.h>

#include "inspect/listing.hpp"
#include "support.hpp"

namespace perch::engine {
namespace {

TEST(Sass, ClassifiesEachFormOfAccess) {
  const std::vector<std::pair<std::string, AccessCount>> forms{
      {"LDG.E R7, desc[UR8][R28.64+0x1c]", {Access::global_load, 32}},
      {"@!P0 LDG.E.U8 R17, desc[UR8][R18.64]", {Access::global_load, 8}},
      {"LDG.E.LTC128B.S16 R17, desc[UR8][R18.64]", {Access::global_load, 16}},
      {"LDG.E.128.CONSTANT R4, desc[UR8][R2.64]", {Access::read_only_load, 128}},
      {"STG.E.64 desc[UR4][R2.64], R4", {Access::global_store, 64}},
      {"ULDC.64 UR4, c[0x0][0x208]", {Access::argument_load, 64}},
      {"LDC R1, c[0x0][RZ]", {Access::argument_load, 32}},
      {"LDC.U8 R1, c[0x0][R2+0x210]", {Access::argument_load, 8, true}},
      {"LDC R16, c[0x3][R16]", {Access::constant_load, 32, true}},
      {"ULDC UR4, c[0x3][UR4]", {Access::constant_load, 32, true}},
      {"DFMA R2, R4, c[0x3][0x10], R2", {Access::constant_load, 64}},
      {"LDS.64 R11, [R10]", {Access::scratch_load, 64}},
      {"STS [R10], R4", {Access::scratch_store, 32}},
      {"LDL R6, [R6]", {Access::local_load, 32}},
      {"STL.128 [R1], R4", {Access::local_store, 128}},
      {"LD.E R31, desc[UR8][R30.64]", {Access::generic_load, 32}},
      {"ST.E.U16 desc[UR8][R30.64], R2", {Access::generic_store, 16}},
      {"TLD.LZ RZ, R22, R4, UR4, 0x0, 1D, 0x3", {Access::texture, 64}},
      {"TLD.LZ R20, R2, R5, UR4, 0x0, 1D", {Access::texture, 128}},
      {"SHFL.IDX PT, R5, R4, R5, 0x1f", {Access::shuffle, 32}},
      {"@P0 REDG.E.ADD.64.STRONG.GPU desc[UR8][R28.64], R6", {Access::atomic, 64}}};
  for (const auto& [instruction, expected] : forms) {
    EXPECT_THAT(parse_sass(test::sass_listing("k", {instruction, instruction})).at("k").accesses,
                testing::ElementsAre(testing::FieldsAre(expected.kind, expected.bits, expected.indexed, 2)))
        << instruction;
  }
}

// The sample is five kernels of examples/first.cpp, as `cuobjdump -sass` of CUDA 13.0 printed them.
TEST(Sass, FindsEachPlacementInARealListing) {
  const auto kernels = parse_sass(test::read_file(test::source_path("tests/samples/first-sm90.sass")));
  ASSERT_EQ(kernels.size(), 5U);
  // Indexed arguments, indexed constants, read-only loads, texture fetches, and global loads: the index is one of them.
  const std::map<std::string, std::vector<int>> expected{{"6Global7Binding", {0, 0, 0, 0, 2}},
                                                         {"12RandomAccess7Binding", {0, 0, 1, 0, 1}},
                                                         {"7ByValue7Binding", {1, 0, 0, 0, 1}},
                                                         {"15ConstantBinding", {0, 1, 0, 0, 1}},
                                                         {"7Texture7Binding", {0, 0, 0, 1, 1}}};
  std::map<std::string, std::vector<int>> found;
  for (const auto& [symbol, code] : kernels) {
    EXPECT_EQ(count_of(code.accesses, Access::global_store), 1) << symbol;
    for (const auto& entry : expected) {
      if (symbol.find(entry.first) == std::string::npos) continue;
      found[entry.first] = {indexed_count_of(code.accesses, Access::argument_load),
                            indexed_count_of(code.accesses, Access::constant_load),
                            count_of(code.accesses, Access::read_only_load), count_of(code.accesses, Access::texture),
                            count_of(code.accesses, Access::global_load)};
    }
  }
  EXPECT_EQ(found, expected);
}

TEST(Sass, IgnoresLookalikesAndPadding) {
  const MachineCode code =
      parse_sass(test::sass_listing("k", {"REDUX.SUM UR4, R4", "LDC.64 R2, c[0x4][0x8]", "@!PT LDS RZ, [RZ]", "NOP"}))
          .at("k");
  EXPECT_THAT(code.accesses, testing::IsEmpty());
  EXPECT_EQ(code.instructions, 3);
}

TEST(Sass, KeepsTheFirstListingOfAKernel) {
  const auto kernels = parse_sass(test::sass_listing("a", {"EXIT"}) + test::sass_listing("b", {"EXIT"}) +
                                  test::sass_listing("a", {"BRA 0x10"}) + test::sass_listing("c", {"BRA 0x10"}));
  EXPECT_EQ(kernels.at("a").listing, "  0000  EXIT\n");
  EXPECT_EQ(kernels.at("a").fingerprint, kernels.at("b").fingerprint);
  EXPECT_NE(kernels.at("a").fingerprint, kernels.at("c").fingerprint);
}

TEST(Sass, SurvivesAListingCutAnywhere) {
  const std::string whole = test::sass_listing("k", {"@P0 TLD.LZ R2, 1D, 0x1", "LDC R1, c[0x3][", "@", ""});
  for (std::size_t size = 0; size < whole.size(); ++size) EXPECT_LE(parse_sass(whole.substr(0, size)).size(), 1U);
}

}  // namespace
}  // namespace perch::engine
