#pragma once

#include <string>

namespace perch::detail {

/// The placement in PERCH_PLACEMENT; empty if it is unset or `auto`.
std::string forced_placement();

/// The cache file by PERCH_CACHE, or else by the arguments, or else the user's default. Empty if the cache is off.
std::string cache_path(bool use_cache = true, const std::string& file = {});

}  // namespace perch::detail
