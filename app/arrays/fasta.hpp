#pragma once

#include "arrays/file_spec.hpp"
#include "arrays/input_file.hpp"

namespace perch::app {

/// The letters of all sequences of a FASTA file, one after another, as uint8. One pass counts and checks them, and
/// then any span is read on demand. Throws InputError with the line.
Reading open_fasta(const InputFile& file);

}  // namespace perch::app
