#include <fmt/format.h>

#include <perch/engine/report/columns.hpp>
#include <perch/engine/report/format.hpp>
#include "cli/commands.hpp"
#include "deck/fields.hpp"

namespace perch::app {
namespace {

constexpr std::size_t help_column = 22;

std::string entry_text(const std::string& name, const std::string& help) {
  return fmt::format("  {:<{}} ", name, help_column - 3) + engine::wrapped(help, help_column).substr(help_column);
}

std::string field_text(const Field& field) {
  // What an array takes has a section of its own.
  const bool is_array = field.form == Field::Form::array || field.form == Field::Form::bytes;
  return entry_text(field.name, field.help + ". Takes " + (is_array ? "an array" : expectation(field)) + ".");
}

std::string placements_text(const VariantAxis& placement) {
  std::string text = "Placements\n";
  for (const ParameterValue& value : placement.values) {
    if (value.holds<PlacementInfo>()) text += entry_text(value.name(), std::string(value.as<PlacementInfo>().summary));
  }
  return text;
}

std::string section_text(const std::string& title, const Fields& fields) {
  std::string text = engine::wrapped(title);
  for (const Field& field : fields) text += field_text(field);
  return text;
}

}  // namespace

void list_command(const Invocation& call) {
  Fields common = common_fields(call.workloads);
  common.push_back(sweep_field());
  common.push_back(cases_field());
  common.push_back(format_field());
  const Field array{"", Field::Form::array, ""};

  std::vector<std::string> sections;
  for (const Workload* workload : call.workloads) {
    sections.push_back(section_text(workload->name() + ": " + workload->summary(), workload_fields(*workload)));
  }
  sections.push_back(placements_text(call.workloads.front()->axes().front()));
  sections.push_back(section_text("Keys of every deck", common));
  sections.push_back(section_text("Keys of measure", nested_fields(Field::Form::measure)));
  sections.push_back(section_text("An array is " + expectation(array) + ". Its keys:", nested_fields(array.form)));
  call.console.print(engine::joined(sections, "\n"));
}

}  // namespace perch::app
