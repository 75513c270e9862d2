#include <fmt/format.h>

#include <perch/engine/report/columns.hpp>
#include <perch/engine/report/format.hpp>

#include "cli/commands.hpp"
#include "deck/keys.hpp"
#include "deck/schema.hpp"

namespace perch::app {
namespace {

constexpr std::size_t help_column = 22;

std::string entry_text(const std::string& name, const std::string& help) {
  return fmt::format("  {:<{}} ", name, help_column - 3) + engine::wrapped(help, help_column).substr(help_column);
}

std::string key_text(const Key& key) {
  // The forms of an array are described in their own section.
  const bool is_array = key.kind == KeyKind::array || key.kind == KeyKind::bytes;
  return entry_text(key.name, key.help + ". Takes " + (is_array ? "an array" : expectation(key)) + ".");
}

std::string placements_text(const VariantAxis& placement) {
  std::string text = "Placements\n";
  for (const ParameterValue& value : placement.values) {
    const std::string summary(value.holds<PlacementInfo>() ? value.as<PlacementInfo>().summary : "");
    if (!summary.empty()) text += entry_text(value.name(), summary);
  }
  return text;
}

std::string section_text(const std::string& title, const Keys& keys) {
  std::string text = engine::wrapped(title);
  for (const Key& key : keys) text += key_text(key);
  return text;
}

}  // namespace

void list_command(const Invocation& call) {
  Keys common = common_keys(call.workloads);
  common.push_back(sweep_key());
  common.push_back(cases_key());
  common.push_back(format_key());
  const Key array{"", KeyKind::array, ""};

  std::vector<std::string> sections;
  for (const Workload* workload : call.workloads) {
    sections.push_back(section_text(workload->name() + ": " + workload->summary(), workload_keys(*workload)));
  }
  sections.push_back(placements_text(call.workloads.front()->axes().front()));
  sections.push_back(section_text("Keys of every deck", common));
  sections.push_back(section_text("Keys of measure", nested_keys(KeyKind::measure)));
  sections.push_back(section_text("An array is " + expectation(array) + ". Its keys:", nested_keys(array.kind)));
  call.console.print(engine::joined(sections, "\n"));
}

void schema_command(const Invocation& call) { call.console.print(deck_schema(call.workloads)); }

}  // namespace perch::app
