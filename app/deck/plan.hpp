#pragma once

#include <map>
#include <string>
#include <vector>

#include "deck/keys.hpp"
#include "deck/node.hpp"

namespace perch::app {

/// A key that applies to a case, and what it holds.
struct KeyValue {
  std::string key;              ///< In its proper spelling: "table.shape".
  const Key* spec = nullptr;    ///< `table`,
  const Key* member = nullptr;  ///< and `shape`, if the key is dotted.
  NodePtr key_node;
  NodePtr value;
  bool swept = false;  ///< `value` is a list, and each item makes a case.
};

/// One entry of `cases` with one workload, before its sweep is multiplied out.
struct CaseFamily {
  const Workload* workload = nullptr;
  NodePtr entry;
  std::size_t entry_index = 0;
  bool workload_swept = false;
  std::vector<KeyValue> key_values;  ///< In the deck's order, each key once, without `workload`.
  std::size_t count = 1;             ///< The cases that the sweep makes.
};

/// Settles which of a deck's defaults, sweeps and overrides apply to each of its cases. Checks keys, not values.
class DeckPlan {
 public:
  DeckPlan(const NodePtr& root, const std::vector<std::string>& overrides, const Workloads& workloads);
  DeckPlan(const DeckPlan&) = delete;
  DeckPlan& operator=(const DeckPlan&) = delete;

  const std::vector<CaseFamily>& families() const { return families_; }

 private:
  std::map<const Workload*, Keys> keys_;  ///< What the key_values point to.
  std::vector<CaseFamily> families_;
};

}  // namespace perch::app
