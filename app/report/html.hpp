#pragma once

#include <string>

#include "model/result.hpp"

namespace perch::app {

/// One page that needs no script and no other file.
std::string results_html(const Results& results);

}  // namespace perch::app
