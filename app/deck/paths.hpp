#pragma once

#include <filesystem>

namespace perch::app {

/// The absolute path with links, `.` and `..` resolved. The file need not exist.
std::filesystem::path resolved_path(const std::filesystem::path& path);

}  // namespace perch::app
