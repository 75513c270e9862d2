#pragma once

#include <string>

#include <perch/study/result.hpp>

namespace perch::detail {

/// A header and a row per variant.
std::string results_csv(const Results& results);

}  // namespace perch::detail
