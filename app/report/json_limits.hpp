#pragma once

#include <filesystem>
#include <string>

namespace perch::app {

/// The text of a JSON file that is small and shallow enough to parse safely. Throws InputError for any other.
std::string read_bounded_json(const std::filesystem::path& path);

}  // namespace perch::app
