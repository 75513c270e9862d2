#include <cmath>
#include <complex>
#include <limits>
#include <set>

#include "workloads/contraction/inputs.hpp"
#include "workloads/contraction/reference.hpp"
#include "workloads/harness.hpp"

namespace perch::test {
namespace {

using ComplexFloats = std::vector<std::complex<float>>;
using ComplexDoubles = std::vector<std::complex<double>>;

ArrayPtr expansions(const Shape& shape, const ComplexDoubles& values) {
  return array_of(DType::complex128, shape, values);
}
ArrayPtr zero_expansions(const Shape& shape) { return expansions(shape, ComplexDoubles(element_count(shape))); }

std::string contraction_refusal(const Settings& settings) { return refusal("contraction", settings); }

WorkLayout contraction_layout(const Settings& settings) {
  return HostChunk("contraction", settings, Span{}).problem().layout();
}

/// The right output of a batch of one expansion, with its own shift.
template <class Real>
std::vector<std::complex<Real>> translated(const HostChunk& batch, fmm::Operator op, const Real* shift) {
  const auto* in = batch.input<std::complex<Real>>(0);
  const std::int64_t width = batch.problem().layout().output_shape.back();
  const auto out = greengard::translate(op, {in, in + width}, {shift[0], shift[1], shift[2]});
  return {out.begin(), out.end()};
}

template <class Real>
void expect_small_errors_to_fail(const std::string& precision, Real relative) {
  const std::vector<std::pair<std::string, fmm::Operator>> operators{
      {"m2m", fmm::Operator::m2m}, {"m2l", fmm::Operator::m2l}, {"l2l", fmm::Operator::l2l}};
  for (const auto& [name, op] : operators) {
    const HostChunk batch("contraction", {{"operator", name}, {"order", 20}, {"count", 2}, {"precision", precision}},
                          Span{1, 1});
    const auto right = translated(batch, op, batch.input<Real>(1));
    const Mismatch rounded = batch.judge(right);
    EXPECT_TRUE(rounded.passed) << name;
    EXPECT_LT(rounded.error, std::numeric_limits<Real>::epsilon());
    const auto norms = greengard::norms({right.begin(), right.end()});
    for (const int degree : {1, 7, 20}) {
      auto wrong = right;
      wrong[greengard::slot(degree, -1)] += relative * static_cast<Real>(norms[degree]);
      const Mismatch mismatch = batch.judge(wrong);
      EXPECT_FALSE(mismatch.passed) << name << " " << degree;
      EXPECT_THAT(mismatch.detail, StartsWith("row 1, degree " + std::to_string(degree) + ", m = -1"));
    }
    for (const Real special : {std::numeric_limits<Real>::quiet_NaN(), std::numeric_limits<Real>::infinity()}) {
      auto wrong = right;
      wrong.back().imag(special);
      EXPECT_FALSE(batch.judge(wrong).passed) << name;
    }
  }
}

TEST(ContractionVerify, FailsASmallErrorInAnyDegreeAndAnyNan) {
  expect_small_errors_to_fail<float>("float", 1e-3F);
  expect_small_errors_to_fail<double>("double", 1e-10);
}

TEST(ContractionVerify, DividesTheShiftByTheUnit) {
  const HostChunk batch("contraction", {{"coefficients", expansions({4}, {1, 0, 0, 0})},
                                        {"shifts", integers({3}, {0, 0, 6})},
                                        {"length_unit", integers({}, {2})}});
  EXPECT_TRUE(batch.judge(ComplexDoubles{1, 0, 3, 0}).passed);
  EXPECT_FALSE(batch.judge(ComplexDoubles{1, 0, 6, 0}).passed);
}

TEST(ContractionVerify, AnUnderflowPointsToTheLengthUnit) {
  ComplexFloats in(9);
  in[0] = 1;
  const HostChunk batch(
      "contraction", {{"coefficients", array_of(DType::complex64, {9}, in)}, {"shifts", doubles({3}, {0, 0, 1e-22})}});
  ComplexFloats out = in;
  out[2] = 1e-22F;
  EXPECT_THAT([&] { batch.judge(out); }, testing::ThrowsMessage<InputError>(
                                             HasSubstr("length_unit: the translation of row 0 underflows a float")));

  // Degree 0 of this L2L is of a fair size, 1e-14, but comes from the square of the shift.
  ComplexFloats steep(9);
  steep[6] = 1e30F;
  const HostChunk local("contraction", {{"operator", "l2l"},
                                        {"coefficients", array_of(DType::complex64, {9}, steep)},
                                        {"shifts", doubles({3}, {0, 0, 1e-22})}});
  EXPECT_THAT([&] { local.judge(steep); }, testing::ThrowsMessage<InputError>(HasSubstr("underflows")));

  // Tiny numbers that are right, and degrees that are truly zero, pass.
  in[0] = 1e-35F;
  const HostChunk unmoved("contraction",
                          {{"coefficients", array_of(DType::complex64, {9}, in)}, {"shifts", doubles({3}, {0, 0, 0})}});
  EXPECT_TRUE(unmoved.judge(in).passed);
}

TEST(ContractionVerify, AnOverflowPointsToTheLengthUnit) {
  const HostChunk batch(
      "contraction",
      {{"operator", "m2l"}, {"order", 20}, {"precision", "float"}, {"shifts", doubles({2, 3}, {3, 0, 0, 0, 1e-3, 0})}});
  const ComplexFloats out(2 * 441, std::numeric_limits<float>::infinity());
  EXPECT_THAT([&] { batch.judge(out); },
              testing::ThrowsMessage<InputError>(StartsWith("deck.yaml:1: length_unit: the translation of row 1")));
}

TEST(ContractionKeys, DefaultsAndSingleArraysGiveTheShape) {
  EXPECT_EQ(contraction_layout({}).output_shape, (Shape{10'000, 121}));
  EXPECT_EQ(contraction_layout({}).output_dtype, DType::complex128);
  EXPECT_EQ(contraction_layout({{"size", 3201}, {"order", 1}, {"precision", "float"}}).output_shape, (Shape{101, 4}));
  EXPECT_EQ(contraction_layout({{"shifts", random_array(DType::int8, {7, 3})}}).units, 7);
  EXPECT_EQ(contraction_layout({{"length_unit", doubles({2}, {1, 2})}}).inputs.size(), 3U);
  EXPECT_EQ(contraction_layout({{"coefficients", zero_expansions({9})}, {"order", 2}}).output_shape, Shape{9});
  EXPECT_EQ(contraction_layout({{"shift_count", 1}}).inputs.size(), 1U);
  EXPECT_EQ(contraction_layout({{"shifts", doubles({1, 3}, {1, 2, 3})}, {"count", 5}}).inputs.size(), 1U);
}

TEST(ContractionKeys, ConflictsAndWrongShapesNameTheKeyAndLine) {
  const auto given = std::pair<std::string, Value>{"coefficients", zero_expansions({2, 9})};
  EXPECT_EQ(contraction_refusal({given, {"order", 3}}),
            "deck.yaml:3: order: conflicts with `coefficients`: x.npy is complex128 [2, 9], which makes it 2");
  EXPECT_THAT(contraction_refusal({given, {"count", 3}}), StartsWith("deck.yaml:3: count: conflicts"));
  EXPECT_THAT(contraction_refusal({given, {"precision", "float"}}), StartsWith("deck.yaml:3: precision: conflicts"));
  EXPECT_THAT(contraction_refusal({given, {"size", 3}}), StartsWith("deck.yaml:3: size: conflicts"));
  EXPECT_THAT(contraction_refusal({{"size", 3}, {"count", 3}}), StartsWith("deck.yaml:2: size: conflicts"));
  EXPECT_THAT(contraction_refusal({{"shifts", doubles({3}, {1, 2, 3})}, {"shift_count", 8}}), HasSubstr("conflicts"));
  EXPECT_THAT(contraction_refusal({given, {"shifts", random_array(DType::float32, {3, 3})}}),
              AllOf(StartsWith("deck.yaml:3: shifts:"), HasSubstr("[3, 3]"), HasSubstr("[2, 3]")));
  EXPECT_THAT(contraction_refusal({given, {"length_unit", doubles({3}, {1, 1, 1})}}), HasSubstr("a number, or [2]"));
  EXPECT_THAT(contraction_refusal({{"shifts", zero_expansions({3})}}), HasSubstr("must be real"));
  EXPECT_THAT(contraction_refusal({{"coefficients", doubles({1}, {1})}}), HasSubstr("must be complex"));
  EXPECT_THAT(contraction_refusal({{"coefficients", zero_expansions({2, 8})}}), HasSubstr("coefficients, not 8"));
  EXPECT_THAT(contraction_refusal({{"coefficients", zero_expansions({2, 0})}}), HasSubstr("coefficients, not 0"));
  EXPECT_THAT(contraction_refusal({{"coefficients", zero_expansions({1, 1, 4})}}), HasSubstr("[1, 1, 4]"));
  EXPECT_THAT(contraction_refusal({{"coefficients", zero_expansions({1024})}}), HasSubstr("highest order is 30"));
}

TEST(ContractionKeys, BadDataIsNamedByItsPlaceInTheWholeArray) {
  const Span tail{1, 2};
  EXPECT_EQ(refusal("contraction", {{"shifts", doubles({3, 3}, {1, 1, 1, 1, 1, 1, 1, NAN, 1})}}, tail),
            "deck.yaml:2: shifts: x.npy has nan at [2, 1]; shifts must be finite");
  EXPECT_THAT(
      refusal("contraction", {{"operator", "m2l"}, {"shifts", doubles({3, 3}, {1, 1, 1, 0, 0, 1, 0, 0, 0})}}, tail),
      StartsWith("deck.yaml:3: shifts: row 2 of x.npy is zero"));
  EXPECT_THAT(contraction_refusal({{"operator", "m2l"}, {"shifts", doubles({3}, {0, 0, 0})}}), HasSubstr("is zero"));
  EXPECT_THAT(refusal("contraction", {{"coefficients", expansions({3, 1}, {1, 1, {1, INFINITY}})}}, tail),
              HasSubstr("inf at [2, 0]"));
  EXPECT_THAT(refusal("contraction", {{"length_unit", doubles({3}, {1, 1, -2})}}, tail),
              StartsWith("deck.yaml:2: length_unit: x.npy has -2 at [2]"));
  for (const double unit : {0.0, -1.0, 1e-60, double{NAN}}) {
    EXPECT_THAT(contraction_refusal({{"length_unit", doubles({}, {unit})}, {"precision", "float"}}),
                HasSubstr("is not a positive float32"));
  }
}

TEST(ContractionKeys, RealSymmetryAllowsRoundingAndNothingMore) {
  const auto real = [](const ComplexDoubles& row) {
    return Settings{{"coefficients", expansions({4}, row)}, {"symmetry", "real"}};
  };
  EXPECT_NO_THROW(HostChunk("contraction", real({1, {0.5, 0.25}, {1, 1e-16}, {0.5 + 1e-15, -0.25}})));
  EXPECT_NO_THROW(HostChunk("contraction", real({1, 1e-17, 0, -2e-17})));
  EXPECT_THAT(contraction_refusal(real({1, {0.5, 0.25}, 1, {-0.5, 0.25}})),
              HasSubstr("at [1]; `symmetry: real` needs C(1, -1) = conj C(1, 1) = -0.5-0.25i"));
  EXPECT_THAT(contraction_refusal(real({{1, 1e-9}, 0, 1, 0})), HasSubstr("C(0, 0)"));
}

TEST(ContractionGenerator, GivesAsManyShiftsAsAskedOfTheRightLengths) {
  for (const std::string op : {"m2m", "m2l"}) {
    for (const std::size_t different : {2, 8, 316, 512, 513}) {
      const Settings settings{{"operator", op},
                              {"order", 0},
                              {"count", 700},
                              {"shift_count", static_cast<std::int64_t>(different)},
                              {"length_unit", doubles({}, {4})}};
      const HostChunk batch("contraction", settings);
      std::set<greengard::Vector> seen;
      for (const double* d = batch.input<double>(1); d < batch.input<double>(1) + 2100; d += 3) {
        seen.insert({d[0] / 4, d[1] / 4, d[2] / 4});
      }
      EXPECT_EQ(seen.size(), different);
      for (const auto& shift : seen) {
        EXPECT_GE(greengard::length(shift), op == "m2l" ? 2 : 0.25);
        EXPECT_LE(greengard::length(shift), op == "m2l" ? 5.2 : 0.87);
      }
      EXPECT_EQ(count_shifts(contraction_inputs(make_case("contraction", settings))), std::min<int>(different, 513));
    }
  }
}

TEST(ContractionGenerator, AnySpanAloneGivesTheSameValues) {
  const WorkLayout layout = contraction_layout(
      {{"order", 2}, {"symmetry", "real"}, {"length_unit", random_array(DType::float64, {9}, 1, 2)}});
  for (const ArrayPtr& array : layout.inputs) {
    const std::vector<std::byte> whole = read_all<std::byte>(*array);
    const std::int64_t bytes = size_of(array->dtype());
    const Span span{2, array->size() - 4};
    std::vector<std::byte> part(span.count * bytes);
    array->read(span, part.data());
    EXPECT_TRUE(std::equal(part.begin(), part.end(), whole.begin() + span.first * bytes));
  }
}

}  // namespace
}  // namespace perch::test
