#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "model/case.hpp"
#include "model/workload.hpp"

namespace perch::app {

/// Reads a deck, expands its sweeps and applies `overrides` (each `key=value`, as given to --set). Opens the arrays,
/// but prepares no problem. Throws InputError with the file, line, key and cause.
std::vector<Case> load_deck(const std::filesystem::path& path, const std::vector<std::string>& overrides,
                            const Workloads& workloads);

}  // namespace perch::app
