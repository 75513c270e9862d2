#pragma once

#include <cstdint>
#include <string>

#include "deck/keys.hpp"
#include "deck/node.hpp"
#include "deck/number.hpp"
#include "model/case.hpp"

namespace perch::app {

/// A key's value in a deck. The accessors throw InputError, with its location and key, if it is not valid.
class DeckValue {
 public:
  /// `key` is the name for messages: "table.shape".
  DeckValue(const Key& spec, const Node& node, std::string key) : spec_(spec), node_(node), key_(std::move(key)) {}

  const Key& spec() const { return spec_; }
  const Node& node() const { return node_; }
  const std::string& key() const { return key_; }

  std::int64_t integer() const;
  double real() const;
  const std::string& text() const;
  std::filesystem::path path() const;  ///< Resolved against the deck's folder.
  const std::string& choice() const;
  std::size_t choice_index() const;
  Shape shape() const;
  NumberLists lists() const;
  AxisRequest axis() const;

  /// The number that `item`, an element of this value, holds.
  DeckNumber number(const Node& item) const;

  /// The members of a map. Throws for a key that is not among nested_keys().
  std::vector<DeckValue> members() const;

  InputError error(const std::string& cause) const { return node_.error(key_, cause); }
  InputError mismatch() const;

 private:
  const Key& spec_;
  const Node& node_;
  std::string key_;
};

/// Adds up the size of a deck's expanded cases, and throws InputError past the limit.
class ExpansionBudget {
 public:
  void add(std::size_t bytes, const Node& place);

 private:
  std::size_t bytes_ = 0;
};

}  // namespace perch::app
