#include <limits>

#include "workloads/harness.hpp"

namespace perch::test {
namespace {

using Sums = std::vector<std::int64_t>;

ArrayPtr text_bytes(const std::string& text) {
  return array_of(DType::uint8, {static_cast<std::int64_t>(text.size())}, std::vector<char>(text.begin(), text.end()));
}

ArrayPtr equal_weights(std::int64_t weight) { return integers({256}, Sums(256, weight)); }

TEST(ByteStreamReference, SumsEachFragmentAndTheShortLastOne) {
  const Settings settings{{"input", text_bytes("GATTACAGGC")}, {"count", "GCG"}, {"fragment", 4}};
  EXPECT_TRUE(HostChunk("byte_stream", settings).judge(Sums{1, 2, 2}).passed);
  EXPECT_EQ(HostChunk("byte_stream", settings).judge(Sums{1, 2, 3}).detail, "fragment 2 (bytes 8 to 9) gave 3, not 2");
}

TEST(ByteStreamReference, ABatchSumsOnlyItsOwnPartOfAFragment) {
  const Settings settings{{"input", text_bytes("GATTACAGGC")}, {"count", "GC"}, {"fragment", 4}};
  EXPECT_TRUE(HostChunk("byte_stream", settings, Span{0, 6}).judge(Sums{1, 1}).passed);
  EXPECT_TRUE(HostChunk("byte_stream", settings, Span{6, 4}).judge(Sums{1, 2}).passed);
}

TEST(ByteStreamReference, ALongFragmentIsJudgedAfreshEachTime) {
  const HostChunk batch("byte_stream", {{"weights", equal_weights(-3)}}, Span{1, 5'000'000});
  EXPECT_TRUE(batch.judge(Sums{-15'000'000}).passed);
  EXPECT_FALSE(batch.judge(Sums{-15'000'003}).passed);
  EXPECT_TRUE(batch.judge(Sums{-15'000'000}).passed);
}

TEST(ByteStreamKeys, AnyTypeIsItsRawBytes) {
  const ArrayPtr words = array_of(DType::uint32, {2}, std::vector<char>{'a', 'b', 'a', 'a', 'b', 'a', 'b', 'b'});
  const HostChunk batch("byte_stream", {{"input", words}, {"count", "a"}, {"fragment", 1}}, Span{1, 5});
  EXPECT_EQ(batch.problem().layout().output_shape, Shape{8});
  EXPECT_TRUE(batch.judge(Sums{0, 1, 1, 0, 1}).passed);
}

TEST(ByteStreamKeys, WrongWeightsAreRefused) {
  EXPECT_THAT(refusal("byte_stream", {}), StartsWith("deck.yaml:1: count: give the characters"));
  EXPECT_THAT(refusal("byte_stream", {{"count", "a"}, {"weights", equal_weights(1)}}), HasSubstr("conflicts"));
  EXPECT_THAT(refusal("byte_stream", {{"count", ""}}), HasSubstr("no characters"));
  EXPECT_THAT(refusal("byte_stream", {{"count", "\xC3\xA9"}}), HasSubstr("ASCII"));
  EXPECT_THAT(refusal("byte_stream", {{"weights", integers({2}, {1, 2})}}), HasSubstr("[2], but must hold 256"));
  EXPECT_THAT(refusal("byte_stream", {{"weights", equal_weights(std::int64_t{1} << 31)}}),
              HasSubstr("2147483648 at [0]"));
  EXPECT_THAT(refusal("byte_stream", {{"weights", doubles({256}, std::vector<double>(256, 0.5))}}),
              AllOf(StartsWith("deck.yaml:2: weights:"), HasSubstr("0.5")));
  EXPECT_THAT(refusal("byte_stream", {{"input", random_array(DType::uint8, {std::int64_t{1} << 40})},
                                      {"weights", equal_weights(1 << 30)}}),
              HasSubstr("could overflow an int64"));
}

TEST(ByteStreamAdapter, AnyFragmentWithAnyWeights) {
  const Settings weightings{{"count", "\n"},
                            {"count", "GCgc"},
                            {"weights", random_array(DType::int32, {256}, 0, 2)},
                            {"weights", random_array(DType::int32, {256}, 0, 256)},
                            {"weights", random_array(DType::int32, {256}, -100, 100)},
                            {"weights", random_bytes_as(DType::int32, {256})},
                            {"weights", equal_weights(std::numeric_limits<std::int32_t>::min())}};
  const ArrayPtr input = random_bytes_as(DType::uint8, {12'347});
  for (const std::int64_t fragment : {1, 3, 16, 17, 1000, 1024, 4097, 1 << 20}) {
    for (std::size_t i = 0; i < weightings.size(); ++i) {
      const Settings settings{{"input", input}, weightings[i], {"fragment", fragment}};
      EXPECT_TRUE(all_variants_verify("byte_stream", settings)) << "fragment " << fragment << ", weighting " << i;
      EXPECT_TRUE(all_variants_verify("byte_stream", settings, {{"placement", "global"}}, Span{1237, 5001}))
          << "fragment " << fragment << ", weighting " << i;
    }
  }
}

TEST(ByteStreamAdapter, AnyLength) {
  for (const std::int64_t bytes : {0, 1, 15, 16, 17, 513, 65'537}) {
    EXPECT_TRUE(all_variants_verify("byte_stream", {{"input", random_bytes_as(DType::uint8, {bytes})},
                                                    {"weights", random_bytes_as(DType::int16, {256})}}))
        << bytes;
  }
}

// Adapter count in narrow lanes, which must be emptied before they overflow.
TEST(ByteStreamAdapter, ALongRunOfTheHeaviestByte) {
  const ArrayPtr input = text_bytes(std::string(300'001, 'G'));
  const Candidate one_placement{{"placement", "global"}};
  EXPECT_TRUE(all_variants_verify("byte_stream", {{"input", input}, {"count", "G"}}, one_placement));
  for (const std::int64_t weight : {127, -128, 255, 32'767, std::numeric_limits<std::int32_t>::max()}) {
    EXPECT_TRUE(
        all_variants_verify("byte_stream", {{"input", input}, {"weights", equal_weights(weight)}}, one_placement))
        << weight;
  }
}

}  // namespace
}  // namespace perch::test
