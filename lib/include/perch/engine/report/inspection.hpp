#pragma once

#include <string>

#include <perch/engine/inspection.hpp>

namespace perch::engine {

/// Each variant's resources and memory accesses, the findings, and any listings.
std::string inspection_text(const CaseInspection& inspection);

}  // namespace perch::engine
