#include "isa/unit.hpp"

namespace perch::test {

Unit avx2_unit() { return ReverseBytes<256>::unit(); }

TEST(MixedInstructionSets, EachUnitKeepsItsOwnTypes) {
  if (__builtin_cpu_supports("avx2") == 0) GTEST_SKIP() << "this CPU has no AVX2";
  const Unit narrow = avx2_unit();
  EXPECT_TRUE(narrow.reverses_bytes());
  if (__builtin_cpu_supports("avx512vbmi") == 0) GTEST_SKIP() << "this CPU has no AVX-512 VBMI";
  const Unit wide = avx512_unit();
  EXPECT_TRUE(wide.reverses_bytes());
  EXPECT_THAT(narrow.types, testing::Pointwise(testing::Ne(), wide.types));
}

}  // namespace perch::test
