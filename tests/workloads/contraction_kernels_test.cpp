#include <complex>
#include <tuple>

#include "workloads/contraction/reference.hpp"
#include "workloads/harness.hpp"

namespace perch::test {
namespace {

const Candidate in_global{{"placement", "global"}};

/// The operator, the symmetry and the precision.
class Translations : public testing::TestWithParam<std::tuple<std::string, std::string, std::string>> {
 protected:
  static bool is_m2l() { return std::get<0>(GetParam()) == "m2l"; }

  static testing::AssertionResult verify(Settings settings, const Candidate& fixed = in_global,
                                         std::optional<Span> units = {}) {
    const auto& [op, symmetry, precision] = GetParam();
    settings.insert(settings.end(), {{"operator", op}, {"symmetry", symmetry}, {"precision", precision}});
    return all_variants_verify("contraction", settings, fixed, units);
  }
};

TEST_P(Translations, EveryOrderInEveryAlgorithm) {
  for (int order = 0; order <= 20; ++order) {
    EXPECT_TRUE(verify({{"order", order}, {"count", order < 8 ? 19 : 3}})) << "order " << order;
  }
  EXPECT_TRUE(verify({{"order", fmm::max_order}, {"count", 3}}));
}

TEST_P(Translations, EveryPlacement) {
  for (const int order : {0, 1, 5, 12}) EXPECT_TRUE(verify({{"order", order}, {"count", 3}}, {})) << "order " << order;
  EXPECT_TRUE(verify({{"order", 20}, {"count", 1}}, {}));
}

TEST_P(Translations, AnyCount) {
  for (const int count : {0, 1, 2, 7, 16, 17, 33, 131, 1031}) {
    EXPECT_TRUE(verify({{"order", 3}, {"count", count}})) << "count " << count;
  }
}

TEST_P(Translations, ShiftsAlongTheAxesAndNoShift) {
  const double s = is_m2l() ? 2.5 : 0.75;
  std::vector<double> shifts{0, 0, s, 0, 0, -s, s, 0, 0, -s, 0, 0, 0, s, 0, 1e-5, 0, s, 1e-25, 1e-25, -s};
  if (!is_m2l()) shifts.insert(shifts.end(), {0, 0, 0, 1e-30, 0, 0});
  const auto rows = static_cast<std::int64_t>(shifts.size() / 3);
  for (const int order : {1, 6, 13}) EXPECT_TRUE(verify({{"order", order}, {"shifts", doubles({rows, 3}, shifts)}}));
}

TEST_P(Translations, SharedAndFewShifts) {
  for (const int different : {1, 2, 8, 316}) {
    EXPECT_TRUE(verify({{"order", 4}, {"count", 2 * different + 5}, {"shift_count", different}})) << different;
  }
  EXPECT_TRUE(verify({{"order", 10}, {"count", 5}, {"shifts", integers({3}, {2, -1, 2})}}));
}

TEST_P(Translations, BoxesOfAnySizeAtOrder20) {
  EXPECT_TRUE(verify({{"order", 20}, {"length_unit", doubles({5}, {1e-6, 1e-3, 0.7, 1e3, 1e6})}}));
  for (const double unit : {1e-6, 1e6}) {
    EXPECT_TRUE(verify({{"order", 20}, {"count", 1}, {"length_unit", doubles({}, {unit})}})) << unit;
  }
}

TEST_P(Translations, OneShiftWithAUnitForEachExpansion) {
  EXPECT_TRUE(verify({{"order", 5}, {"shifts", doubles({3}, {2, 1, -3})}, {"length_unit", doubles({3}, {1, 1.5, 1})}}));
}

TEST_P(Translations, ABatchThatStartsMidWay) {
  EXPECT_TRUE(
      verify({{"order", 4}, {"length_unit", random_array(DType::float64, {60}, 1, 2)}}, in_global, Span{13, 21}));
  EXPECT_TRUE(verify({{"order", 4}, {"count", 60}, {"shift_count", 8}}, in_global, Span{13, 21}));
}

// The worst case for cancellation: every degree of the result comes from the shift alone. For L2L that is a local
// expansion with nothing but its highest degree.
TEST_P(Translations, AChargeAtTheCentre) {
  for (const int order : {17, 18, 19, 20, 26, 27, 30}) {
    const int slots = fmm::coefficient_count(order);
    constexpr int count = 12;
    std::vector<std::complex<double>> in(std::size_t{count} * slots);
    std::vector<double> shifts;
    for (int row = 0; row < count; ++row) {
      in[row * slots + (std::get<0>(GetParam()) == "l2l" ? greengard::slot(order, 0) : 0)] = 1;
      const double s = is_m2l() ? 2 : 0.5;
      shifts.insert(shifts.end(), {(0.7 + 0.03 * row) * s, (0.03 * row - 1) * s, (1.5 - 0.05 * row) * s});
    }
    const ArrayPtr coefficients =
        std::get<2>(GetParam()) == "double"
            ? array_of(DType::complex128, {count, slots}, in)
            : array_of(DType::complex64, {count, slots}, std::vector<std::complex<float>>(in.begin(), in.end()));
    const Candidate fast{{"placement", "global"}, {"algorithm", is_m2l() ? "rotation" : "factored"}};
    EXPECT_TRUE(verify({{"coefficients", coefficients}, {"shifts", doubles({count, 3}, shifts)}},
                       order == 20 ? in_global : fast))
        << "order " << order;
  }
}

INSTANTIATE_TEST_SUITE_P(Contraction, Translations,
                         testing::Combine(testing::Values("m2m", "m2l", "l2l"), testing::Values("none", "real"),
                                          testing::Values("float", "double")),
                         [](const auto& test) {
                           return std::get<0>(test.param) + "_" + std::get<1>(test.param) + "_" +
                                  std::get<2>(test.param);
                         });

}  // namespace
}  // namespace perch::test
