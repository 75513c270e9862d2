#pragma once

#include <string>
#include <vector>

#include "model/inspection.hpp"

namespace perch::app {

/// What stands out in a case's kernels, a sentence each.
std::vector<std::string> findings_of(const CaseInspection& inspection);

}  // namespace perch::app
