#pragma once

#include <string>

#include "model/inspection.hpp"

namespace perch::app {

/// Each variant's resources and accesses, what stands out, and the listings that the inspection holds.
std::string inspection_text(const CaseInspection& inspection);

}  // namespace perch::app
