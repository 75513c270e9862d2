#pragma once

#include <filesystem>

namespace perch::app {

/// One spelling for every path to a file, whether or not the file exists: absolute, with links, `.` and `..` resolved.
std::filesystem::path resolved_path(const std::filesystem::path& path);

}  // namespace perch::app
