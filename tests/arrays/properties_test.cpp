#include <rapidcheck.h>

#include "arrays/binary/npy.hpp"
#include "arrays/generate.hpp"
#include "arrays/memory.hpp"
#include "arrays/open.hpp"
#include "arrays/output.hpp"
#include "arrays/values.hpp"

namespace perch::app {
namespace {

/// RC_PARAMS in the environment picks another seed.
template <class Property>
bool holds(const Property& property) {
  setenv("RC_PARAMS", "seed=1 max_success=200", 0);
  return rc::check(property);
}

std::int64_t any_between(std::int64_t low, std::int64_t high) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(low, high + 1));
}

Span any_span(std::int64_t size) {
  const std::int64_t first = any_between(0, size);
  return {first, any_between(0, size - first)};
}

GeneratorSpec any_spec(std::int64_t max_rank, std::int64_t min_extent, std::int64_t max_extent) {
  GeneratorSpec spec;
  spec.dtype = dtypes[any_between(0, dtypes.size() - 1)].dtype;
  spec.seed = any_between(0, 1 << 30);
  for (auto rank = any_between(0, max_rank); rank > 0; --rank)
    spec.shape.push_back(any_between(min_extent, max_extent));
  return spec;
}

std::string bytes_of(const Array& array, Span span) {
  std::vector<char> bytes(span.count * size_of(array.dtype()));
  array.read(span, bytes.data());
  return {bytes.begin(), bytes.end()};
}

TEST(Properties, WrittenArraysReadBackEqual) {
  const TempDir dir;
  EXPECT_TRUE(holds([&] {
    const std::string ending = std::array{".npy", ".bin", ".csv", ".tsv", ".txt"}[any_between(0, 4)];
    const bool text = output_format("a" + ending) == OutputFormat::text;
    const ArrayPtr array = generate(any_spec(3, text ? 1 : 0, 4));
    write_array(dir / ("a" + ending), *array);
    FileSpec file{dir / ("a" + ending)};
    if (ending != ".npy") file.dtype = array->dtype();
    const ArrayPtr back = open_array(file);
    RC_ASSERT(back->dtype() == array->dtype() && (ending != ".npy" || back->shape() == array->shape()));
    RC_ASSERT(bytes_of(*back, {0, back->size()}) == bytes_of(*array, {0, array->size()}));
  }));
}

TEST(Properties, AnySpanInFortranOrderIsThatOfCOrder) {
  const TempDir dir;
  EXPECT_TRUE(holds([&] {
    const ArrayPtr array = generate(any_spec(4, 0, 5));
    const Shape& shape = array->shape();
    const int size = size_of(array->dtype());
    const std::string in_c_order = bytes_of(*array, {0, array->size()});
    std::string file = npy_header(array->dtype(), shape);
    file.replace(file.find("False"), 5, "True ");
    for (std::int64_t i = 0; i < array->size(); ++i) {
      std::int64_t rest = i;
      std::int64_t at = 0;
      for (const std::int64_t extent : shape) at = at * extent + std::exchange(rest, rest / extent) % extent;
      file += in_c_order.substr(at * size, size);
    }
    const Span span = any_span(array->size());
    RC_ASSERT(bytes_of(*open_array({dir.write("f.npy", file)}), span) == bytes_of(*array, span));
  }));
}

TEST(Properties, AnyGeneratedSpanIsPartOfTheWhole) {
  EXPECT_TRUE(holds([] {
    GeneratorSpec spec = any_spec(1, 0, 2000);
    if (is_integer(spec.dtype)) spec.pattern = static_cast<Pattern>(any_between(0, pattern_names.size() - 1));
    if (is_integer(spec.dtype) && any_between(0, 3) > 0) spec.high = any_between(1, 128);
    const ArrayPtr array = generate(spec);
    const Span span = any_span(array->size());
    const int size = size_of(spec.dtype);
    RC_ASSERT(bytes_of(*array, span) ==
              bytes_of(*array, {0, array->size()}).substr(span.first * size, span.count * size));
  }));
}

}  // namespace
}  // namespace perch::app
