#include "deck/case_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include <perch/engine/names.hpp>
#include <perch/engine/report/format.hpp>

#include "deck/grid_reader.hpp"

namespace perch::app {
namespace {

/// The value that one case uses for a key, which may be swept.
struct Pick {
  const KeyValue& key_value;
  NodePtr node;
  std::size_t position;  ///< The value's index in the sweep's list.

  DeckValue value() const {
    return {key_value.member != nullptr ? *key_value.member : *key_value.spec, *node, key_value.key};
  }
};

std::vector<Pick> pick_values(const CaseFamily& family, std::size_t index) {
  std::vector<Pick> picks;
  std::size_t stride = family.count;
  for (const KeyValue& key_value : family.key_values) {
    if (!key_value.swept) {
      picks.push_back({key_value, key_value.value, 0});
      continue;
    }
    const auto& items = key_value.value->items;
    stride /= items.size();
    const std::size_t position = index / stride % items.size();
    picks.push_back({key_value, items[position], position});
  }
  return picks;
}

/// A copy of the map `whole` (which may be null) with one key replaced. A path or a list is first expanded to the
/// equivalent map.
NodePtr with_member(const NodePtr& whole, const Pick& pick) {
  const auto key_node = [&](const std::string& name) {
    return std::make_shared<const Node>(node_at(*pick.key_value.key_node, Node::Kind::scalar, name));
  };
  Node map = node_at(whole ? *whole : *pick.key_value.key_node, Node::Kind::map);
  if (whole && whole->is(Node::Kind::map)) {
    map.entries = whole->entries;
  } else if (whole) {
    const Key& spec = *pick.key_value.spec;
    if (spec.kind == KeyKind::measure) throw DeckValue(spec, *whole, spec.name).mismatch();
    map.entries.push_back({key_node(array_source_key(spec, *whole)), whole});
  }
  const std::string& name = pick.key_value.member->name;
  const auto is_member = [&](const Node::Entry& entry) { return engine::same_name(entry.key->text, name); };
  map.entries.erase(std::remove_if(map.entries.begin(), map.entries.end(), is_member), map.entries.end());
  if (!pick.node->removes_key()) map.entries.push_back({key_node(name), pick.node});
  return std::make_shared<const Node>(std::move(map));
}

/// Each key's value, with dotted keys merged in. The Keys lie in one vector, so ordering by address keeps their order.
std::map<const Key*, NodePtr> assemble(const std::vector<Pick>& picks) {
  std::map<const Key*, NodePtr> values;
  for (const Pick& pick : picks) {
    if (pick.key_value.member == nullptr && !pick.node->removes_key()) values[pick.key_value.spec] = pick.node;
  }
  for (const Pick& pick : picks) {
    const Key* spec = pick.key_value.spec;
    if (pick.key_value.member == nullptr || (pick.node->removes_key() && values.count(spec) == 0)) continue;
    values[spec] = with_member(values[spec], pick);
  }
  return values;
}

/// A value as case names and reports show it: a number, or a name in its canonical spelling.
Scalar label_of(const Pick& pick) {
  constexpr std::size_t longest_spelt_out = 64;
  const DeckValue value = pick.value();
  const Node& node = *pick.node;
  if (!node.is(Node::Kind::scalar)) {
    return node.bytes <= longest_spelt_out ? flow_text(node) : fmt::format("#{}", pick.position + 1);
  }
  const KeyKind kind = value.spec().kind;
  if (kind == KeyKind::text) return node.text;
  if (const auto number = parse_deck_number(node.text); number && std::isfinite(number->value)) {
    const auto integer = number->integer();
    return integer ? Scalar(*integer) : Scalar(number->value);
  }
  if (kind == KeyKind::choice) return value.choice();
  if (kind != KeyKind::axis) return node.text;
  const AxisRequest request = value.axis();
  if (request.mode == AxisRequest::Mode::listed) return request.values.front();
  return std::string(request.mode == AxisRequest::Mode::all ? "all" : "auto");
}

MeasureSettings read_measure(const DeckValue& value) {
  MeasureSettings measure;
  std::optional<int> fewest;
  std::optional<int> most;
  for (const DeckValue& member : value.members()) {
    const std::string& name = member.spec().name;
    if (name == "precision") measure.precision = member.real();
    if (name == "budget") measure.budget = member.real();
    if (name == "min_samples") fewest = static_cast<int>(member.integer());
    if (name == "max_samples") most = static_cast<int>(member.integer());
    if (name == "cache") measure.cold = member.choice() == "cold";
  }
  // If the deck gives only one bound, the other's default is adjusted to fit it.
  measure.min_samples = fewest.value_or(std::min(measure.min_samples, most.value_or(measure.min_samples)));
  measure.max_samples = most.value_or(std::max(measure.max_samples, measure.min_samples));
  if (measure.min_samples > measure.max_samples) {
    throw value.error(
        fmt::format("min_samples, {}, is more than max_samples, {}", measure.min_samples, measure.max_samples));
  }
  return measure;
}

/// A placeholder may name any key of the case, so that it still works after --set replaces a sweep by one value.
std::string placeholder_text(const DeckValue& output, const std::string& key, const Case& deck_case,
                             const std::vector<Pick>& picks) {
  if (engine::same_name(key, "name")) return deck_case.name;
  if (engine::same_name(key, "workload")) return deck_case.workload->name();
  std::vector<std::string> choices{"name", "workload"};
  for (const Pick& pick : picks) {
    if (engine::same_name(pick.key_value.key, key)) return engine::scalar_text(label_of(pick));
    if (pick.key_value.swept) choices.push_back(pick.key_value.key);
  }
  throw output.error(engine::unknown_name("placeholder", key, choices));
}

std::filesystem::path output_path(const DeckValue& output, const Case& deck_case, const std::vector<Pick>& picks,
                                  ExpansionBudget& expansion) {
  const std::string& pattern = output.text();
  std::string path;
  for (std::size_t at = 0; at < pattern.size(); ++at) {
    if (pattern[at] != '{') {
      path += pattern[at];
      continue;
    }
    const std::size_t close = pattern.find('}', at);
    if (close == std::string::npos) throw output.error("a placeholder's { is never closed");
    const std::string text = placeholder_text(output, pattern.substr(at + 1, close - at - 1), deck_case, picks);
    expansion.add(text.size(), output.node());
    for (const char letter : text) path += letter == '/' || letter == ' ' ? '_' : letter;
    at = close;
  }
  return output.node().source->folder / path;
}

}  // namespace

Case CaseReader::read(const CaseFamily& family, std::size_t index, const std::string& group) {
  const std::vector<Pick> picks = pick_values(family, index);
  Case deck_case;
  deck_case.workload = family.workload;
  deck_case.where = family.entry->where();
  deck_case.name = deck_case.group = group;
  if (family.workload_swept) deck_case.swept.emplace_back("workload", family.workload->name());
  for (const Pick& pick : picks) {
    if (pick.key_value.swept) deck_case.swept.emplace_back(pick.key_value.key, label_of(pick));
  }
  for (const auto& [key, label] : deck_case.swept) deck_case.name += " " + key + "=" + engine::scalar_text(label);
  expansion_.add(deck_case.name.size(), *family.entry);

  const std::map<const Key*, NodePtr> values = assemble(picks);
  std::vector<DeckValue> arrays;  // Read last, since they depend on the seed and other keys.
  for (const auto& [spec, node] : values) {
    const DeckValue value(*spec, *node, spec->name);
    if (spec->name == "seed") {
      deck_case.seed = static_cast<std::uint64_t>(value.integer());
      deck_case.has_seed = true;
    } else if (spec->name == "measure") {
      deck_case.measure = read_measure(value);
    } else if (spec->name == "output") {
      deck_case.output = output_path(value, deck_case, picks, expansion_);
      deck_case.output_where = node->where();
    } else if (spec->kind == KeyKind::array || spec->kind == KeyKind::bytes || spec->kind == KeyKind::grid) {
      arrays.push_back(value);
    } else if (spec->name != "name") {
      read_setting(value, deck_case);
    }
  }
  for (const DeckValue& value : arrays) {
    if (value.spec().kind == KeyKind::grid) {
      read_grid(value, arrays_, deck_case);
    } else {
      deck_case.settings[value.key()] = arrays_.read(value, deck_case);
    }
  }
  arrays_.forbid_output_of(deck_case);
  return deck_case;
}

void CaseReader::read_setting(const DeckValue& value, Case& deck_case) {
  const auto set = [&](Value setting) { deck_case.settings[value.key()] = {std::move(setting), value.node().where()}; };
  const KeyKind kind = value.spec().kind;
  expansion_.add(value.node().bytes, value.node());
  if (kind == KeyKind::axis) deck_case.axes[value.key()] = value.axis();
  if (kind == KeyKind::integer) set(value.integer());
  if (kind == KeyKind::real) set(value.real());
  if (kind == KeyKind::choice) set(value.choice());
  if (kind == KeyKind::text) set(value.text());
  if (kind == KeyKind::lists) set(value.lists());
}

}  // namespace perch::app
