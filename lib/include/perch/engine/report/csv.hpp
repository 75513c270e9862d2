#pragma once

#include <string>

#include <perch/engine/result.hpp>

namespace perch::engine {

/// A header and a row per variant.
std::string results_csv(const Results& results);

}  // namespace perch::engine
