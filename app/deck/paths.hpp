#pragma once

#include <filesystem>

namespace perch::app {

/// The absolute path with links, `.` and `..` resolved. The file need not exist.
inline std::filesystem::path resolved_path(const std::filesystem::path& path) {
  namespace fs = std::filesystem;
  constexpr int most_links = 40;  // As many as Linux follows.
  std::error_code error;
  fs::path target = fs::absolute(path, error);
  // weakly_canonical stops at a link whose target does not exist yet.
  for (int links = 0; links < most_links && fs::is_symlink(target, error); ++links) {
    target = target.parent_path() / fs::read_symlink(target, error);
  }
  const fs::path canonical = fs::weakly_canonical(target, error);
  return error ? target.lexically_normal() : canonical;
}

}  // namespace perch::app
