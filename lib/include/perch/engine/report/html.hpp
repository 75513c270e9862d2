#pragma once

#include <string>

#include <perch/engine/result.hpp>

namespace perch::engine {

/// One page that needs no script and no other file.
std::string results_html(const Results& results);

}  // namespace perch::engine
