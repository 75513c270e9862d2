#include "deck/layer.hpp"

#include <algorithm>

#include <perch/engine/names.hpp>

#include "deck/values.hpp"
#include "deck/yaml.hpp"

namespace perch::app {
namespace {

Assignment make_assignment(const NodePtr& key, const std::string& text, const NodePtr& value) {
  const auto dot = text.find('.');
  if (dot == std::string::npos || dot + 1 == text.size()) return {key, text, "", value};
  return {key, text.substr(0, dot), text.substr(dot + 1), value};
}

void add_swept(Layer& layer, const NodePtr& key, const std::string& text, const NodePtr& values) {
  if (values->items.empty()) {
    const std::string hint = values->is(Node::Kind::map) ? "; a key within a map is swept as " + text + ".KEY" : "";
    throw values->error(text, "a sweep needs a list of values, found " + describe(*values) + hint);
  }
  layer.push_back(make_assignment(key, text, values));
  layer.back().swept = true;
}

void add_key(Layer& layer, const NodePtr& key, const NodePtr& value) {
  const Assignment whole = make_assignment(key, key->text, value);
  const bool is_sweep = engine::same_name(whole.name, sweep_key().name);
  if (is_sweep && !whole.member.empty()) {
    add_swept(layer, key, whole.member, value);
  } else if (is_sweep) {
    if (!value->is(Node::Kind::map)) throw DeckValue(sweep_key(), *value, sweep_key().name).mismatch();
    for (const auto& entry : value->entries) add_swept(layer, entry.key, entry.key->text, entry.value);
  } else if (engine::same_name(key->text, "measure") && value->is(Node::Kind::map)) {
    for (const auto& entry : value->entries) layer.push_back({entry.key, key->text, entry.key->text, entry.value});
  } else {
    layer.push_back(whole);
  }
}

std::string trimmed_key(const std::string& text) {
  const auto first = text.find_first_not_of(' ');
  return first == std::string::npos ? "" : text.substr(first, text.find_last_not_of(' ') - first + 1);
}

}  // namespace

Layer layer_of_map(const Node& map, bool top_level) {
  Layer layer;
  for (const auto& [key, value] : map.entries) {
    const bool is_cases = engine::same_name(key->text, cases_key().name);
    if (is_cases && !top_level) throw key->error(key->text, "a case cannot hold further cases");
    const bool is_format = engine::same_name(key->text, format_key().name);
    if (top_level && (is_cases || is_format || key->text.rfind("x-", 0) == 0)) continue;
    add_key(layer, key, value);
  }
  std::stable_partition(layer.begin(), layer.end(), [](const Assignment& each) { return !each.swept; });
  return layer;
}

Layer layer_of_override(const std::string& text) {
  const auto equals = text.find('=');
  const std::string key = trimmed_key(text.substr(0, equals));
  if (equals == std::string::npos || key.empty()) {
    throw InputError("--set " + text + ": expected key=value, such as count=1e6");
  }
  const NodePtr value = parse_yaml(text.substr(equals + 1), {"--set", {}, false});
  Layer layer;
  add_key(layer, std::make_shared<const Node>(node_at(*value, Node::Kind::scalar, key)), value);
  return layer;
}

}  // namespace perch::app
