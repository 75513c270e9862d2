#include <perch/engine/report/text.hpp>

#include <algorithm>
#include <sstream>

#include <perch/engine/report/compare.hpp>
#include <perch/engine/report/files.hpp>
#include <perch/engine/report/format.hpp>
#include "report/results.hpp"

namespace perch::engine {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

TEST(Format, KeepsThreeDigitsAcrossUnits) {
  EXPECT_EQ(duration_text(0.000712), "712 µs");
  EXPECT_EQ(duration_text(0.0009999), "1.00 ms");
  EXPECT_EQ(duration_text(6.6e-13), "0.660 ps");
  EXPECT_EQ(duration_text(0), "0 s");
  EXPECT_EQ(figure_text(3005.4), "3005");
  EXPECT_EQ(percent_text(0.004), "0.4%");
  EXPECT_EQ(size_text(1536), "1.5 KiB");
}

TEST(Format, MakesAnyBytesPrintable) {
  EXPECT_EQ(printable("café 表 🐟"), "café 表 🐟");
  EXPECT_EQ(printable("a\x1b[2J\nb\xc2\x9b"), "a [2J b ");
  EXPECT_EQ(printable("caf\xe9"), "caf\uFFFD");
  EXPECT_EQ(printable("\xed\xa0\x80"), "\uFFFD\uFFFD\uFFFD");
}

TEST(Text, RanksTheVariantsAndMarksTies) {
  const std::string text = case_text(test::example_results().cases[0]);
  EXPECT_THAT(text, ContainsRegex("\n= scratch .*\n\\* random_access .*\n  global .*\n  constant .*twin"));
  EXPECT_THAT(text, ContainsRegex("global +1.00 ms +-0.4% \\+0.4% +1.00 ps +2000 +67% +0\n"));
}

TEST(Text, ExplainsWhatHasNoRow) {
  const std::string text = results_text(test::example_results());
  for (const char* part : {"Example GPU (Cuda)", "copy 3000 GB/s", "FAILED: private (element 7 is 3, not 4)",
                           "Same as global: texture (no texture unit)", "3 reached the precision (30 samples)",
                           "Skipped: registers, shuffle (256 entries; the limit is 16)", "1 dropped as clearly slower",
                           "Cache: streaming", "Wrote out.npy", "Use random_access."}) {
    EXPECT_THAT(text, HasSubstr(part));
  }
}

TEST(Text, ShowsAnUntimedRunWithoutATable) {
  Results results = test::example_results();
  results.interrupted = true;
  results.cases[0].variants.resize(1);
  results.cases[0].variants[0].seconds.reset();
  EXPECT_THAT(results_text(results), testing::AllOf(HasSubstr("Checked, not timed: global"), HasSubstr("interrupted"),
                                                    Not(HasSubstr("interval"))));
}

TEST(Text, OneSampleHasNoIntervalAndNoWinner) {
  Results results = test::example_results();
  for (auto& variant : results.cases[0].variants) {
    if (variant.seconds) variant.seconds->samples = 1;
  }
  EXPECT_THAT(results_text(results),
              testing::AllOf(ContainsRegex("= random_access +712 µs +- "), Not(HasSubstr("* "))));
}

TEST(Reports, AllWarnOfABusyMachine) {
  Results results = test::example_results();
  EXPECT_THAT(results_text(results) + results_html(results), Not(HasSubstr("busy")));
  results.cases[0].busy = 0.25;
  EXPECT_THAT(results_text(results), HasSubstr("the machine is busy: a thread waited for a core for 25%"));
  EXPECT_THAT(results_html(results), ContainsRegex("alert.*the machine is busy"));
  EXPECT_THAT(results_csv(results), HasSubstr("Example GPU,0.25,"));
  EXPECT_THAT(results_json(results), HasSubstr("\"busy\": 0.25"));
}

TEST(Compare, CannotTellIfTheSlowerRunWasBusyOrNothingWasTimed) {
  const Results quiet = test::example_results();
  Results slow = quiet;
  slow.cases[0].variants[0] = test::timed_variant("global", 0.003);
  ASSERT_TRUE(compare(quiet, slow, 0.05).regression);
  slow.cases[0].busy = 0.3;
  EXPECT_FALSE(compare(quiet, slow, 0.05).regression);
  EXPECT_THAT(compare(quiet, slow, 0.05).warnings, testing::Contains(HasSubstr("busy")));
  EXPECT_TRUE(compare(quiet, slow, 0.05).inconclusive);
  EXPECT_THAT(compare(quiet, slow, 0.05).text, AllOf(HasSubstr("Cannot tell"), Not(HasSubstr("No regression"))));
  EXPECT_FALSE(compare(slow, slow, 0.05).inconclusive);

  slow.cases[0].busy = 0;
  slow.machine.copy_gbs /= 3;
  EXPECT_TRUE(compare(quiet, slow, 0.05).inconclusive);
  slow.cases[0].name = "another";
  EXPECT_TRUE(compare(quiet, slow, 0.05).inconclusive);
}

TEST(Text, FitsAHundredColumns) {
  Results results = test::example_results();
  results.cases[0].name = results.cases[0].variants[0].name = std::string(130, 'x');
  for (int i = 0; i < 40; ++i) results.cases[0].verdict += " déjà vu";
  std::istringstream lines(results_text(results));
  for (std::string line; std::getline(lines, line);) {
    EXPECT_LE(std::count_if(line.begin(), line.end(), [](char c) { return (c & 0xC0) != 0x80; }), 100) << line;
  }
  EXPECT_EQ(test::occurrences(lines.str(), "déjà"), 40);
}

TEST(Text, PassesNoEscapeSequenceToTheTerminal) {
  EXPECT_THAT(results_text(test::with_text_everywhere(test::example_results(), "\x1b[2J")), Not(HasSubstr("\x1b")));
}

TEST(Csv, MatchesTheFrozenColumns) {
  const std::string csv = results_csv(test::example_results());
  EXPECT_THAT(csv, testing::StartsWith("case,workload,parameters,variant,options,status,reason,same_as,best,tied,error,"
                                       "bytes,items,seconds_median,seconds_low,seconds_high,samples,stopped,gbs,"
                                       "copy_fraction,bottleneck,cache,backend,device,"));
  EXPECT_EQ(test::occurrences(csv, "\n"), 9);
  EXPECT_THAT(
      csv,
      HasSubstr(R"(,random_access,"placement=random_access, width=16",ok,,,1,0,0,2000000000,1000000000,0.000712,)"));
  EXPECT_THAT(csv, HasSubstr(",texture,,same_as,no texture unit,global,0,0,,0,1000000000,,,,,,,,memory,"));
}

TEST(Csv, HoldsNoFormula) {
  for (const char* formula : {"=X", "+X", "-X", "@X", "\t=X", "\r=X"}) {
    const std::string csv = results_csv(test::with_text_everywhere(test::example_results(), formula));
    EXPECT_THAT(csv, Not(ContainsRegex("(\n|,\"|,)[=+@-]|(\n|,\") +="))) << formula;
    EXPECT_THAT(csv, HasSubstr("\n'" + printable(formula) + "gamma")) << formula;
  }
}

TEST(Csv, QuotesWhatWouldEndACell) {
  Results results = test::example_results();
  results.cases[0].name = "a,\"b\"\nc";
  results.cases[0].workload = "x;=1";
  EXPECT_THAT(results_csv(results), HasSubstr("\n\"a,\"\"b\"\" c\",\"x;=1\","));
}

TEST(InspectionText, ShowsResourcesAccessesAndListings) {
  const MachineCode code{
      40,
      {{Access::global_load, 128, false, 2}, {Access::global_load, 16, false, 1}, {Access::constant_load, 32, true, 8}},
      1,
      "  0000  EXIT\n"};
  CaseInspection inspection{"demo", "lut", 32, {}, {"Something stands out."}, "Something is missing."};
  inspection.variants = {{"constant", {}, Status::ok, "", "", {{{"_Z1kv", 18, 0, 2048, 256, 0.75}, code}}},
                         {"shuffle", {}, Status::skipped, "too large", "", {}}};
  const std::string text = inspection_text(inspection);
  EXPECT_THAT(text, ContainsRegex("constant +18 +0 B +2 KiB +256 +75% +40\n"));
  for (const char* part : {"constant: LDG 2×128 1×16; LDC constant indexed 8×32\n", "Skipped: shuffle (too large)",
                           "- Something stands out.", "Something is missing.", "-- constant: _Z1kv\n  0000  EXIT\n"}) {
    EXPECT_THAT(text, HasSubstr(part));
  }
}

}  // namespace
}  // namespace perch::engine
