#include "deck/deck.hpp"

#include <fmt/format.h>

#include <map>

#include "deck/case_reader.hpp"
#include "deck/paths.hpp"
#include "deck/yaml.hpp"

namespace perch::app {
namespace {

/// The name that the deck or --set gives a family, or else its workload's.
std::string base_name(const CaseFamily& family, const std::filesystem::path& deck) {
  for (const KeyValue& key_value : family.key_values) {
    if (key_value.key != "name" || key_value.value->removes_key()) continue;
    return DeckValue(*key_value.spec, *key_value.value, key_value.key).text();
  }
  return family.workload_swept ? deck.stem().string() : family.workload->name();
}

/// The group name of each entry of `cases`. Repeats of an inherited name are numbered.
std::map<std::size_t, std::string> group_names(const DeckPlan& plan, const std::filesystem::path& deck) {
  std::map<std::size_t, std::string> groups;
  std::map<std::string, int> uses;
  for (const CaseFamily& family : plan.families()) {
    const auto [group, is_new] = groups.emplace(family.entry_index, base_name(family, deck));
    if (!is_new) continue;
    const Node* own = family.entry->find("name");
    const int use = ++uses[group->second];
    if (use > 1 && (own == nullptr || own->text != group->second)) group->second += fmt::format(" #{}", use);
  }
  return groups;
}

void check_names(const std::vector<Case>& cases) {
  std::map<std::string, const Case*> named;
  for (const Case& deck_case : cases) {
    const auto [earlier, is_new] = named.emplace(deck_case.name, &deck_case);
    if (is_new) continue;
    const std::string other = to_string(earlier->second->where);
    const std::string cause = other == to_string(deck_case.where) ? "a sweep lists one value twice" : "see " + other;
    throw InputError(deck_case.where, "name", fmt::format("two cases are named \"{}\"; {}", deck_case.name, cause));
  }
}

void check_outputs(const std::vector<Case>& cases) {
  std::map<std::filesystem::path, const Case*> writers;
  for (const Case& deck_case : cases) {
    if (deck_case.output.empty()) continue;
    const auto [earlier, is_new] = writers.emplace(resolved_path(deck_case.output), &deck_case);
    if (is_new) continue;
    throw InputError(deck_case.output_where, "output",
                     fmt::format("the cases \"{}\" and \"{}\" would both write {}; put {{name}} or a swept {{key}} in "
                                 "the file's name",
                                 earlier->second->name, deck_case.name, deck_case.output.string()));
  }
}

}  // namespace

std::vector<Case> load_deck(const std::filesystem::path& path, const std::vector<std::string>& overrides,
                            const Workloads& workloads) {
  const DeckPlan plan(read_yaml(path), overrides, workloads);
  const auto groups = group_names(plan, path);
  CaseReader reader;
  std::vector<Case> cases;
  for (const CaseFamily& family : plan.families()) {
    for (std::size_t index = 0; index < family.count; ++index) {
      cases.push_back(reader.read(family, index, groups.at(family.entry_index)));
    }
  }
  check_names(cases);
  check_outputs(cases);
  return cases;
}

}  // namespace perch::app
