#include "cli/fixture.hpp"

namespace perch::test {
namespace {

using app::DType;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

TEST_F(Program, TakesAPhotoToAPng) {
  dir.write("photo.png", read_file(source_path("tests/samples/images/grey.png")));
  dir.write("gamma.csv", "level\n0\n74\n102\n255\n");
  dir.write("deck.yaml", std::string(briefly) +
                             "workload: lut\nindices: photo.png\ntable: gamma.csv\nplacement: global\n"
                             "output: corrected.png\n");
  EXPECT_THAT(output_of({"check", "deck.yaml"}),
              AllOf(HasSubstr("indices: photo.png as PNG, uint8 [2, 3]\n"),
                    HasSubstr("table: gamma.csv as text, int64 [4], skipped line 1\n")));
  for (const Words& words : {Words{"deck.yaml"}, Words{"deck.yaml", "--once"}}) {
    EXPECT_THAT(output_of(words), HasSubstr("Read table from gamma.csv as text, int64 [4], skipped line 1."));
    EXPECT_THAT(load<std::uint8_t>("corrected.png", DType::uint8, {2, 3}), ElementsAre(0, 74, 102, 255, 102, 74));
    std::filesystem::remove(dir / "corrected.png");
    EXPECT_THAT(files(), ElementsAre("deck.yaml", "gamma.csv", "photo.png"));
  }
  EXPECT_THAT(refusal_of({"check", "deck.yaml", "--set", "indices=[1, 2]"}),
              HasSubstr("deck.yaml:6:9: output: corrected.png: the result is int64 [2]"));
}

TEST_F(Program, CountsTheValuesOfANpyAndTheBasesOfAFasta) {
  save<char>("a.npy", DType::uint8, {4}, {'a', 'a', 'a', 'a'});
  dir.write("deck.yaml", "workload: byte_stream\ninput: a.npy\ncount: a\nplacement: global\noutput: sums.npy\n");
  output_of({"deck.yaml", "--once"});
  EXPECT_THAT(load<std::int64_t>("sums.npy", DType::int64, {1}), ElementsAre(4));

  dir.write("toy.fa", ">made-up GC check\nATATAT\nATGCGC\nGCGCAA\nTTGGCC\n");
  dir.write("gc.yaml",
            "workload: byte_stream\ninput: toy.fa\ncount: GCgc\nfragment: 8\nplacement: global\noutput: sums.npy");
  EXPECT_THAT(refusal_of({"gc.yaml", "--once"}),
              AllOf(HasSubstr("gc.yaml:2:8: input: toy.fa: is a FASTA file"), HasSubstr("format: fasta")));
  EXPECT_EQ(perch({"gc.yaml", "--once", "--set", "input.format=fasta"}).err, "");
  EXPECT_THAT(load<std::int64_t>("sums.npy", DType::int64, {3}), ElementsAre(0, 8, 4));
}

}  // namespace
}  // namespace perch::test
