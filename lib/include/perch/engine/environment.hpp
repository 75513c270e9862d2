#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace perch::engine {

/// The text of PERCH_PLACEMENT.
std::string placement_setting();

/// The placement that a setting such as "force=scratch,global" gives a label; none if it says nothing of that label,
/// and empty for `auto`.
std::optional<std::string> forced_placement(std::string_view setting, std::string_view label);

/// The cache file by PERCH_CACHE, or else by the arguments, or else the user's default. Empty if the cache is off.
std::string cache_path(bool use_cache = true, const std::string& file = {});

}  // namespace perch::engine
