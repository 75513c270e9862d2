#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "model/error.hpp"

namespace perch::app {

/// Where some YAML came from: a deck, or one --set.
struct DeckSource {
  std::string name;
  std::filesystem::path folder;  ///< Relative paths start from this folder.
  bool is_file = true;
};

struct Node;
using NodePtr = std::shared_ptr<const Node>;

/// A YAML value and its source location. Aliases share nodes, and merge keys are already resolved.
struct Node {
  enum class Kind { null, scalar, list, map };
  struct Entry {
    NodePtr key;
    NodePtr value;
  };

  Kind kind = Kind::null;
  std::string text;
  std::vector<NodePtr> items;
  std::vector<Entry> entries;

  std::shared_ptr<const DeckSource> source;
  int line = 0;
  int column = 0;
  bool quoted = false;  ///< The scalar is quoted, or tagged as a string.
  bool anchored = false;
  std::size_t bytes = 0;  ///< Its approximate length with aliases expanded.
  std::size_t depth = 0;  ///< How deeply its lists and maps nest.

  bool is(Kind other) const { return kind == other; }
  Location where() const { return {source->name, line, column}; }
  InputError error(const std::string& key, const std::string& cause) const { return {where(), key, cause}; }

  /// `--set key=` removes a key, whereas in a deck a key without a value is an error.
  bool removes_key() const { return is(Kind::null) && !source->is_file; }

  /// The value of a map's key in any spelling, or null.
  const Node* find(std::string_view key) const;
};

/// A new node with the source location of `place`.
Node node_at(const Node& place, Node::Kind kind, std::string text = {});

/// `"abc"`, `a list`, `a map` or `nothing`, for messages.
std::string describe(const Node& node);

/// The node on one line, as `[8, 16]` or `{generate: zipf}`.
std::string flow_text(const Node& node);

}  // namespace perch::app
