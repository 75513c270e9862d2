#include "arrays/open.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "arrays/binary/npy.hpp"
#include "arrays/binary/stored.hpp"
#include "arrays/code/initialiser.hpp"
#include "arrays/content.hpp"
#include "arrays/convert.hpp"
#include "arrays/errors.hpp"
#include "arrays/image/codecs.hpp"
#include "arrays/input_file.hpp"
#include "arrays/scan/cells.hpp"
#include "arrays/scan/text_file.hpp"
#include "arrays/shape.hpp"
#include "arrays/text/readers.hpp"

namespace perch::app {
namespace {

InputError wrong_format(const InputFile& file, const Content& content, const char* more_advice = "") {
  return error_in(file.name(), "is {}; {}{}", content.name, content.advice, more_advice);
}

/// 256 colours of 3 bytes. Adobe's table may have 4 more bytes at its end, and ImageJ's stores all reds first.
constexpr std::int64_t colour_table_bytes = 768;
bool is_adobe_table(const InputFile& file) {
  return has_ending(file.name(), {".act"}) &&
         (file.size() == colour_table_bytes || file.size() == colour_table_bytes + 4);
}
bool is_imagej_table(const InputFile& file) {
  return has_ending(file.name(), {".lut"}) && file.size() == colour_table_bytes;
}

InputError imagej_advice(const InputFile& file) {
  return error_in(file.name(),
                  "may be a table of ImageJ's, with all its reds first; give dtype: uint8, shape: [3, 256] and "
                  "transpose: true, or format: raw if its bytes are in the order that shape says");
}

/// The format of a file whose deck gives none.
FileFormat implied_format(const InputFile& file, const FileSpec& spec, const Content& content) {
  if (content.kind == Content::Kind::npy) return FileFormat::npy;
  const bool has_text_keys = spec.skip || spec.rows || spec.comments || !spec.columns.empty() || !spec.name.empty();
  if (spec.as_bytes && !has_text_keys) return FileFormat::raw;
  if (spec.dtype && !has_text_keys && has_ending(spec.path, {".bin", ".raw"})) return FileFormat::raw;
  if (has_ending(spec.path, {".npy", ".npz"})) return FileFormat::npy;
  if (has_ending(spec.path, {".xls", ".xlsx", ".ods"})) {
    throw error_in(file.name(), "is a spreadsheet; export the sheet as .csv");
  }
  if (content.is_image() && content.is_binary()) return FileFormat::image;
  if (has_ending(spec.path, {".csv", ".tsv", ".txt", ".cube", ".spi1d"})) return FileFormat::text;
  if (has_ending(spec.path, {".pqr"})) return FileFormat::pqr;
  if (has_ending(spec.path, {".h", ".hpp", ".cuh", ".c", ".cc", ".cpp", ".cu", ".inc"})) {
    return spec.columns.empty() && !spec.rows ? FileFormat::c : FileFormat::text;
  }
  if (has_text_keys) return spec.name.empty() ? FileFormat::text : FileFormat::c;
  if (content.is_image() || has_ending(spec.path, {".png", ".jpg", ".jpeg", ".bmp", ".pbm", ".pgm", ".ppm", ".pnm"})) {
    return FileFormat::image;
  }
  if (spec.dtype) return FileFormat::raw;
  const std::string name = spec.path.filename().string();
  if (content.kind == Content::Kind::text) {
    throw error_in(file.name(),
                   "is text, but its ending does not tell which kind; give its format, as in {{file: {}, format: "
                   "text}}, or format: c for an array in C",
                   name);
  }
  if (content.kind != Content::Kind::unknown) throw wrong_format(file, content);
  if (is_adobe_table(file))
    throw error_in(file.name(), "is an Adobe colour table; give dtype: uint8 and shape: [256, 3]");
  if (is_imagej_table(file)) throw imagej_advice(file);
  if (has_ending(spec.path, {".mat"})) {
    throw error_in(file.name(), "Perch reads no MATLAB .mat files; save one variable as .csv or .npy");
  }
  throw error_in(file.name(),
                 "neither its ending nor its first bytes tell its format; give format, or for raw values their type, "
                 "as in {{file: {}, dtype: uint8}}",
                 name);
}

void check_keys(const InputFile& file, const FileSpec& spec, FileFormat format) {
  const bool is_table = format == FileFormat::text || format == FileFormat::pqr;
  const bool is_code = format == FileFormat::text || format == FileFormat::c;
  for (const auto& [key, misplaced] : {std::pair{"columns", !spec.columns.empty() && !is_table},
                                       {"rows", spec.rows && !is_table},
                                       {"comments", spec.comments && format != FileFormat::text},
                                       {"skip", spec.skip && !is_table && !is_code},
                                       {"name", !spec.name.empty() && !is_code},
                                       {"palette", spec.palette && format != FileFormat::image}}) {
    if (!misplaced) continue;
    throw error_in(file.name(), "is read in the format {}, which does not take {}",
                   file_format_names.at(static_cast<std::size_t>(format)), key);
  }
  if ((!spec.columns.empty() || spec.rows) && !spec.name.empty()) {
    throw error_in(file.name(), "name is for an array in code, and columns and rows are for a table");
  }
}

/// Throws if a file that is to be read as raw, without `format: raw`, looks like something else.
void check_raw(const InputFile& file, const FileSpec& spec, const Content& content) {
  using Kind = Content::Kind;
  const bool is_sequence_or_archive =
      content.kind == Kind::fasta || content.kind == Kind::fastq || content.kind == Kind::compressed;
  if (spec.as_bytes ? is_sequence_or_archive : content.kind != Kind::unknown)
    throw wrong_format(file, content, ", or give format: raw if its bytes are meant");
  if (is_imagej_table(file) && spec.shape && !spec.shape->empty() && spec.shape->back() == 3) throw imagej_advice(file);
}

Reading open_raw(const InputFile& file, const FileSpec& spec, const Content& content) {
  if (!spec.format) check_raw(file, spec, content);
  if (!spec.dtype && !spec.as_bytes) throw error_in(file.name(), "raw values need their type, as in dtype: uint8");
  const DType dtype = spec.dtype.value_or(DType::uint8);
  if (!spec.shape && file.size() % size_of(dtype) != 0) {
    throw error_in(file.name(), "its {} bytes are not a whole number of {} values", file.size(), info(dtype).name);
  }
  const Storage storage{dtype, spec.shape.value_or(Shape{file.size() / size_of(dtype)})};
  const bool omits_trailer =
      is_adobe_table(file) && checked_bytes(dtype, storage.shape, file.name()) == colour_table_bytes;
  return {open_stored(file, storage, omits_trailer ? file.size() - colour_table_bytes : 0), "raw"};
}

Reading read_image(const InputFile& file, const FileSpec& spec, const Content& content) {
  using Kind = Content::Kind;
  if (!content.is_image()) {
    throw error_in(
        file.name(),
        "does not start as a PNG, PNM, JPEG or BMP image does; if it holds raw values, give format: raw and a dtype");
  }
  Reading reading = content.kind == Kind::png    ? read_png(file, spec)
                    : content.kind == Kind::bmp  ? read_bmp(file, spec)
                    : content.kind == Kind::jpeg ? read_jpeg(file)
                                                 : read_pnm(file);
  if (spec.palette == Palette::indices && reading.traits.channels > 1)
    throw error_in(file.name(), "stores its colours and has no palette, so it has no indices");
  return reading;
}

/// Reads the formats text, c and pqr. A single row or column has rank 1.
Reading read_text(const InputFile& file, FileSpec spec, FileFormat format) {
  if (spec.as_bytes && !spec.dtype) spec.dtype = DType::uint8;
  const bool is_source = format == FileFormat::c;
  const TextFile text(file, spec.skip.value_or(0));
  std::optional<Reading> reading;
  if (format == FileFormat::pqr) reading = read_pqr(text, spec);
  if (format == FileFormat::text && !spec.skip && spec.name.empty()) {
    reading = read_curve(text, spec);
    if (!reading && !spec.format && has_ending(spec.path, {".cube"})) {
      throw error_in(file.name(),
                     "has no LUT_1D_SIZE or LUT_3D_SIZE, so it is no table of colours; to read other rows, give "
                     "format: text and skip");
    }
  }
  if (!reading && (is_source || !spec.name.empty() || (text.has_brackets() && spec.columns.empty() && !spec.rows))) {
    reading = read_initialiser(text, spec, is_source);
  }
  if (!reading) reading = read_delimited(text, spec);
  ArrayPtr& array = reading->array;
  if (array->shape().size() == 2 && (array->shape()[0] == 1 || array->shape()[1] == 1)) {
    array = reshape(array, {array->size()});
  }
  return *reading;
}

Reading open_as(FileFormat format, const InputFile& file, const FileSpec& spec, const Content& content) {
  if (format == FileFormat::raw) return open_raw(file, spec, content);
  const bool is_other = format == FileFormat::image          ? !content.is_image()
                        : content.kind == Content::Kind::npy ? format != FileFormat::npy
                                                             : content.is_binary();
  if (is_other && content.kind != Content::Kind::unknown) throw wrong_format(file, content);
  if (format == FileFormat::npy) return {open_npy(file), ".npy"};
  if (format == FileFormat::image) return read_image(file, spec, content);
  if (format == FileFormat::fasta) return open_fasta(file);
  return read_text(file, spec, format);
}

/// Whether two shapes have the same extents in a different order, apart from extents of 1.
bool is_permuted(Shape stored, Shape given) {
  for (Shape* shape : {&stored, &given}) shape->erase(std::remove(shape->begin(), shape->end(), 1), shape->end());
  return stored != given && std::is_permutation(stored.begin(), stored.end(), given.begin(), given.end());
}

}  // namespace

Reading open_file(const FileSpec& spec) {
  const InputFile file(spec.path);
  const Content content = content_of(file);
  const FileFormat format = spec.format ? *spec.format : implied_format(file, spec, content);
  check_keys(file, spec, format);
  Reading reading = open_as(format, file, spec, content);
  if (spec.dtype) reading.array = convert(reading.array, *spec.dtype);
  if (spec.shape && spec.transpose != false && is_permuted(reading.array->shape(), *spec.shape)) {
    throw error_in(file.name(),
                   "is {}, and shape: {} would not swap its axes; for that, give transpose: true in place of shape. To "
                   "cut the same run of values anew, add transpose: false",
                   shape_text(reading.array->shape()), shape_text(*spec.shape));
  }
  if (spec.shape) reading.array = reshape(reading.array, *spec.shape);
  if (spec.transpose == true) reading.array = transpose(*reading.array);
  return reading;
}

std::string reading_text(const Reading& reading) {
  const Array& array = *reading.array;
  return fmt::format("{} as {}, {} {}{}{}", array.origin(), reading.format, info(array.dtype()).name,
                     shape_text(array.shape()), reading.remark.empty() ? "" : ", ", reading.remark);
}

ArrayPtr array_from_tokens(const std::vector<std::string>& numbers, Shape shape, std::optional<DType> dtype,
                           const std::string& origin) {
  const auto visit_all = [&](const CellVisitor& visit) {
    for (const std::string& number : numbers) visit({number});
  };
  return array_from_cells({visit_all, std::move(shape), static_cast<std::int64_t>(numbers.size())}, dtype, origin);
}

}  // namespace perch::app
