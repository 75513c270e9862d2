#pragma once

#include <string>
#include <vector>

#include "model/case.hpp"

namespace perch::app {

/// Where a case's files may have been read, or will be written, otherwise than was meant.
std::vector<std::string> file_warnings(const Case& deck_case);

}  // namespace perch::app
