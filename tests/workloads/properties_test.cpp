#include <rapidcheck.h>

#include <cstdlib>

#include "workloads/contraction/reference.hpp"
#include "workloads/harness.hpp"

namespace perch::test {
namespace {

/// RC_PARAMS in the environment picks another seed.
template <class Property>
void expect_property(const Property& property) {
  setenv("RC_PARAMS", "seed=1 max_success=60", 0);
  EXPECT_TRUE(rc::check(property));
}

/// In [low, high].
std::int64_t any_between(std::int64_t low, std::int64_t high) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(low, high + 1));
}

template <class T>
T any_of(const std::vector<T>& choices) {
  return choices[any_between(0, static_cast<std::int64_t>(choices.size()) - 1)];
}

DType any_integer_type() {
  return any_of<DType>({DType::int8, DType::uint8, DType::int16, DType::uint16, DType::int32, DType::uint32,
                        DType::int64, DType::uint64});
}

ArrayPtr any_array(DType dtype, const Shape& shape) { return random_bytes_as(dtype, shape, any_between(0, 1 << 30)); }

void assert_any_span_verifies(const std::string& workload, const Settings& settings, std::int64_t units) {
  const std::int64_t first = any_between(0, units / 2);
  const auto result =
      all_variants_verify(workload, settings, {}, Span{first, units - first - any_between(0, units / 4)});
  if (!result) RC_FAIL(result.message());
}

TEST(Properties, AnyLookupEqualsTheReference) {
  expect_property([] {
    const std::int64_t entries = any_between(1, any_of<std::int64_t>({20, 600}));
    const std::int64_t rows = any_of<std::int64_t>({0, any_between(1, 70)});
    const std::int64_t units = any_between(0, rows == 0 ? 3000 : 60);
    assert_any_span_verifies(
        "lut",
        {{"table", any_array(any_integer_type(), rows == 0 ? Shape{entries} : Shape{rows, entries})},
         {"indices", any_array(any_integer_type(), rows == 0 ? Shape{units} : Shape{units, rows})},
         {"layout", "per_item"},
         {"bounds", any_of<std::string>({"clip", "wrap"})},
         {"rounds", any_of<std::int64_t>({1, 1, 2, 5})}},
        units);
  });
}

TEST(Properties, AnySumOfBytesEqualsTheReference) {
  expect_property([] {
    const std::int64_t bytes = any_between(0, 20'000);
    assert_any_span_verifies("byte_stream",
                             {{"input", any_array(DType::uint8, {bytes})},
                              {"weights", any_array(any_of<DType>({DType::boolean, DType::int8, DType::int32}), {256})},
                              {"fragment", any_between(1, any_of<std::int64_t>({40, 6000}))}},
                             bytes);
  });
}

TEST(Properties, AnyRowIsAddedExactly) {
  expect_property([] {
    const auto dtype = any_of<DType>({DType::float32, DType::float64});
    const Shape shape{any_between(0, 100), any_between(1, 40)};
    assert_any_span_verifies("accumulate",
                             {{"array", any_array(dtype, shape)}, {"addend", any_array(dtype, {shape[1]})}}, shape[0]);
  });
}

TEST(Properties, AnyTranslationEqualsTheReference) {
  expect_property([] {
    const std::int64_t count = any_between(0, 40);
    assert_any_span_verifies("contraction",
                             {{"operator", any_of<std::string>({"m2m", "m2l", "l2l"})},
                              {"symmetry", any_of<std::string>({"none", "real"})},
                              {"precision", any_of<std::string>({"float", "double"})},
                              {"order", any_between(0, 7)},
                              {"count", count},
                              {"shift_count", any_between(1, 50)}},
                             count);
  });
}

TEST(Properties, TwoShiftsCompose) {
  expect_property([] {
    const auto any_number = [] { return static_cast<greengard::Wide>(any_between(-100, 100)) / 200; };
    const auto op = any_of<fmm::Operator>({fmm::Operator::m2m, fmm::Operator::l2l});
    greengard::Expansion in(fmm::coefficient_count(static_cast<int>(any_between(0, 8))));
    for (auto& coefficient : in) coefficient = {any_number(), any_number()};
    const greengard::Vector a{any_number(), any_number(), any_number()};
    const greengard::Vector b{any_number(), any_number(), any_number()};
    const auto twice = greengard::translate(op, greengard::translate(op, in, a), b);
    const auto once = greengard::translate(op, in, {a[0] + b[0], a[1] + b[1], a[2] + b[2]});
    for (std::size_t i = 0; i < in.size(); ++i) RC_ASSERT(std::abs(twice[i] - once[i]) < 1e-12L);
  });
}

}  // namespace
}  // namespace perch::test
