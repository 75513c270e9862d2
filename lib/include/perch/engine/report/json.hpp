#pragma once

#include <filesystem>
#include <string>

#include <perch/engine/result.hpp>

namespace perch::engine {

std::string results_json(const Results& results);

/// Throws Error for a file that is missing, damaged, too large or of a newer format. Ignores unknown fields.
Results read_results(const std::filesystem::path& path);

}  // namespace perch::engine
