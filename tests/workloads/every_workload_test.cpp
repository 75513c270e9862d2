// Driven by the list of workloads and their axes, so that a new workload or placement is covered at once.
#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "deck/deck.hpp"
#include "run/chunk.hpp"
#include "run/run_case.hpp"
#include "run/variants.hpp"
#include "support.hpp"
#include "workloads/harness.hpp"
#include "workloads/workloads.hpp"

namespace perch::test {
namespace {

/// Small cases that between them allow every value of every axis, in each precision.
std::vector<Settings> small_cases(const std::string& workload) {
  const auto translation = [](const char* op, const char* precision, const char* symmetry = "none") {
    return Settings{{"operator", op}, {"precision", precision}, {"symmetry", symmetry}, {"order", 2},
                    {"count", 37},    {"shift_count", 8}};
  };
  const auto lookup = [](DType value) {
    return Settings{{"table", random_bytes_as(value, {8})}, {"indices", random_array(DType::uint8, {1001})}};
  };
  const auto sum = [](DType dtype, const Shape& addend) {
    return Settings{{"array", random_array(dtype, {251, 4})}, {"addend", random_array(dtype, addend, 1, 2)}};
  };
  const std::map<std::string, std::vector<Settings>> cases{
      {"contraction",
       {translation("m2m", "float"),
        translation("m2m", "double"),
        translation("m2l", "float"),
        translation("m2l", "double", "real"),
        {{"boxes", 4}, {"order", 2}}}},
      {"lut", {lookup(DType::uint8), lookup(DType::float32), lookup(DType::float64)}},
      {"args", {{{"launches", 4}, {"input", random_array(DType::float32, {101})}}}},
      {"accumulate",
       {sum(DType::float32, {4}), sum(DType::float64, {4}), sum(DType::float32, {251, 4}),
        sum(DType::float64, {251, 4})}},
      {"byte_stream", {{{"input", random_array(DType::uint8, {5001})}, {"count", "GC"}, {"fragment", 1000}}}},
      {"interpolate",
       {{{"values", random_array(DType::float32, {9})}, {"points", random_array(DType::float32, {1001}, 0, 1)}},
        {{"values", random_array(DType::float64, {3, 4})}, {"points", random_array(DType::float64, {101, 2}, 0, 1)}}}},
      {"potential", {{{"count", 60}, {"precision", "float"}}, {{"count", 60}, {"gradient", "true"}}}}};
  return cases.at(workload);
}

class EveryWorkload : public testing::TestWithParam<std::size_t> {
 protected:
  static const Workload& workload() { return *all_workloads()[GetParam()]; }
};

TEST_P(EveryWorkload, DescribesEachKeyAndAxisOnce) {
  std::set<std::string> names;
  for (const Key& key : workload().keys()) EXPECT_TRUE(names.insert(key.name).second && !key.help.empty()) << key.name;
  for (const VariantAxis& axis : workload().axes())
    EXPECT_TRUE(names.insert(axis.name).second && !axis.help.empty()) << axis.name;
  EXPECT_EQ(workload().axes().at(0).name, "placement");
  const std::string manual = read_file(source_path("docs/decks.md"));
  for (const std::string& name : names) EXPECT_THAT(manual, HasSubstr("`" + name + "`"));
}

TEST_P(EveryWorkload, RunsEveryVariantOrSaysWhyNot) {
  for (const Settings& settings : small_cases(workload().name())) {
    Case deck_case = with_all_variants(make_case(workload().name(), settings));
    deck_case.measure = {0.5, 0.001, 1, 1, false};
    const CaseResult result = run_case(plan_case(deck_case, *workload().prepare(deck_case), false), run_context());
    EXPECT_FALSE(result.best.empty());
    for (const VariantResult& variant : result.variants) {
      EXPECT_NE(variant.status, Status::failed) << variant.name << ": " << variant.reason;
      EXPECT_TRUE(variant.status != Status::skipped || !variant.reason.empty()) << variant.name;
    }
  }
}

TEST_P(EveryWorkload, PrefersValuesThatItsAxesHave) {
  const Case deck_case = make_case(workload().name(), small_cases(workload().name()).front());
  const auto kernels = workload().prepare(deck_case)->adapter();
  const std::vector<VariantAxis> axes = workload().axes();
  for (const ParameterValue& placement : axes[0].values) {
    for (std::size_t i = 1; i < axes.size() && axes[i].name != "team"; ++i) {
      const ParameterValue preferred = kernels->preferred(axes[i].name, placement.as<PlacementInfo>());
      if (preferred.empty()) continue;
      EXPECT_THAT(axes[i].value_names(), testing::Contains(preferred.name())) << placement.name();
    }
  }
}

TEST_P(EveryWorkload, FailsAKernelThatDidNotRunOrFlippedABit) {
  for (const Settings& settings : small_cases(workload().name())) {
    const Case deck_case = make_case(workload().name(), settings);
    const auto problem = workload().prepare(deck_case);
    const PlannedCase planned = plan_case(deck_case, *problem, false);
    const Span all{0, problem->layout().units};
    LoadedChunk chunk(*problem, all, run_context());
    const auto passes = [&] {
      problem->check_output(chunk.host());
      return problem->verify(chunk.host(), all).passed;
    };
    const Launch launch = planned.adapter->bind(planned.variants.front().description.options, Purpose::compute,
                                                chunk.queue(), chunk.device());
    chunk.reset_output();
    chunk.fetch_output({all});
    EXPECT_FALSE(passes());
    launch();
    chunk.fetch_output({all});
    EXPECT_TRUE(passes());
    static_cast<std::uint8_t*>(chunk.host().output)[footprint(*problem, all).output - 1] ^= 1;
    EXPECT_FALSE(passes());
  }
}

CaseResult run_briefly(const std::string& workload, const Settings& settings) {
  Case deck_case = make_case(workload, settings);
  deck_case.measure = {0.5, 0.001, 2, 2, false};
  return run_case(plan_case(deck_case, *deck_case.workload->prepare(deck_case), false), run_context());
}

TEST(NeededBytes, LeaveOutTheEntriesThatAreNotRead) {
  const CaseResult result = run_briefly(
      "lut", {{"table", random_array(DType::float32, {1 << 16})}, {"indices", integers({4}, {0, 9, 9, 70})}});
  EXPECT_EQ(result.access.at(0).entries_read, 3);
  EXPECT_EQ(result.variants.at(0).bytes, 4 * 8 + 4 * 4 + 3 * 4);
}

TEST(NeededBytes, LeaveOutTheHalfThatRealSymmetryGives) {
  const auto bytes = [](const char* symmetry) {
    return run_briefly("contraction", {{"operator", "m2l"}, {"order", 10}, {"count", 3}, {"symmetry", symmetry}})
        .variants.at(0)
        .bytes;
  };
  EXPECT_EQ(bytes("none") - bytes("real"), 3 * (3896 - 3016));
}

TEST(NoWork, IsNotTimed) {
  const CaseResult result = run_briefly("lut", {{"indices", integers({0}, {})}});
  EXPECT_THAT(result.verdict, HasSubstr("nothing to time"));
  EXPECT_FALSE(result.variants.at(0).seconds);
  EXPECT_EQ(result.variants.at(0).copy_fraction, 0);
}

INSTANTIATE_TEST_SUITE_P(Workloads, EveryWorkload, testing::Range(std::size_t{0}, all_workloads().size()),
                         [](const auto& test) { return all_workloads()[test.param]->name(); });

/// The decks under inputs/, as "bench/lut".
std::vector<std::string> shipped_decks() {
  std::vector<std::string> decks;
  const std::filesystem::path root = source_path("inputs");
  for (const auto& entry : std::filesystem::recursive_directory_iterator(root)) {
    if (entry.path().extension() == ".yaml") decks.push_back(entry.path().lexically_relative(root).replace_extension());
  }
  std::sort(decks.begin(), decks.end());
  return decks;
}

class ShippedDeck : public testing::TestWithParam<std::string> {};

TEST_P(ShippedDeck, VerifiesOnItsFirstFewUnits) {
  for (Case& deck_case : load_deck(source_path("inputs/" + GetParam() + ".yaml"), {}, all_workloads())) {
    if (deck_case.workload->name() == "args") deck_case.settings["launches"].value = 3;
    if (deck_case.workload->name() == "potential") deck_case.settings["count"].value = 2000;
    const auto problem = deck_case.workload->prepare(deck_case);
    const WorkLayout& layout = problem->layout();
    const std::int64_t few = std::clamp<std::int64_t>(layout.reference_units / 200, 1, 1001);
    EXPECT_TRUE(variants_verify(deck_case, Span{0, std::min(layout.units, few)})) << deck_case.name;
  }
}

INSTANTIATE_TEST_SUITE_P(Inputs, ShippedDeck, testing::ValuesIn(shipped_decks()), [](const auto& test) {
  std::string name = test.param;
  std::replace(name.begin(), name.end(), '/', '_');
  return name;
});

}  // namespace
}  // namespace perch::test
