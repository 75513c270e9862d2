#pragma once

#include <string>
#include <vector>

#include "model/workload.hpp"

namespace perch::app {

using Keys = std::vector<Key>;

/// The keys that every case has.
Keys common_keys(const Workloads& workloads);

/// The keys that expand a deck into several cases.
const Key& sweep_key();
const Key& cases_key();

/// The version of the deck format; its `max` is the newest that this program reads.
const Key& format_key();

/// A workload's keys, then its axes.
Keys workload_keys(const Workload& workload);

/// The keys allowed inside a value of this kind; empty if it cannot be a map.
const Keys& nested_keys(KeyKind kind);

/// The key with this name in any spelling, or null.
const Key* find_key(const Keys& keys, const std::string& name);

std::vector<std::string> key_names(const Keys& keys);

/// Describes the valid values of a key: "a whole number from 0 to 20".
std::string expectation(const Key& key);

}  // namespace perch::app
