#pragma once

#include <string>

#include <perch/study/result.hpp>

namespace perch::detail {

/// One page that needs no script and no other file.
std::string results_html(const Results& results);

}  // namespace perch::detail
