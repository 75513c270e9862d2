#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <perch/engine/cache.hpp>

namespace perch::engine {

/// The text of PERCH_PLACEMENT.
std::string placement_setting();

/// The placement that a setting such as "force=scratch,global" gives a label; none if it says nothing of that label,
/// and empty for `auto`.
std::optional<std::string> forced_placement(std::string_view setting, std::string_view label);

/// The cache file by PERCH_CACHE, or else by the arguments, or else the user's default. Empty if the cache is off.
std::string cache_path(bool use_cache = true, const std::string& file = {});

/// The one key of the cache file, for tuners, studies and decks. The address of `build` tells which program or shared
/// library holds the kernel.
CacheKey cache_key(std::string_view label, const std::string& tables, std::int64_t items, std::string_view kernel,
                   std::string_view device, std::string_view build);

}  // namespace perch::engine
