#include "deck/values.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include <perch/engine/names.hpp>

#include "deck/limits.hpp"

namespace perch::app {

InputError DeckValue::mismatch() const {
  return error("expected " + expectation(spec_) + ", found " + describe(node_));
}

DeckNumber DeckValue::number(const Node& item) const {
  const auto number = parse_deck_number(item.text);
  if (!number) throw item.error(key_, "expected a number, found " + describe(item));
  return *number;
}

std::int64_t DeckValue::integer() const {
  const auto number = parse_deck_number(node_.text);
  const auto value = number ? number->integer() : std::nullopt;
  if (!value || *value < spec_.min || *value > spec_.max) throw mismatch();
  return *value;
}

double DeckValue::real() const {
  const auto number = parse_deck_number(node_.text);
  if (!number || !std::isfinite(number->value)) throw mismatch();
  if (spec_.has_min() && number->value < static_cast<double>(spec_.min)) throw mismatch();
  if (spec_.has_max() && number->value > static_cast<double>(spec_.max)) throw mismatch();
  return number->value;
}

const std::string& DeckValue::text() const {
  if (node_.text.empty()) throw mismatch();
  return node_.text;
}

std::filesystem::path DeckValue::path() const { return node_.source->folder / text(); }

std::size_t DeckValue::choice_index() const {
  if (!node_.is(Node::Kind::scalar)) throw mismatch();
  std::string name = node_.text;
  if (const auto number = parse_deck_number(name); number && number->integer()) {
    name = std::to_string(*number->integer());
  }
  for (const auto& [alias, meaning] : spec_.aliases) {
    if (engine::same_name(alias, name)) name = meaning;
  }
  for (std::size_t i = 0; i < spec_.choices.size(); ++i) {
    if (engine::same_name(spec_.choices[i], name)) return i;
  }
  throw error(engine::unknown_name("value", node_.text, spec_.choices));
}

const std::string& DeckValue::choice() const { return spec_.choices[choice_index()]; }

Shape DeckValue::shape() const {
  static const Key extent{"", KeyKind::integer, ""};
  Shape shape;
  if (!node_.is(Node::Kind::list)) shape.push_back(DeckValue(extent, node_, key_).integer());
  for (const auto& item : node_.items) shape.push_back(DeckValue(extent, *item, key_).integer());
  return shape;
}

NumberLists DeckValue::lists() const {
  if (!node_.is(Node::Kind::list)) throw mismatch();
  NumberLists lists;
  for (const auto& list : node_.items) {
    if (!list->is(Node::Kind::list)) throw DeckValue(spec_, *list, key_).mismatch();
    lists.emplace_back();
    for (const auto& item : list->items) lists.back().push_back(number(*item).value);
  }
  return lists;
}

AxisRequest DeckValue::axis() const {
  using Mode = AxisRequest::Mode;
  if (engine::same_name(node_.text, "all")) return {Mode::all, spec_.choices, node_.where()};
  if (engine::same_name(node_.text, "auto")) return {Mode::automatic, spec_.choices, node_.where()};
  AxisRequest request{Mode::listed, {}, node_.where()};
  if (node_.items.empty()) request.values.push_back(choice());
  for (const auto& item : node_.items) {
    const std::string value = DeckValue(spec_, *item, key_).choice();
    if (std::count(request.values.begin(), request.values.end(), value) == 0) request.values.push_back(value);
  }
  return request;
}

std::vector<DeckValue> DeckValue::members() const {
  if (!node_.is(Node::Kind::map)) throw mismatch();
  const Keys& nested = nested_keys(spec_.kind);
  std::vector<DeckValue> members;
  for (const auto& [name, value] : node_.entries) {
    const Key* member = find_key(nested, name->text);
    if (member == nullptr) throw name->error(key_, engine::unknown_name("key", name->text, key_names(nested)));
    members.emplace_back(*member, *value, key_ + "." + member->name);
  }
  return members;
}

void ExpansionBudget::add(std::size_t bytes, const Node& place) {
  bytes_ += bytes;
  if (bytes_ <= deck_limits::expanded_bytes) return;
  throw place.error("", fmt::format("defaults and sweeps expand past the limit of {} MiB; split the deck",
                                    deck_limits::expanded_bytes >> 20));
}

}  // namespace perch::app
