#pragma once

#include <string>

#include "model/workload.hpp"

namespace perch::app {

/// A JSON Schema (draft 7) with which editors complete and check decks. It lists canonical names and aliases.
std::string deck_schema(const Workloads& workloads);

}  // namespace perch::app
