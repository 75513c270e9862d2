#pragma once

#include "arrays/file_spec.hpp"
#include "arrays/text_source.hpp"

namespace perch::app {

/// The [K, C] table of a one-dimensional .cube or an .spi1d file, with the domain of each column. Nothing if no keyword
/// above the numbers gives the size of one. Throws InputError for a three-dimensional .cube.
std::optional<Reading> read_curve(const TextFile& file, const FileSpec& spec);

}  // namespace perch::app
