#pragma once

#include <string>
#include <vector>

#include <perch/engine/inspection.hpp>

namespace perch::engine {

/// What stands out in a case's kernels, a sentence each.
std::vector<std::string> findings_of(const CaseInspection& inspection);

}  // namespace perch::engine
