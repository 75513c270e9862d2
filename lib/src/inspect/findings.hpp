#pragma once

#include <string>
#include <vector>

#include <perch/engine/inspection.hpp>

namespace perch::engine {

/// Notable observations about a case's kernels, one sentence each.
std::vector<std::string> findings_of(const CaseInspection& inspection);

}  // namespace perch::engine
