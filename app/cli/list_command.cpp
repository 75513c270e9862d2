#include <fmt/core.h>

#include "cli/commands.hpp"
#include "deck/fields.hpp"
#include "report/columns.hpp"
#include "report/format.hpp"

namespace perch::app {
namespace {

constexpr std::size_t key_column = 16;

std::string field_text(const Field& field) {
  std::string text = field.help;
  if (!text.empty() && text.back() != '.') text += '.';
  // What an array takes has a section of its own.
  const bool is_array = field.form == Field::Form::array || field.form == Field::Form::bytes;
  text += " Takes " + (is_array ? "an array" : expectation(field)) + ".";
  const std::string name = fmt::format("  {:<{}} ", field.name, key_column - 3);
  return name + wrapped(text, key_column).substr(key_column);
}

std::string section_text(const std::string& title, const Fields& fields) {
  std::string text = wrapped(title);
  for (const Field& field : fields) text += field_text(field);
  return text;
}

}  // namespace

void list_command(const Invocation& call) {
  Fields common = common_fields(call.workloads);
  common.push_back(sweep_field());
  common.push_back(cases_field());
  const Field array{"", Field::Form::array, ""};

  std::vector<std::string> sections;
  for (const Workload* workload : call.workloads) {
    sections.push_back(section_text(workload->name() + ": " + workload->summary(), workload_fields(*workload)));
  }
  sections.push_back(section_text("Keys of every deck", common));
  sections.push_back(section_text("Keys of measure", nested_fields(Field::Form::measure)));
  sections.push_back(section_text("An array is " + expectation(array) + ". Its keys:", nested_fields(array.form)));
  call.console.print(joined(sections, "\n"));
}

}  // namespace perch::app
