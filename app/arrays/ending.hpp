#pragma once

#include <algorithm>
#include <filesystem>
#include <initializer_list>
#include <string_view>

#include "perch/engine/names.hpp"

namespace perch::app {

/// Whether a file's ending is one of these, in any letter case.
inline bool has_ending(const std::filesystem::path& path, std::initializer_list<std::string_view> endings) {
  const std::string ending = path.extension().string();
  return std::any_of(endings.begin(), endings.end(), [&](auto known) { return engine::same_name(ending, known); });
}

}  // namespace perch::app
