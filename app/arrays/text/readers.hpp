#pragma once

#include "arrays/file_spec.hpp"
#include "arrays/input_file.hpp"
#include "arrays/scan/text_file.hpp"

namespace perch::app {

/// The numbers of a text in rows and columns, below any title and header. The shape is [rows, columns], or
/// [values] if they are one run that is wrapped over the lines.
Reading read_delimited(const TextFile& file, const FileSpec& spec);

/// The [K, C] table of a one-dimensional .cube or an .spi1d file, or the [blue, green, red, 3] of a three-dimensional
/// .cube, with the domain of each column. Nothing if no keyword above the numbers gives the size of one.
std::optional<Reading> read_curve(const TextFile& file, const FileSpec& spec);

/// The chosen fields of a PQR file's ATOM and HETATM lines, as [atoms, columns]. Fields are numbered as in the first of
/// them, or are named x, y, z, charge and radius.
Reading read_pqr(const TextFile& file, const FileSpec& spec);

/// The letters of all sequences of a FASTA file, one after another, as uint8. One pass counts and checks them, and
/// then any span is read on demand. Throws InputError with the line.
Reading open_fasta(const InputFile& file);

}  // namespace perch::app
