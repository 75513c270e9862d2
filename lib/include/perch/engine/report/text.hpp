#pragma once

#include <string>

#include <perch/engine/inspection.hpp>
#include <perch/engine/result.hpp>

namespace perch::engine {

/// The device and its measured ceilings. All these texts end with a newline, and all but listings fit 100 columns.
std::string machine_text(const Machine& machine);

/// The ranked table of a case's variants, and its verdict.
std::string case_text(const CaseResult& result);

/// The machine, then every case, with a blank line before each.
std::string results_text(const Results& results);

/// Each variant's resources and memory accesses, the findings, and any listings.
std::string inspection_text(const CaseInspection& inspection);

}  // namespace perch::engine
