#pragma once

#include <string>

#include "model/result.hpp"

namespace perch::app {

/// A header and a row per variant.
std::string results_csv(const Results& results);

}  // namespace perch::app
