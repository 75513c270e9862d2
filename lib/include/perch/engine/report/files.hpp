#pragma once

#include <filesystem>
#include <string>

#include <perch/engine/result.hpp>

namespace perch::engine {

/// CSV with a header and one row per variant.
std::string results_csv(const Results& results);

/// One HTML page that needs no script and no other file.
std::string results_html(const Results& results);

std::string results_json(const Results& results);

/// Throws Error for a file that is missing, damaged, too large or of a newer format. Ignores unknown fields.
Results read_results(const std::filesystem::path& path);

}  // namespace perch::engine
