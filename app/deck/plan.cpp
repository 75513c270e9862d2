#include "deck/plan.hpp"

#include <fmt/format.h>

#include <algorithm>

#include <perch/engine/names.hpp>

#include "deck/layer.hpp"
#include "deck/limits.hpp"
#include "deck/values.hpp"

namespace perch::app {
namespace {

using KeysByWorkload = std::map<const Workload*, Keys>;

/// The layers that apply to a case, in rising order of precedence.
using Layers = std::vector<const Layer*>;

bool names_workload(const Assignment& assignment) { return engine::same_name(assignment.name, "workload"); }

/// Throws for the first key of a layer that none of these workloads has.
void check_keys(const Layer& layer, const Workloads& workloads, const KeysByWorkload& keys) {
  for (const Assignment& assignment : layer) {
    const auto has_key = [&](const Workload* each) { return find_key(keys.at(each), assignment.name) != nullptr; };
    if (std::any_of(workloads.begin(), workloads.end(), has_key)) continue;
    std::vector<std::string> choices;
    for (const Workload* workload : workloads) {
      for (const Key& spec : keys.at(workload)) {
        if (std::count(choices.begin(), choices.end(), spec.name) == 0) choices.push_back(spec.name);
      }
    }
    if (!assignment.swept) choices.push_back(sweep_key().name);
    if (!assignment.swept && assignment.key->source->is_file) choices.push_back(cases_key().name);
    const char* hint = assignment.value->anchored ? ". To hold anchors, use a top-level key that starts with x-" : "";
    throw assignment.key->error("", engine::unknown_name("key", assignment.name, choices) + hint);
  }
}

/// The assignment of `workload` with the highest precedence, or null.
const Assignment* workload_assignment(const Layers& layers) {
  const Assignment* found = nullptr;
  for (const Layer* layer : layers) {
    for (const Assignment& assignment : *layer) {
      if (names_workload(assignment) && assignment.member.empty()) found = &assignment;
    }
  }
  return found;
}

KeyValue bind_key(const Assignment& assignment, const Key& spec) {
  KeyValue key_value{spec.name, &spec, nullptr, assignment.key, assignment.value, assignment.swept};
  if (assignment.swept && spec.name == "name") throw assignment.key->error(spec.name, "this key cannot be swept");
  if (assignment.member.empty()) return key_value;
  const Keys& nested = nested_keys(spec.kind);
  if (nested.empty()) {
    throw assignment.key->error(spec.name, "takes " + expectation(spec) + ", so has no key " + assignment.member);
  }
  key_value.member = find_key(nested, assignment.member);
  if (key_value.member == nullptr) {
    throw assignment.key->error(spec.name, engine::unknown_name("key", assignment.member, key_names(nested)));
  }
  key_value.key += "." + key_value.member->name;
  return key_value;
}

/// Whether a key from a later layer overrides an earlier one. A whole array in a case keeps the deck's sweep over one
/// of that array's keys, but one from --set ends the sweep.
bool replaces(const KeyValue& later, const KeyValue& earlier) {
  if (later.spec != earlier.spec) return false;
  if (later.member == earlier.member) return true;
  return later.member == nullptr && (!earlier.swept || !later.key_node->source->is_file);
}

void apply_layer(const Layer& layer, const Keys& keys, std::vector<KeyValue>& key_values) {
  const auto erase_if = [](std::vector<KeyValue>& from, const auto& condition) {
    from.erase(std::remove_if(from.begin(), from.end(), condition), from.end());
  };
  std::vector<KeyValue> added;
  for (const Assignment& assignment : layer) {
    const Key* spec = find_key(keys, assignment.name);
    if (spec == nullptr) continue;
    const KeyValue key_value = bind_key(assignment, *spec);
    if (names_workload(assignment)) continue;
    for (const KeyValue& other : added) {
      if (other.key != key_value.key || other.swept != key_value.swept) continue;
      throw key_value.key_node->error(key_value.key,
                                      "duplicate key; it is also at " + to_string(other.key_node->where()));
    }
    erase_if(key_values, [&](const KeyValue& earlier) { return replaces(key_value, earlier); });
    erase_if(added, [&](const KeyValue& unswept) { return unswept.key == key_value.key; });
    added.push_back(key_value);
  }
  key_values.insert(key_values.end(), added.begin(), added.end());
}

InputError too_many_cases(const Node& place, const std::string& key) {
  return place.error(key, fmt::format("the deck makes more than the limit of {} cases", deck_limits::cases));
}

std::size_t count_cases(const std::vector<KeyValue>& key_values) {
  std::size_t count = 1;
  for (const KeyValue& key_value : key_values) {
    if (key_value.swept) count *= key_value.value->items.size();
    if (count > deck_limits::cases) throw too_many_cases(*key_value.value, key_value.key);
  }
  return count;
}

/// Throws if a default or a --set applies to keys of one name but different kinds, as `count` is in two workloads.
void check_one_meaning(const std::vector<CaseFamily>& families) {
  std::map<const Node*, std::pair<KeyKind, const Workload*>> meanings;
  const auto kind_of = [](KeyKind kind) { return kind == KeyKind::bytes ? KeyKind::array : kind; };
  for (const CaseFamily& family : families) {
    for (const KeyValue& key_value : family.key_values) {
      const KeyKind kind = kind_of(key_value.spec->kind);
      const auto [first_kind, first] =
          meanings.try_emplace(key_value.key_node.get(), kind, family.workload).first->second;
      if (first_kind == kind) continue;
      throw key_value.key_node->error(
          key_value.key, fmt::format("means one thing in {} and another in {}; give it in the cases that need it",
                                     first->name(), family.workload->name()));
    }
  }
}

/// The maps that are the deck's cases: those under `cases`, or else the deck itself.
std::vector<NodePtr> case_entries(const NodePtr& root) {
  if (!root->is(Node::Kind::map)) {
    throw root->error("", "expected a deck, with keys such as \"workload: NAME\", found " + describe(*root));
  }
  if (const Node* format = root->find(format_key().name)) {
    const DeckValue version(format_key(), *format, format_key().name);
    if (version.number(*format).value != static_cast<double>(format_key().max)) {
      throw version.error(fmt::format("this Perch reads decks of format {}, not {}", format_key().max, format->text));
    }
  }
  const Key& spec = cases_key();
  const Node* cases = root->find(spec.name);
  if (cases == nullptr) return {root};
  if (cases->items.empty()) throw DeckValue(spec, *cases, spec.name).mismatch();
  for (const auto& entry : cases->items) {
    if (!entry->is(Node::Kind::map)) throw DeckValue(spec, *entry, spec.name).mismatch();
  }
  return cases->items;
}

}  // namespace

DeckPlan::DeckPlan(const NodePtr& root, const std::vector<std::string>& overrides, const Workloads& workloads) {
  const Keys common = common_keys(workloads);
  const Key& workload_key = *find_key(common, "workload");
  for (const Workload* workload : workloads) {
    Keys& keys = keys_[workload] = common;
    for (Key& key : workload_keys(*workload)) keys.push_back(std::move(key));
  }

  const std::vector<NodePtr> entries = case_entries(root);
  const Layer defaults = layer_of_map(*root, true);
  std::vector<Layer> set_layers;
  set_layers.reserve(overrides.size());
  for (const auto& text : overrides) set_layers.push_back(layer_of_override(text));

  Workloads in_deck;
  std::size_t total = 0;
  for (std::size_t index = 0; index < entries.size(); ++index) {
    const NodePtr& entry = entries[index];
    const Layer own = entry == root ? Layer() : layer_of_map(*entry, false);
    Layers layers{&defaults, &own};
    for (const Layer& layer : set_layers) layers.push_back(&layer);

    const Assignment* named = workload_assignment(layers);
    if (named == nullptr) {
      for (const Layer* layer : layers) check_keys(*layer, workloads, keys_);
      throw entry->error(workload_key.name, "this key is missing; it takes " + expectation(workload_key));
    }
    Workloads in_entry;
    for (const NodePtr& name : named->swept ? named->value->items : std::vector{named->value}) {
      const Workload* workload = workloads[DeckValue(workload_key, *name, workload_key.name).choice_index()];
      CaseFamily family{workload, entry, index, named->swept, {}};
      for (const Layer* layer : layers) apply_layer(*layer, keys_[workload], family.key_values);
      family.count = count_cases(family.key_values);
      total += family.count;
      if (total > deck_limits::cases) throw too_many_cases(*entry, "");
      families_.push_back(std::move(family));
      in_entry.push_back(workload);
      if (std::count(in_deck.begin(), in_deck.end(), workload) == 0) in_deck.push_back(workload);
    }
    check_keys(own, in_entry, keys_);
  }
  check_one_meaning(families_);
  check_keys(defaults, in_deck, keys_);
  for (const Layer& layer : set_layers) check_keys(layer, in_deck, keys_);
}

}  // namespace perch::app
