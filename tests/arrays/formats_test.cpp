#include "arrays/binary/npy.hpp"
#include "arrays/memory.hpp"
#include "arrays/output.hpp"
#include "arrays/values.hpp"

namespace perch::app {
namespace {

using namespace std::string_literals;

std::string letters_of(const ArrayPtr& array) {
  const std::vector<char> letters = read_all<char>(*array);
  return {letters.begin(), letters.end()};
}

TEST(Formats, TextIsNotTakenForRawValuesInSilence) {
  Sample fade("fade.lut", "200\n150\n100\n50\n25\n12\n6\n3\n");
  EXPECT_THAT(fade.refusal(), HasSubstr("{file: fade.lut, format: text}"));
  EXPECT_THAT(fade.dtype(DType::uint8).refusal(), AllOf(HasSubstr("fade.lut: is text"), HasSubstr("format: text")));
  EXPECT_THAT(fade.format(FileFormat::text).values(), ElementsAre(200, 150, 100, 50, 25, 12, 6, 3));
  EXPECT_EQ(fade.format(FileFormat::raw).values().size(), 25U);

  Sample column("t.dat", "  1.000\n  2.000\n  3.000\n  4.000\n");
  EXPECT_THAT(column.dtype(DType::float64).refusal(), HasSubstr("t.dat: is text; give format: text"));
  EXPECT_THAT(column.format(FileFormat::text).values(), ElementsAre(1, 2, 3, 4));
  for (const std::string& text : {"1,2,3,4"s, "\xff\xfe"s + "1\0\n\0"s, "\xef\xbb\xbfx\r\n1\r\n"s}) {
    EXPECT_THAT(Sample("t.bin", text).dtype(DType::uint8).refusal(), HasSubstr("is text")) << text;
  }
  EXPECT_THAT(Sample("t.lut", "\x01\n23"s).dtype(DType::uint8).values(), ElementsAre(1, 10, 50, 51));
}

TEST(Formats, OtherFormatsAreNamedWithWhatToDo) {
  const TextPairs cases{{"II*\0\x08\0\0\0"s, "is a TIFF image; convert it to PNG"},
                        {"\x89HDF\r\n\x1a\n", "is an HDF5 file; save one dataset"},
                        {"MATLAB 5.0 MAT-file,", "is a MATLAB .mat file; save one variable"},
                        {"\x1f\x8b\x08\0"s, "is compressed with gzip; unpack it"}};
  for (const auto& [start, advice] : cases) {
    for (const char* name : {"a.data", "a.csv", "a.npy", "a.png"}) {
      EXPECT_THAT(Sample(name, start).refusal(), HasSubstr(advice)) << name;
    }
    EXPECT_THAT(Sample("a.data", start).dtype(DType::uint16).refusal(), HasSubstr(advice));
    EXPECT_THAT(Sample("a.data", start).dtype(DType::uint8).refusal(), HasSubstr("format: raw"));
    EXPECT_EQ(letters_of(Sample("a.data", start).dtype(DType::uint16).format(FileFormat::raw).array()), start);
  }
}

TEST(Formats, AKeyOfAnotherFormatIsRefused) {
  const std::string npy = npy_header(DType::uint8, {1}) + "a";
  EXPECT_THAT(Sample("a.npy", npy).columns({0}).refusal(), HasSubstr("format npy, which does not take columns"));
  EXPECT_THAT(Sample("a.bin", "ab").format(FileFormat::raw).skip(1).refusal(), HasSubstr("does not take skip"));
  EXPECT_THAT(Sample("a.npy", npy).format(FileFormat::text).refusal(), HasSubstr("is a .npy file"));
  EXPECT_THAT(Sample("a.bin", "ab").format(FileFormat::raw).refusal(), HasSubstr("need their type"));
}

TEST(Formats, ShapeDoesNotTranspose) {
  Sample palette("palette.csv", "10,20,30\n40,50,60\n70,80,90\n100,110,120\n");
  for (const Shape& shape : {Shape{12}, Shape{4, 1, 3}, Shape{2, 2, 3}})
    EXPECT_EQ(palette.shape(shape).array()->shape(), shape);
  EXPECT_THAT(palette.shape(Shape{3, 4}).refusal(), AllOf(HasSubstr("transpose: true"), HasSubstr("transpose: false")));
  EXPECT_EQ(palette.transpose(false).values().at(1), 20);
  EXPECT_THAT(palette.shape({}).transpose(true).values(),
              ElementsAre(10, 40, 70, 100, 20, 50, 80, 110, 30, 60, 90, 120));
  EXPECT_EQ(palette.array()->shape(), (Shape{3, 4}));
}

TEST(Formats, BinaryColourTablesSayHowTheyAreRead) {
  std::string bytes(768, '\0');
  for (int i = 0; i < 768; ++i) bytes[i] = static_cast<char>(i / 256 + i % 256 / 2 * 3 % 200);
  const auto third_colour = [](const Sample& table) {
    const std::vector<double> values = table.values();
    return std::vector<double>(values.begin() + 6, values.begin() + 9);
  };
  Sample adobe("a.act", bytes + "\x01\x00\xff\xff"s);
  EXPECT_THAT(adobe.refusal(), HasSubstr("give dtype: uint8 and shape: [256, 3]"));
  EXPECT_THAT(third_colour(adobe.dtype(DType::uint8).shape(Shape{256, 3})), ElementsAre(9, 9, 12));

  Sample imagej("a.lut", bytes);
  EXPECT_THAT(imagej.refusal(), HasSubstr("shape: [3, 256] and transpose: true"));
  EXPECT_THAT(imagej.dtype(DType::uint8).shape(Shape{256, 3}).refusal(), HasSubstr("all its reds first"));
  EXPECT_THAT(third_colour(imagej.shape(Shape{3, 256}).transpose(true)), ElementsAre(3, 4, 5));
}

TEST(Formats, AStreamOfBytesIsAnyFileButTheHeaderOfANpy) {
  const std::string npy = npy_header(DType::uint8, {4}) + "aaaa";
  EXPECT_EQ(letters_of(Sample("a.npy", npy).as_bytes().array()), "aaaa");
  EXPECT_EQ(letters_of(Sample("a.npy", npy).as_bytes().format(FileFormat::raw).array()), npy);
  for (const std::string& bytes : {"1,2\n"s, "\x89PNG\r\n\x1a\n"s, "II*\0"s, "> a quote\nand a reply\n"s, ""s}) {
    Sample stream("a.npy", bytes);
    EXPECT_EQ(letters_of(stream.as_bytes().array()), bytes);
  }
  EXPECT_THAT(Sample("a.gz", "\x1f\x8b\x08\0"s).as_bytes().refusal(), HasSubstr("is compressed with gzip"));
  EXPECT_THAT(Sample("a.fq", "@read\nACGT\n+\nIIII\n").as_bytes().refusal(), HasSubstr("is a FASTQ file"));
  EXPECT_THAT(Sample("a.fna", ">a\nAC GT\n").as_bytes().refusal(), HasSubstr("is a FASTA file"));
  EXPECT_EQ(letters_of(Sample("a.csv", "x,97\ny,98\n").as_bytes().columns({1}).array()), "ab");
}

TEST(Formats, AnOutputEndingThatPerchDoesNotWriteIsRefused) {
  for (const char* path : {"o.h5", "o.mat", "o.json", "o.JPG", "o.pgm", "o.npz"})
    EXPECT_THAT(refusal_of([&] { output_format(path); }), HasSubstr("Perch writes no "s + (path + 1) + " files"));
  for (const char* path : {"o.npy", "o.NPY", "/dev/stdout"}) EXPECT_EQ(output_format(path), OutputFormat::npy);
}

TEST(Fasta, GivesTheBasesAlone) {
  Sample toy("toy.fa", ">made-up GC check\nATATAT\nATGCGC\nGCGCAA\nTTGGCC\n");
  EXPECT_THAT(toy.as_bytes().refusal(), AllOf(HasSubstr("toy.fa: is a FASTA file"), HasSubstr("format: fasta")));
  EXPECT_EQ(toy.format(FileFormat::raw).array()->size(), 46);
  EXPECT_EQ(letters_of(toy.format(FileFormat::fasta).array()), "ATATATATGCGCGCGCAATTGGCC");
  for (const char* text :
       {"\xef\xbb\xbf>a\r\nACg\r\n\r\n>b GC\r\ntN*-", ";old\r>a\rAC g \r>empty\r>b\rtN*-\r", "ACgtN*-\n"}) {
    EXPECT_EQ(letters_of(Sample("a.txt", text).format(FileFormat::fasta).array()), "ACgtN*-") << text;
  }
}

TEST(Fasta, ReadsAnySpan) {
  std::string text;
  std::string bases;
  for (const int width : {60, 1, 200'000}) {
    text += ">" + std::string(70'000, 'G') + "\r\n";
    for (int i = 1; i <= 100'000; ++i) {
      bases += "ACGTN"[(i + i / 7 + i / 1001) % 5];
      text.append(1, bases.back()).append(i % width == 0 ? "\n" : "");
    }
    text += '\n';
  }
  Sample genome("a.fa", text);
  EXPECT_EQ(genome.format(FileFormat::fasta).description(), "a.fa as FASTA, uint8 [300000], 3 records joined");
  const ArrayPtr array = genome.array();
  for (std::int64_t first = 0; first <= array->size(); first += 12'500) {
    std::string found(std::min<std::int64_t>(first % 99'991 + 1, array->size() - first), '\0');
    array->read({first, static_cast<std::int64_t>(found.size())}, found.data());
    EXPECT_TRUE(found == bases.substr(first, found.size())) << first;
  }
}

TEST(Fasta, RefusesWhatIsNoSequence) {
  const TextPairs cases{{"@read\nACGT\n+\nIIII\n", "a.fa:1: \"@\" is no part of a sequence; this looks like FASTQ"},
                        {">a\r\nAC\r\nGT>b\r\nAC\r\n", "a.fa:3: \">\""},
                        {">a\n1 acgt\n", "a.fa:2: \"1\""},
                        {"\x1f\x8b\x08\0"s, "is compressed with gzip"}};
  for (const auto& [text, cause] : cases)
    EXPECT_THAT(Sample("a.fa", text).format(FileFormat::fasta).refusal(), HasSubstr(cause));
}

}  // namespace
}  // namespace perch::app
