#include <perch/engine/report/files.hpp>

#include <cmath>
#include <limits>
#include <nlohmann/json.hpp>

#include <perch/engine/report/text.hpp>
#include "report/results.hpp"
#include "support.hpp"

namespace perch::engine {
namespace {

using testing::HasSubstr;

Results read_text(const std::string& json) {
  const test::TempDir folder;
  return read_results(folder.write("r.json", json));
}

std::string refusal_of(const std::string& json) {
  return test::message_of<Error>([&] { read_text(json); });
}

std::string example_with(const std::string& from, const std::string& to) {
  std::string json = results_json(test::example_results());
  return json.replace(json.find(from), from.size(), to);
}

TEST(Json, ReadsAndRewritesTheFrozenSample) {
  const auto sample = test::source_path("tests/samples/results-v1.json");
  // Fields have been added since, so the file is set against what is written field by field.
  const auto rewritten = nlohmann::json::parse(results_json(read_results(sample)));
  for (const auto& change : nlohmann::json::diff(nlohmann::json::parse(test::read_file(sample)), rewritten)) {
    EXPECT_EQ(change["op"], "add") << change;
  }
  EXPECT_EQ(results_text(read_results(sample)), results_text(test::example_results()));
}

TEST(Json, RoundTripsEveryDigitAndType) {
  Results results = test::example_results();
  results.interrupted = true;
  results.cases[0].variants[0].error = 0.1 + 0.2;
  results.cases[0].items = (std::int64_t{1} << 53) + 1;
  const Results back = read_text(results_json(results));
  EXPECT_TRUE(back.interrupted);
  EXPECT_EQ(back.cases[0].variants[0].error, 0.1 + 0.2);
  EXPECT_EQ(back.cases[0].items, results.cases[0].items);
  EXPECT_EQ(back.cases[0].parameters, results.cases[0].parameters);
  EXPECT_EQ(back.cases[0].variants[0].options, results.cases[0].variants[0].options);
}

TEST(Json, NeedsOnlyTheCoreFieldsAndIgnoresOthers) {
  const Results results = read_text(R"({"format": 1, "peers": [{"name": "x"}],
    "machine": {"backend": "Cuda", "device": "d", "threads": 0, "kokkos": "4.6.1", "copy_gbs": 3005.0},
    "cases": [{"name": "n", "workload": "lut", "parameters": {}, "best": "scratch", "ties": ["global"],
      "bottleneck": "memory", "verdict": "v", "variants": [{"name": "scratch", "options": {"placement": "scratch"},
      "status": "ok", "reason": "", "error": 0.0, "bytes": 2147483648, "copy_fraction": 1.0,
      "seconds": {"median": 0.00071, "low": 0.00071, "high": 0.00072, "samples": 30}}]}]})");
  EXPECT_THAT(results_text(results), testing::ContainsRegex("\\* scratch +710 µs .* 3025 +100%"));
  EXPECT_THAT(results_html(results), HasSubstr("710 µs"));
}

TEST(Json, SurvivesNonFiniteNumbersAndBadText) {
  Results results = test::with_text_everywhere(test::example_results(), "caf\xe9 \"\n[[");
  results.cases[0].variants[7].error = std::numeric_limits<double>::infinity();
  results.cases[0].variants[0].seconds = {std::nan(""), 0, 0, 1};
  const Results back = read_text(results_json(results));
  EXPECT_TRUE(std::isnan(back.cases[0].variants[7].error));
  EXPECT_EQ(back.cases[0].verdict, "caf\uFFFD \"\n[[");
  EXPECT_THAT(results_text(back), HasSubstr("not timed"));
}

TEST(Json, NamesTheFieldThatIsWrong) {
  EXPECT_THAT(refusal_of(example_with("\"format\": 1", "\"format\": 2")), HasSubstr("needs a newer Perch"));
  EXPECT_THAT(refusal_of(example_with("\"ok\"", "\"fine\"")),
              HasSubstr("r.json: cases[0].variants[0].status: expected one of ok, same_as, skipped, failed"));
  EXPECT_THAT(refusal_of(example_with("0.0007,", "\"fast\",")), HasSubstr("twin_seconds.median: expected a number"));
  EXPECT_THAT(refusal_of(example_with("0.0007,", "-1,")), HasSubstr("cannot be negative"));
  EXPECT_THAT(refusal_of(example_with("\"threads\": 0", "\"threads\": 4294967296")), HasSubstr("threads: too large"));
  EXPECT_THAT(refusal_of(example_with("\"variants\"", "\"others\"")), HasSubstr("cases[0]: \"variants\" is missing"));
}

TEST(Json, RefusesDamage) {
  const std::string whole = results_json(test::example_results());
  for (std::size_t size = 0; size < whole.size() - 2; size += 397) {
    EXPECT_THAT(refusal_of(whole.substr(0, size)), HasSubstr("r.json: not valid JSON"));
  }
  EXPECT_THAT(refusal_of("{\"format\": 1e999}"), HasSubstr("not valid JSON"));
  EXPECT_THAT(refusal_of("[1]"), HasSubstr("not a result file"));
}

TEST(Json, RefusesWhatIsPastTheLimits) {
  EXPECT_THAT(refusal_of(std::string(100000, '[')), HasSubstr("more than 32 levels"));
  std::string many = "[";
  for (int i = 0; i < 4'000'000; ++i) many += "0,";
  EXPECT_THAT(refusal_of(many), HasSubstr("more than 4000000 values"));
  std::string wide = "{";
  for (int i = 0; i < 1001; ++i) wide += "\"a\":1,";
  EXPECT_THAT(refusal_of(wide), HasSubstr("more than 1000 fields"));

  const test::TempDir folder;
  std::filesystem::resize_file(folder.write("big.json", ""), std::uintmax_t{129} << 20);
  for (const auto& [name, cause] :
       {std::pair{"big.json", "128 MiB"}, {"none.json", "cannot open"}, {".", "a folder"}}) {
    const auto path = folder / name;
    EXPECT_THAT(test::message_of<Error>([&] { read_results(path); }), HasSubstr(cause));
  }
}

}  // namespace
}  // namespace perch::engine
