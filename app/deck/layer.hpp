#pragma once

#include <string>
#include <vector>

#include "deck/node.hpp"

namespace perch::app {

/// One key with its value, as the user spelt it.
struct Assignment {
  NodePtr key;
  std::string name;    ///< The part of the key before its dot.
  std::string member;  ///< The part after the dot, if there is one.
  NodePtr value;       ///< Never a null pointer. Its kind is Kind::null if --set removes the key.
  bool swept = false;
};

/// The assignments of a deck's top level, of one case, or of one --set. Swept ones come last.
using Layer = std::vector<Assignment>;

/// Splits `measure` into dotted keys, so that layers merge key by key. Omits `cases`, `format` and `x-` keys.
Layer layer_of_map(const Node& map, bool top_level);

/// Parses the `key=value` of one --set.
Layer layer_of_override(const std::string& text);

}  // namespace perch::app
