#pragma once

#include <filesystem>
#include <string>

namespace perch::detail {

/// The text of a JSON file that is small and shallow enough to parse safely. Throws Error for any other.
std::string read_bounded_json(const std::filesystem::path& path);

}  // namespace perch::detail
