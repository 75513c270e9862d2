#pragma once

// What a lookup means where its indices are an image.

#include "workloads/lut/operands.hpp"

namespace perch::app {

/// Throws InputError where the layout could take an image's columns of pixels, or its channels, for something else.
void check_image_layout(const Case& deck_case, const LutOperands& operands);

/// Gives a curve a row for each of the image's levels, and a table for its colours a column that copies its alpha.
/// Throws InputError if the table would change alpha, or cannot copy it. Sets `deep_png`.
void fit_table_to_image(const Case& deck_case, LutOperands& operands);

}  // namespace perch::app
