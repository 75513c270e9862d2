#pragma once

#include "arrays/file_spec.hpp"
#include "arrays/scan/text_file.hpp"

namespace perch::app {

/// The numbers of a list in braces, as C writes them, or in square brackets. Nested lists, or the declared extents,
/// give the shape. Nothing if the file is not known to be C (`is_source`) and looks like a table instead.
std::optional<Reading> read_initialiser(const TextFile& file, const FileSpec& spec, bool is_source);

}  // namespace perch::app
