#pragma once

#include "arrays/file_spec.hpp"
#include "arrays/text_source.hpp"

namespace perch::app {

/// The [K, 3] table of a one-dimensional .cube file. Nothing if no keyword above the numbers gives a .cube's size.
/// Throws InputError for a three-dimensional one.
std::optional<Reading> read_cube(const TextFile& file, const FileSpec& spec);

}  // namespace perch::app
