#pragma once

#include <string>
#include <vector>

#include "study/inspect/inspection.hpp"

namespace perch::detail {

/// What stands out in a case's kernels, a sentence each.
std::vector<std::string> findings_of(const CaseInspection& inspection);

}  // namespace perch::detail
