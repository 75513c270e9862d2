// Any bytes are either refused as bad input, or results that every report can show.
#include <perch/core/error.hpp>

#include <perch/engine/report/compare.hpp>
#include <perch/engine/report/files.hpp>
#include <perch/engine/report/text.hpp>
#include "input.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace perch::engine;
  try {
    const Results results = read_results(perch::fuzz::input_file("results.json", data, size));
    for (const auto report : {results_text, results_csv, results_html, results_json}) report(results);
    compare(results, results, 0.05);
  } catch (const perch::Error&) {
    return 0;
  }
  return 0;
}
