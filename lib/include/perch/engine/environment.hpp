#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <perch/engine/cache.hpp>

namespace perch::engine {

/// The text of PERCH_PLACEMENT.
std::string placement_setting();

/// The placement that a setting such as "force=scratch,global" forces on a label: std::nullopt if the setting does not
/// cover the label, and an empty string for `auto`.
std::optional<std::string> forced_placement(std::string_view setting, std::string_view label);

/// The cache file's path: from PERCH_CACHE, else from the arguments, else the default. Empty if the cache is off.
std::string cache_path(bool use_cache = true, const std::string& file = {});

/// Builds the cache key for tuners, studies and decks. The address of `build` identifies the program or shared library
/// that holds the kernel.
CacheKey cache_key(std::string_view label, const std::string& tables, std::int64_t items, std::string_view kernel,
                   std::string_view device, std::string_view build);

}  // namespace perch::engine
