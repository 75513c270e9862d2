#pragma once

#include <string>

#include <perch/engine/inspection.hpp>

namespace perch::engine {

/// Each variant's resources and accesses, what stands out, and the listings that the inspection holds.
std::string inspection_text(const CaseInspection& inspection);

}  // namespace perch::engine
