#pragma once

#include "arrays/text_source.hpp"

namespace perch::app {

/// Rewrites the numbers with a decimal point and without separators of thousands. All of a file's numbers together
/// decide which mark is which; if they do not, or disagree, this throws InputError. A point with no evidence either
/// way is a decimal point, unless `doubt_points`.
void use_decimal_points(std::vector<Cell>& cells, bool doubt_points, const std::string& origin);

}  // namespace perch::app
