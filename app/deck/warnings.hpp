#pragma once

#include <string>
#include <vector>

#include "model/case.hpp"

namespace perch::app {

/// What a valid deck may not mean as it is written. Each is given once, however many cases of a sweep it concerns.
std::vector<std::string> deck_warnings(const std::vector<Case>& cases);

}  // namespace perch::app
