// The workload `potential` with a periodic box, softening and dipoles.

#include <cmath>

#include "support.hpp"
#include "workloads/harness.hpp"

namespace perch::test {
namespace {

Settings with_forces(Settings settings) {
  settings.insert(settings.end(), {{"gradient", "true"}, {"tolerance", 1e-11}});
  return settings;
}

TEST(PotentialReference, HasTheKnownConstantsOfLattices) {
  const HostChunk one("potential", {{"positions", doubles({3}, {0.3, -7, 0.5})},
                                    {"charges", doubles({}, {3})},
                                    {"box", doubles({}, {2})},
                                    {"tolerance", 1e-12}});
  EXPECT_TRUE(one.judge<double>({-1.5 * 2.837297479481}).passed);
  EXPECT_FALSE(one.judge<double>({-1.5 * 2.8372974794}).passed);

  // Three cells of caesium chloride.
  const HostChunk crystal("potential",
                          {{"positions", doubles({6, 3}, {0, 0, 0, 1, 1, 1, 0, 2, 0, 1, 3, 1, 0, 4, 0, 1, 5, 1})},
                           {"charges", doubles({6}, {1, -1, 1, -1, 1, -1})},
                           {"box", doubles({3}, {2, 6, 2})},
                           {"tolerance", 1e-12}});
  const double m = 1.762674773071 / std::sqrt(3);
  EXPECT_TRUE(crystal.judge<double>({-m, m, -m, m, -m, m}).passed);

  // A cubic lattice of dipoles feels Lorentz's field, 4 pi P / 3.
  const HostChunk lorentz("potential", with_forces({{"positions", doubles({3}, {0, 0, 0})},
                                                    {"dipoles", doubles({3}, {3, 0, -6})},
                                                    {"box", doubles({}, {1})}}));
  EXPECT_TRUE(lorentz.judge<double>({0, -4 * M_PI, 0, 8 * M_PI}).passed);
  EXPECT_NEAR(lorentz.problem().energy().value_or(0), -30 * M_PI, 1e-12);
  EXPECT_FALSE(lorentz.judge<double>({0, 0, 0, 0}).passed);
}

TEST(PotentialReference, HasTheSplineAndItsDerivatives) {
  // The second ion is at the first one's centre, and the third at half of their radius.
  const HostChunk softened("potential", with_forces({{"positions", doubles({3, 3}, {0, 0, 0, 0, 0, 0, 0, 0, 0.5})},
                                                     {"charges", doubles({3}, {1, 0, 0})},
                                                     {"softening", 1 / 2.8}}));
  EXPECT_TRUE(softened.judge<double>({0, 0, 0, 0, 2.8, 0, 0, 0, 28.0 / 15, 0, 0, -38.0 / 15}).passed);
  EXPECT_FALSE(softened.judge<double>({0, 0, 0, 0, 0, 0, 0, 0, 28.0 / 15, 0, 0, -38.0 / 15}).passed);

  const HostChunk dipole("potential", with_forces({{"positions", doubles({3}, {0, 0, 0})},
                                                   {"dipoles", doubles({3}, {0, 0, 125})},
                                                   {"targets", doubles({3}, {3, 0, 4})}}));
  EXPECT_TRUE(dipole.judge<double>({4, -1.44, 0, -0.92}).passed);
}

struct Combination {
  bool box, softening, dipoles;
};

class PotentialOptions : public testing::TestWithParam<Combination> {};

TEST_P(PotentialOptions, VerifyAtTheSourcesAShareOfThemAndOtherTargets) {
  for (const auto& [precision, tolerance] : {std::pair{"float", 1e-4}, {"double", 1e-8}}) {
    const bool in_float = tolerance > 1e-6;
    Settings settings{{"count", 700},
                      {"precision", precision},
                      {"tolerance", tolerance},
                      {"distribution", in_float ? "plummer" : "cube"}};
    if (GetParam().box) settings.emplace_back("box", doubles({3}, {1, 1.7, 3.1}));
    if (GetParam().softening) settings.emplace_back("softening", 0.03);
    if (GetParam().dipoles) settings.emplace_back("dipoles", random_array(DType::float64, {700, 3}, -0.1, 0.1));
    if (GetParam().dipoles && in_float) settings.emplace_back("charges", random_array(DType::float64, {700}, -1, 1));
    EXPECT_TRUE(all_variants_verify("potential", settings, {}, Span{300, 40})) << precision;
    settings.emplace_back("gradient", "true");
    if (!in_float) settings.emplace_back("targets", random_array(DType::float32, {40, 3}, -2, 2));
    EXPECT_TRUE(all_variants_verify("potential", settings)) << precision;
  }
}

INSTANTIATE_TEST_SUITE_P(Each, PotentialOptions,
                         testing::Values(Combination{true, false, false}, Combination{false, true, false},
                                         Combination{false, false, true}, Combination{true, true, false},
                                         Combination{true, false, true}, Combination{false, true, true},
                                         Combination{true, true, true}),
                         [](const auto& test) {
                           return std::string(test.param.box ? "Box" : "") + (test.param.softening ? "Softening" : "") +
                                  (test.param.dipoles ? "Dipoles" : "");
                         });

TEST(PotentialInABox, VerifiesMassesAndIonsAtTheLimitsOfItsShape) {
  for (const std::vector<double>& sides : {std::vector{0.1, 0.1, 1.0}, {10e20, 1e20, 10e20}}) {
    for (const char* precision : {"float", "double"}) {
      Settings settings{{"count", 150}, {"precision", precision}, {"box", doubles({3}, sides)}, {"tolerance", 1e-5}};
      EXPECT_TRUE(all_variants_verify("potential", settings)) << precision;
      settings.emplace_back("charges", doubles({}, {0.1}));
      EXPECT_TRUE(all_variants_verify("potential", settings)) << precision;
    }
  }
}

TEST(PotentialInABox, NamesTheCauseOfBadInput) {
  const auto refused = [](Settings settings) {
    settings.emplace_back("count", 5);
    return refusal("potential", settings);
  };
  EXPECT_THAT(refused({{"box", doubles({2}, {1, 1})}}), HasSubstr("one side, or the three sides"));
  EXPECT_THAT(refused({{"box", doubles({3}, {1, 0, 1})}}),
              AllOf(StartsWith("deck.yaml:2"), HasSubstr("positive and finite, not 0")));
  EXPECT_THAT(refused({{"box", doubles({3}, {1, 10.5, 1})}}), HasSubstr("10.5 times its shortest; the limit is 10"));
  EXPECT_THAT(refused({{"box", doubles({}, {1})}, {"softening", 0.2}}),
              AllOf(StartsWith("deck.yaml:3"), HasSubstr("the limit is 0.178571")));
  EXPECT_THAT(refused({{"dipoles", doubles({5}, {1, 2, 3, 4, 5})}}), HasSubstr("must be [5, 3]"));
  EXPECT_THAT(refused({{"dipoles", doubles({3}, {0, NAN, 0})}}), HasSubstr("dipoles: x.npy has nan at [1]"));
  EXPECT_THAT(refused({{"dipoles", doubles({3}, {0, 1e-50, 0})}, {"precision", "float"}}),
              HasSubstr("too small for a float"));
}

}  // namespace
}  // namespace perch::test
