#include <perch/engine/report/files.hpp>

#include <cmath>

#include <perch/engine/report/format.hpp>
#include <perch/engine/report/summary.hpp>

namespace perch::engine {
namespace {

std::string csv_text(std::string_view raw) {
  std::string text = printable(raw);
  // A spreadsheet runs a cell that starts with one of these, quoted or not. The apostrophe makes it text.
  const std::size_t first = text.find_first_not_of(' ');
  if (first != std::string::npos && std::string_view("=+-@").find(text[first]) != std::string_view::npos) {
    text.insert(0, "'");
  }
  // Semicolons too: in many locales a spreadsheet would start a new cell there.
  if (text.find_first_of(",;\"") == std::string::npos) return text;
  std::string quoted = "\"";
  for (const char c : text) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + "\"";
}

std::string csv_number(double value) { return std::isfinite(value) ? scalar_text(value) : ""; }

/// Column names and cells side by side, so that they cannot drift apart.
std::vector<std::pair<std::string, std::string>> csv_cells(const Machine& machine, const CaseResult& result,
                                                           const VariantResult& variant) {
  const Timing* timed = timing_of(variant);
  const Timing seconds = timed != nullptr ? *timed : Timing{};
  const auto if_timed = [timed](double value) { return timed != nullptr ? csv_number(value) : ""; };
  const auto if_known = [&variant](double value) { return variant.registers > 0 ? csv_number(value) : ""; };
  const bool ran = variant.status == Status::ok || variant.status == Status::failed;
  const Standing place = standing(result, variant);
  Parameters options;
  for (const auto& [name, value] : variant.options.parameters) options.emplace_back(name, value.name());
  return {{"case", csv_text(result.name)},
          {"workload", csv_text(result.workload)},
          {"parameters", csv_text(parameters_text(result.parameters))},
          {"variant", csv_text(variant.name)},
          {"options", csv_text(parameters_text(options))},
          {"status", name_of(variant.status)},
          {"reason", csv_text(variant.reason)},
          {"same_as", csv_text(variant.same_as)},
          {"best", place == Standing::best ? "1" : "0"},
          {"tied", place == Standing::tied ? "1" : "0"},
          {"error", ran ? csv_number(variant.error) : ""},
          {"bytes", std::to_string(variant.bytes)},
          {"items", std::to_string(result.items)},
          {"seconds_median", if_timed(seconds.median)},
          {"seconds_low", if_timed(seconds.low)},
          {"seconds_high", if_timed(seconds.high)},
          {"samples", if_timed(seconds.samples)},
          {"stopped", name_of(variant.stopped)},
          {"gbs", timed != nullptr ? csv_number(gigabytes_per_second(variant, seconds)) : ""},
          {"copy_fraction", if_timed(variant.copy_fraction)},
          {"bottleneck", name_of(result.bottleneck)},
          {"cache", name_of(result.cache)},
          {"backend", csv_text(machine.backend)},
          {"device", csv_text(machine.device)},
          {"busy", csv_number(result.busy)},
          {"registers", if_known(variant.registers)},
          {"local_bytes", if_known(static_cast<double>(variant.local_bytes))},
          {"occupancy", if_known(variant.occupancy)},
          {"pass_share", ran ? csv_number(variant.pass_share) : ""},
          {"setup_seconds", ran ? csv_number(variant.setup_seconds) : ""}};
}

}  // namespace

std::string results_csv(const Results& results) {
  std::vector<std::string> line;
  for (const auto& cell : csv_cells({}, {}, {})) line.push_back(cell.first);
  std::string text = joined(line, ",") + "\n";
  for (const auto& result : results.cases) {
    for (const auto& variant : result.variants) {
      line.clear();
      for (const auto& cell : csv_cells(results.machine, result, variant)) line.push_back(cell.second);
      text += joined(line, ",") + "\n";
    }
  }
  return text;
}

}  // namespace perch::engine
