#include "deck/node.hpp"

#include <perch/engine/names.hpp>

namespace perch::app {

const Node* Node::find(std::string_view key) const {
  for (const auto& entry : entries) {
    if (engine::same_name(entry.key->text, key)) return entry.value.get();
  }
  return nullptr;
}

Node node_at(const Node& place, Node::Kind kind, std::string text) {
  Node node;
  node.kind = kind;
  node.text = std::move(text);
  node.source = place.source;
  node.line = place.line;
  node.column = place.column;
  return node;
}

std::string describe(const Node& node) {
  constexpr std::size_t longest = 64;
  if (node.is(Node::Kind::list)) return node.items.empty() ? "an empty list" : "a list";
  if (node.is(Node::Kind::map)) return "a map";
  if (node.is(Node::Kind::null)) return "nothing";
  return '"' + node.text.substr(0, longest) + (node.text.size() > longest ? "...\"" : "\"");
}

std::string flow_text(const Node& node) {
  std::string text;
  for (const auto& item : node.items) text += (text.empty() ? "" : ", ") + flow_text(*item);
  for (const auto& entry : node.entries) {
    text += (text.empty() ? "" : ", ") + entry.key->text + ": " + flow_text(*entry.value);
  }
  if (node.is(Node::Kind::list)) return '[' + text + ']';
  if (node.is(Node::Kind::map)) return '{' + text + '}';
  return node.text;
}

}  // namespace perch::app
