#pragma once

#include <string>

#include "model/workload.hpp"

namespace perch::app {

/// A JSON Schema (draft 7) for decks, with which editors complete and check them. It knows each name in its proper
/// spelling and its aliases.
std::string deck_schema(const Workloads& workloads);

}  // namespace perch::app
