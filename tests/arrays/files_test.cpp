#include <sys/stat.h>

#include <complex>
#include <numeric>

#include "arrays/binary/npy.hpp"
#include "arrays/content.hpp"
#include "arrays/memory.hpp"
#include "arrays/open.hpp"
#include "arrays/output.hpp"
#include "arrays/values.hpp"

namespace perch::app {
namespace {

std::filesystem::path npy_sample(const std::string& name) { return test::source_path("tests/samples/npy/" + name); }
ArrayPtr open_sample(const std::string& name) { return open_array({npy_sample(name + ".npy")}); }

std::string npy_with(const std::string& header, const std::string& data = "") {
  return std::string(npy_magic) + std::string{1, 0, static_cast<char>(header.size()), 0} + header + data;
}

std::vector<std::string> counting_samples() {
  std::vector<std::string> names{"version2", "version3", "fortran", "big_endian", "big_endian_fortran_complex"};
  for (const DTypeInfo& type : dtypes) {
    if (type.dtype != DType::boolean) names.emplace_back(type.name);
  }
  return names;
}

TEST(Npy, ReadsEveryTypeVersionAndOrderThatNumPyWrites) {
  std::vector<std::complex<double>> counting(24);
  std::iota(counting.begin(), counting.end(), 0);
  for (const std::string& name : counting_samples()) {
    const ArrayPtr array = open_sample(name);
    EXPECT_EQ(array->shape(), (Shape{2, 3, 4})) << name;
    EXPECT_EQ(read_all<std::complex<double>>(*convert(array, DType::complex128)), counting) << name;
  }
  for (const DTypeInfo& type : dtypes) EXPECT_EQ(open_sample(std::string(type.name))->dtype(), type.dtype);
}

TEST(Npy, ReadsBoolsScalarsEmptyArraysAndHalves) {
  EXPECT_THAT(doubles_of(open_sample("bool")), ElementsAre(1, 0, 1));
  EXPECT_EQ(open_sample("scalar")->shape(), Shape{});
  EXPECT_THAT(doubles_of(open_sample("scalar")), ElementsAre(2.5));
  EXPECT_EQ(open_sample("empty")->shape(), (Shape{0, 3}));
  EXPECT_THAT(doubles_of(open_sample("half_limits")), ElementsAre(0x1p-24, -0.0999755859375, 65504, HUGE_VAL));
}

TEST(Npy, NumPyReadsOurs) {
  std::string python;
  for (const std::string candidate : {"python3", "/usr/bin/python3"}) {
    if (python.empty() && std::system((candidate + " -c 'import numpy' 2>/dev/null").c_str()) == 0) python = candidate;
  }
  if (python.empty()) GTEST_SKIP() << "no Python with NumPy";
  const TempDir dir;
  std::vector<std::string> names = counting_samples();
  names.insert(names.end(), {"bool", "scalar", "empty"});
  for (const std::string& name : names) write_array(dir / (name + ".npy"), *open_sample(name));
  const std::string command = python + " '" + test::source_path("tests/arrays/read_with_numpy.py").string() + "' '" +
                              dir.path().string() + "' '" + npy_sample("").string() + "'";
  EXPECT_EQ(std::system(command.c_str()), 0);
}

TEST(Npy, SaysWhatToDoWithOtherContent) {
  EXPECT_THAT(refusal_of([] { open_sample("objects"); }), HasSubstr("objects.npy: holds Python objects; save numbers"));
  EXPECT_THAT(refusal_of([] { open_sample("structured"); }), HasSubstr("save one field"));
  EXPECT_THAT(refusal_of([] { open_sample("strings"); }), HasSubstr("\"U2\""));
  EXPECT_THAT(refusal_of([] { open_array({npy_sample("archive.npz")}); }), HasSubstr("save one array of it"));
}

TEST(Npy, RefusesEveryTruncation) {
  const TempDir dir;
  const std::string whole = test::read_file(npy_sample("version2.npy"));
  for (std::size_t size = npy_magic.size(); size < whole.size(); ++size) {
    EXPECT_THAT(refusal_of([&] { open_array({dir.write("a.npy", whole.substr(0, size))}); }), HasSubstr("truncated"));
  }
}

TEST(Npy, RefusesHeadersThatLie) {
  const TempDir dir;
  const auto with_shape = [](const std::string& shape) {
    return npy_with("{'descr': '<i2', 'fortran_order': False, 'shape': " + shape + "}", "abcd");
  };
  const std::vector<std::pair<std::string, std::string>> cases{
      {with_shape("(1,)"), "is too long"},
      {with_shape("(1000000000000,)"), "is truncated"},
      {with_shape("(-2, -1)"), "negative"},
      {with_shape("(4294967296, 4294967296)"), "too large"},
      {with_shape("(0, 4294967296, 4294967296)"), "too large"},
      {with_shape("(99999999999999999999,)"), "below 2^63"},
      {with_shape("(2,), 'shape': (2,)"), "each key once"},
      {npy_with("{'descr': '<i2'}"), "damaged"},
      {std::string(npy_magic) + std::string{2, 0, 1, 1, 1, 1}, "the limit is 65536"},
      {std::string(npy_magic) + std::string{4, 0, 0, 0}, "version 4.0"},
      {"1,2,3", "not a .npy file"},
      {"", "is empty"}};
  for (const auto& entry : cases) {
    EXPECT_THAT(refusal_of([&] { open_array({dir.write("a.npy", entry.first)}); }), HasSubstr(entry.second));
  }
  EXPECT_EQ(open_array({dir.write("a.npy", with_shape("(1L, 2L)"))})->shape(), (Shape{1, 2}));
}

TEST(Npy, ReadsSpansOfLargeFilesInFortranOrder) {
  const TempDir dir;
  for (const Shape& shape : {Shape{100003, 3}, Shape{3, 100003}, Shape{700, 601}}) {
    std::vector<std::int32_t> stored(element_count(shape));
    for (std::size_t i = 0; i < stored.size(); ++i) stored[i] = i % shape[0] * shape[1] + i / shape[0];
    std::string header = npy_header(DType::int32, shape);
    header.replace(header.find("False"), 5, "True ");
    const ArrayPtr array =
        open_array({dir.write("f.npy", header.append(reinterpret_cast<char*>(stored.data()), stored.size() * 4))});
    for (const Span span : {Span{0, array->size()}, Span{1234, 9000}}) {
      std::vector<std::int32_t> found(span.count);
      std::vector<std::int32_t> expected(span.count);
      std::iota(expected.begin(), expected.end(), span.first);
      read_parallel(*array, span, found.data());
      EXPECT_TRUE(found == expected) << shape[0];
    }
  }
}

TEST(Files, TypeAndShapeApplyToAnyFile) {
  const ArrayPtr array = open_array({npy_sample("float64.npy"), DType::uint8, Shape{6, 4}});
  EXPECT_EQ(array->shape(), (Shape{6, 4}));
  EXPECT_EQ(read_all<std::uint8_t>(*array).back(), 23);
  EXPECT_THAT(refusal_of([] { open_array({npy_sample("int8.npy"), {}, Shape{5}}); }), HasSubstr("has 24 elements"));
}

TEST(Files, RawFilesNeedATypeThatDividesThem) {
  const TempDir dir;
  const auto path = dir.write("a.bin", std::string{1, 1, 2, 2, 3, 3});
  EXPECT_THAT(doubles_of(open_array({path, DType::uint16})), ElementsAre(257, 514, 771));
  EXPECT_THAT(refusal_of([&] { open_array({path}); }), HasSubstr("dtype: uint8"));
  EXPECT_THAT(refusal_of([&] { open_array({path, DType::int32}); }), HasSubstr("not a whole number of int32"));
  EXPECT_THAT(refusal_of([&] { open_array({path, DType::uint8, Shape{5}}); }), HasSubstr("is too long"));
  EXPECT_THAT(doubles_of(open_array({dir.write("a.txt", "AB"), DType::uint8, {}, FileFormat::raw})),
              ElementsAre(65, 66));
}

TEST(Files, ReadsPastFourGibibytes) {
  const TempDir dir;
  const auto path = dir.write("sparse.bin", "");
  const std::int64_t hole = (std::int64_t{1} << 32) + 4;
  std::filesystem::resize_file(path, hole);
  std::ofstream(path, std::ios::app) << 'x';
  char last = 0;
  open_array({path, DType::uint8})->read({hole, 1}, &last);
  EXPECT_EQ(last, 'x');
}

TEST(Files, NamesWhatCannotBeRead) {
  const TempDir dir;
  ASSERT_EQ(mkfifo((dir / "pipe.csv").c_str(), 0600), 0);
  EXPECT_THAT(refusal_of([&] { open_array({dir / "none.npy"}); }), HasSubstr("none.npy: cannot open: No such file"));
  EXPECT_THAT(refusal_of([&] { open_array({dir.path()}); }), HasSubstr("is a folder"));
  EXPECT_THAT(refusal_of([&] { open_array({dir / "pipe.csv"}); }), HasSubstr("is a pipe"));
  const ArrayPtr array = open_array({dir.write("a.bin", "abc"), DType::uint8});
  std::filesystem::resize_file(dir / "a.bin", 1);
  EXPECT_THAT(test::message_of<SystemError>([&] { doubles_of(array); }), HasSubstr("has shrunk"));
}

TEST(Convert, NamesTheFirstValueThatDoesNotFit) {
  const auto refusal = [](double value, DType dtype) {
    const ArrayPtr array = make_array<double>(DType::float64, {2}, {1, value}, "x.npy");
    return refusal_of([&] { read_all<std::byte>(*convert(array, dtype)); });
  };
  EXPECT_EQ(refusal(2.5, DType::int64), "x.npy: element 1 is 2.5, which int64 cannot hold");
  EXPECT_THAT(refusal(0x1p63, DType::int64), HasSubstr("element 1"));
  EXPECT_THAT(refusal(-1, DType::uint64), HasSubstr("is -1"));
  EXPECT_THAT(refusal(NAN, DType::int8), HasSubstr("is nan"));
  EXPECT_THAT(refusal(2, DType::boolean), HasSubstr("bool"));
  EXPECT_THAT(refusal(1e39, DType::float32), HasSubstr("float32"));
  EXPECT_THAT(refusal(65520, DType::float16), HasSubstr("float16"));
  const ArrayPtr negative = make_array<std::int64_t>(DType::int64, {1}, {-1}, "x.npy");
  EXPECT_THAT(refusal_of([&] { read_all<std::byte>(*convert(negative, DType::uint64)); }), HasSubstr("is -1"));
  EXPECT_THAT(refusal_of([] { convert(open_sample("complex64"), DType::float32); }), HasSubstr("complex"));
}

TEST(Convert, RoundsToTheNearestHalfWithTiesToEven) {
  const ArrayPtr array = make_array<double>(DType::float64, {5}, {2049, 2051, 2047.9, 0x1p-25, 0x1.8p-24}, "x");
  EXPECT_THAT(doubles_of(convert(array, DType::float16)), ElementsAre(2048, 2052, 2048, 0, 0x1p-23));
}

TEST(Memory, ParallelReadsReportTheFirstError) {
  std::vector<double> values(400000);
  values[140000] = values[390000] = 0.5;
  const ArrayPtr array = convert(make_array(DType::float64, {400000}, values, "x"), DType::int64);
  EXPECT_THAT(refusal_of([&] { read_parallel(*array, {0, 400000}, values.data()); }), HasSubstr("element 140000"));
}

TEST(Memory, RefusesMoreThanIsFree) {
  EXPECT_EQ(reinterpret_cast<std::uintptr_t>(allocate_host(100, "x").get()) % 64, 0U);
  EXPECT_THAT(test::message_of<SystemError>([] { allocate_host(std::int64_t{1} << 50, "the input"); }),
              testing::ContainsRegex("the input: 1125899906842624 bytes needed, [0-9]+ free"));
}

}  // namespace
}  // namespace perch::app
