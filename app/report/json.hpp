#pragma once

#include <filesystem>
#include <string>

#include "model/result.hpp"

namespace perch::app {

std::string results_json(const Results& results);

/// Throws InputError for a file that is missing, damaged, too large or of a newer format. Ignores unknown fields.
Results read_results(const std::filesystem::path& path);

}  // namespace perch::app
