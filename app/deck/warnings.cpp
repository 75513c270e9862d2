#include "deck/warnings.hpp"

#include <fmt/format.h>

#include <map>
#include <set>

#include "arrays/output.hpp"
#include "deck/paths.hpp"
#include "model/workload.hpp"

namespace perch::app {
namespace {

using Writers = std::map<std::filesystem::path, const Case*>;

/// Every input is opened before the first case runs, so cases cannot be chained through files.
std::vector<std::string> stale_inputs(const Case& reader, const Writers& writers) {
  std::vector<std::string> warnings;
  for (const auto& [key, setting] : reader.settings) {
    const auto* array = std::get_if<ArrayPtr>(&setting.value);
    if (array == nullptr || (*array)->is_generated() || writers.empty()) continue;
    const auto writer = writers.find(resolved_path((*array)->origin()));
    if (writer == writers.end() || writer->second == &reader) continue;
    warnings.push_back(
        fmt::format("{}: {}: {} is the `output` of \"{}\", but is read as it was before this run; to read the new "
                    "file, run the cases as two decks",
                    to_string(setting.where), key, (*array)->origin(), writer->second->name));
  }
  return warnings;
}

/// Where a case's files may have been read, or will be written, otherwise than was meant.
std::vector<std::string> file_warnings(const Case& deck_case) {
  std::vector<std::string> warnings;
  for (const auto& [key, setting] : deck_case.settings) {
    warnings.insert(warnings.end(), setting.warnings.begin(), setting.warnings.end());
  }
  if (const std::string doubt = doubt_output_ending(deck_case.output); !doubt.empty()) {
    warnings.push_back(to_string(deck_case.output_where) + ": output: " + doubt);
  }
  return warnings;
}

}  // namespace

std::vector<std::string> deck_warnings(const std::vector<Case>& cases) {
  Writers writers;
  for (const Case& deck_case : cases) {
    if (!deck_case.output.empty()) writers.emplace(resolved_path(deck_case.output), &deck_case);
  }
  std::vector<std::string> warnings;
  std::set<std::string> given;
  const auto add = [&](const std::vector<std::string>& found) {
    for (const std::string& warning : found) {
      if (given.insert(warning).second) warnings.push_back(warning);
    }
  };
  for (const Case& deck_case : cases) {
    add(file_warnings(deck_case));
    add(deck_case.workload->warnings(deck_case));
    add(stale_inputs(deck_case, writers));
  }
  return warnings;
}

}  // namespace perch::app
