#pragma once

#include <map>
#include <string>
#include <vector>

#include "deck/keys.hpp"
#include "deck/node.hpp"

namespace perch::app {

/// A key that applies to a case, and its value.
struct KeyValue {
  std::string key;              ///< The canonical spelling: "table.shape".
  const Key* spec = nullptr;    ///< The definition of `table`.
  const Key* member = nullptr;  ///< The definition of `shape`; null if the key is not dotted.
  NodePtr key_node;
  NodePtr value;
  bool swept = false;  ///< `value` is a list, and each item makes a case.
};

/// One entry of `cases` with one workload, before its sweep is expanded.
struct CaseFamily {
  const Workload* workload = nullptr;
  NodePtr entry;
  std::size_t entry_index = 0;
  bool workload_swept = false;
  std::vector<KeyValue> key_values;  ///< In the deck's order, each key once, without `workload`.
  std::size_t count = 1;             ///< The number of cases in the sweep.
};

/// Decides which of a deck's defaults, sweeps and overrides apply to each case. It checks keys, but not values.
class DeckPlan {
 public:
  DeckPlan(const NodePtr& root, const std::vector<std::string>& overrides, const Workloads& workloads);
  DeckPlan(const DeckPlan&) = delete;
  DeckPlan& operator=(const DeckPlan&) = delete;

  const std::vector<CaseFamily>& families() const { return families_; }

 private:
  std::map<const Workload*, Keys> keys_;  ///< Owns the Keys that each KeyValue points to.
  std::vector<CaseFamily> families_;
};

}  // namespace perch::app
