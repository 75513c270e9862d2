#include "deck/file_warnings.hpp"

#include "arrays/output.hpp"

namespace perch::app {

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

}  // namespace perch::app
