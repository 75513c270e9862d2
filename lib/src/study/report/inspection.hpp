#pragma once

#include <string>

#include "study/inspect/inspection.hpp"

namespace perch::detail {

/// Each variant's resources and accesses, what stands out, and the listings that the inspection holds.
std::string inspection_text(const CaseInspection& inspection);

}  // namespace perch::detail
