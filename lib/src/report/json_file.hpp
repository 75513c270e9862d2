#pragma once

#include <filesystem>
#include <nlohmann/json.hpp>

namespace perch::engine {

using Json = nlohmann::ordered_json;

/// The content of a result file. Throws Error if it is not JSON, or too large or too deep to parse safely.
Json read_json_file(const std::filesystem::path& path);

}  // namespace perch::engine
