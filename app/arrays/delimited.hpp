#pragma once

#include "arrays/file_spec.hpp"
#include "arrays/text_source.hpp"

namespace perch::app {

/// The numbers of a text in rows and columns, below any title and header. The shape is [rows, columns], or
/// [values] if they are one run that is wrapped over the lines.
Reading read_delimited(const TextFile& file, const FileSpec& spec);

}  // namespace perch::app
