#pragma once

#include "arrays/file_spec.hpp"
#include "arrays/text_source.hpp"

namespace perch::app {

/// The chosen fields of a PQR file's ATOM and HETATM lines, as [atoms, columns]. Fields are numbered as in the first of
/// them, or are named x, y, z, charge and radius.
Reading read_pqr(const TextFile& file, const FileSpec& spec);

}  // namespace perch::app
