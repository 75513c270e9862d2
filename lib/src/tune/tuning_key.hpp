#pragma once

#include <perch/tune/tuner.hpp>

namespace perch::detail {

/// "1x256x4B,16x8x2B", and then any settings: ",(16 2 0)".
std::string tables_text(const TuningKey& key);

}  // namespace perch::detail
