#pragma once

#include <string>
#include <vector>

#include "deck/node.hpp"

namespace perch::app {

/// One key with its value, as the user spelt it.
struct Assignment {
  NodePtr key;
  std::string name;    ///< The key up to its dot,
  std::string member;  ///< and after it.
  NodePtr value;       ///< Never null, but of Kind::null where --set removes the key.
  bool swept = false;
};

/// The assignments of a deck's top level, of one case, or of one --set. Swept ones come last.
using Layer = std::vector<Assignment>;

/// Takes `measure` apart into dotted keys, so that layers merge. Leaves out `cases`, `format` and `x-` keys.
Layer layer_of_map(const Node& map, bool top_level);

/// From `key=value`.
Layer layer_of_override(const std::string& text);

}  // namespace perch::app
