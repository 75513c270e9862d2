#include <perch/engine/report/files.hpp>

#include <cmath>
#include <cstdlib>
#include <sstream>

#include "inspect/process.hpp"
#include "report/results.hpp"
#include "support.hpp"

namespace perch::engine {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

constexpr const char* hostile_text = "</title>\"'><script>document.title='x'</script><img src=x>&amp;\xff";

TEST(Html, PutsVerdictsFirstThenRankedBars) {
  const std::string html = results_html(test::example_results());
  EXPECT_LT(html.find("Use random_access."), html.find("<svg"));
  EXPECT_THAT(html, ContainsRegex(
                        "<th>scratch <span[^>]*>tied.*<th>random_access <span[^>]*>best.*<th>global<.*<th>constant<"));
  EXPECT_THAT(html, HasSubstr("Failed: private"));
  // `global` reaches two thirds of the ceiling.
  EXPECT_THAT(html, ContainsRegex("<th>global<[^\n]*width=\"64.10%\"[^\n]*class=\"ceiling\" x1=\"96.15%\""));
}

TEST(Html, MapsTwoNumericKeysByLetterAndColour) {
  const std::string html = results_html(test::example_sweep());
  EXPECT_EQ(test::occurrences(html, R"(<span class="badge s0">A</span><b>scratch</b><small>)"), 8);
  EXPECT_EQ(test::occurrences(html, R"(<span class="badge s1">B</span><b>constant</b><small>)"), 4);
  EXPECT_THAT(html, HasSubstr(R"(<tr><th>64Ki</th><td class="won s1"><a href="#case-10")"));
  EXPECT_EQ(test::occurrences(html, R"(<svg class="curves")"), 3);
  EXPECT_EQ(test::occurrences(html, "<polyline"), 9);
}

TEST(Html, DrawsOnlyCurvesForOneNumericKey) {
  Results results = test::example_sweep();
  for (auto& result : results.cases) {
    result.parameters[1].second = "d" + std::to_string(std::get<std::int64_t>(result.parameters[1].second));
  }
  const std::string html = results_html(results);
  EXPECT_THAT(html, Not(HasSubstr(R"(class="map")")));
  EXPECT_THAT(html, HasSubstr("Time per lookup, at distinct=d32"));
}

TEST(Html, CopesWithEmptyAndAbsurdResults) {
  EXPECT_THAT(results_html({}), HasSubstr("No case was finished"));
  Results results = test::example_sweep();
  results.machine.copy_gbs = 0;
  results.cases[0].variants.clear();
  results.cases[1].variants[0].seconds = {0, 0, 0, 0};
  results.cases[2].variants[0].seconds = {1e300, 0, std::nan(""), 0};
  EXPECT_THAT(results_html(results), Not(ContainsRegex("=\"[^\" ]*(nan|inf)")));
}

TEST(Html, KeepsUsersTextAsText) {
  for (const Results& results : {test::example_results(), test::example_sweep()}) {
    EXPECT_THAT(
        results_html(test::with_text_everywhere(results, hostile_text)),
        testing::AllOf(Not(ContainsRegex("<script|<img|\"'>|&amp;|http:|https:|url\\(")), Not(HasSubstr("\xff"))));
  }
}

std::filesystem::path installed_browser() {
  const char* search_path = std::getenv("PATH");
  std::istringstream folders(search_path != nullptr ? search_path : "");
  for (std::string folder; std::getline(folders, folder, ':');) {
    for (const char* name : {"chromium", "chromium-browser", "google-chrome"}) {
      std::filesystem::path program = std::filesystem::path(folder) / name;
      std::error_code ignored;
      if (std::filesystem::is_regular_file(program, ignored)) return program;
    }
  }
  return {};
}

TEST(Html, LaysOutInChromium) {
  const auto browser = installed_browser();
  if (browser.empty()) GTEST_SKIP() << "no chromium, chromium-browser or google-chrome on PATH";
  Results results = test::example_sweep();
  results.cases.push_back(test::with_text_everywhere(test::example_results(), hostile_text).cases[0]);
  const test::TempDir folder;
  folder.write("report.html", results_html(results));
  // The report allows no script, so a page around it does the measuring.
  const auto probe = folder.write("probe.html", R"js(<!DOCTYPE html><iframe src="report.html" width="1200"></iframe>
    <pre></pre><script>onload = () => {
      const page = frames[0].document, all = (selector) => [...page.querySelectorAll(selector)];
      const widths = all("details[open] .bar rect").map((bar) => bar.getBoundingClientRect().width);
      document.querySelector("pre").textContent = [
        "injected", all("script, img").length, "cells", all(".won").filter((cell) => cell.offsetWidth).length,
        "curves", all("polyline").filter((line) => line.getTotalLength()).length,
        "ratio", Math.round(widths[2] / widths[3]), "overflow", page.body.scrollWidth - page.body.clientWidth].join(" ");
    };</script>)js");
  const ProcessOutput output = run_process(
      browser,
      {"--headless", "--no-sandbox", "--disable-gpu", "--disable-dev-shm-usage", "--disable-background-networking",
       "--disable-component-update", "--no-first-run", "--host-resolver-rules=MAP * ~NOTFOUND", "--no-proxy-server",
       "--allow-file-access-from-files", "--timeout=60000", "--user-data-dir=" + (folder / "profile").string(),
       "--dump-dom", "file://" + probe.string()});
  ASSERT_EQ(output.failure, "");
  EXPECT_THAT(output.out, HasSubstr("<pre>injected 0 cells 12 curves 9 ratio 8 overflow 0</pre>"));
}

}  // namespace
}  // namespace perch::engine
