#pragma once

// Lookups whose indices are an image.

#include "workloads/lut/operands.hpp"

namespace perch::app {

/// Throws InputError if the layout is likely to misread the image's pixel columns or channels.
void check_image_layout(const Case& deck_case, const LutOperands& operands);

/// Resamples a curve to one row per image level, and adds a column that copies alpha if the table lacks one. Throws
/// InputError if the table would change alpha or cannot hold it. Sets `deep_png`.
void fit_table_to_image(const Case& deck_case, LutOperands& operands);

}  // namespace perch::app
