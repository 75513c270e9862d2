// Any bytes are either refused as bad input, or results that every report can show.
#include "input.hpp"
#include "report/compare.hpp"
#include "report/csv.hpp"
#include "report/html.hpp"
#include "report/json.hpp"
#include "report/text.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace perch::app;
  try {
    const Results results = read_results(perch::fuzz::input_file("results.json", data, size));
    for (const auto report : {results_text, results_csv, results_html, results_json}) report(results);
    compare(results, results, 0.05);
  } catch (const InputError&) {
    return 0;
  }
  return 0;
}
