#include "arrays/open.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "arrays/content.hpp"
#include "arrays/convert.hpp"
#include "arrays/ending.hpp"
#include "arrays/fasta.hpp"
#include "arrays/image.hpp"
#include "arrays/shape.hpp"
#include "arrays/stored.hpp"
#include "arrays/text.hpp"
#include "arrays/text_source.hpp"

namespace perch::app {
namespace {

std::string what_it_is(const InputFile& file, const Content& content) {
  return fmt::format("{}: is {}; {}", file.name(), content.name, content.advice);
}

/// The format of a file whose deck gives none.
FileFormat implied_format(const InputFile& file, const FileSpec& spec, const Content& content) {
  if (content.kind == Content::Kind::npy) return FileFormat::npy;
  const bool has_text_keys = spec.skip || !spec.columns.empty() || !spec.name.empty();
  if (spec.as_bytes && !has_text_keys) return FileFormat::raw;
  if (spec.dtype && !has_text_keys && has_ending(spec.path, {".bin", ".raw"})) return FileFormat::raw;
  if (has_ending(spec.path, {".npy", ".npz"})) return FileFormat::npy;
  if (has_ending(spec.path, {".xls", ".xlsx", ".ods"})) {
    throw InputError(file.name() + ": is a spreadsheet; export the sheet as .csv");
  }
  if (content.is_image() && content.is_binary()) return FileFormat::image;
  if (has_ending(spec.path, {".csv", ".tsv", ".txt", ".cube"})) return FileFormat::text;
  if (has_ending(spec.path, {".h", ".hpp", ".cuh", ".c", ".cc", ".cpp", ".cu", ".inc"})) {
    return spec.columns.empty() ? FileFormat::c : FileFormat::text;
  }
  if (has_text_keys) return spec.name.empty() ? FileFormat::text : FileFormat::c;
  if (content.is_image() || has_ending(spec.path, {".png", ".jpg", ".jpeg", ".bmp", ".pbm", ".pgm", ".ppm", ".pnm"})) {
    return FileFormat::image;
  }
  if (spec.dtype) return FileFormat::raw;
  const std::string name = spec.path.filename().string();
  if (content.kind == Content::Kind::text) {
    throw InputError(
        fmt::format("{}: is text, but its ending does not tell which kind; give its format, as in "
                    "{{file: {}, format: text}}, or format: c for an array in C",
                    file.name(), name));
  }
  if (content.kind != Content::Kind::unknown) throw InputError(what_it_is(file, content));
  if (has_ending(spec.path, {".mat"})) {
    throw InputError(file.name() + ": Perch reads no MATLAB .mat files; save one variable as .csv or .npy");
  }
  throw InputError(
      fmt::format("{}: neither its ending nor its first bytes tell its format; give format, or for raw "
                  "values their type, as in {{file: {}, dtype: uint8}}",
                  file.name(), name));
}

void refuse_keys_of_other_formats(const InputFile& file, const FileSpec& spec, FileFormat format) {
  const bool is_text = format == FileFormat::text || format == FileFormat::c;
  const char* key = !spec.columns.empty() && format != FileFormat::text ? "columns"
                    : spec.skip && !is_text                             ? "skip"
                    : !spec.name.empty() && !is_text                    ? "name"
                                                                        : nullptr;
  if (key != nullptr) {
    throw InputError(fmt::format("{}: is read in the format {}, which does not take {}", file.name(),
                                 file_format_names.at(static_cast<std::size_t>(format)), key));
  }
  if (!spec.columns.empty() && !spec.name.empty()) {
    throw InputError(file.name() + ": name is for an array in code, and columns for a table; give one of them");
  }
}

/// Where the deck did not ask for raw values in so many words, and the file looks like something else.
void doubt_raw(const InputFile& file, const FileSpec& spec, const Content& content,
               std::vector<std::string>& warnings) {
  using Kind = Content::Kind;
  const bool misleads_a_count =
      content.kind == Kind::fasta || content.kind == Kind::fastq || content.kind == Kind::compressed;
  if (content.kind == Kind::unknown || (spec.as_bytes && !misleads_a_count)) return;
  // Any file is a run of bytes, and text one of characters; but raw numbers may start like a signature by chance.
  const DType dtype = spec.dtype.value_or(DType::uint8);
  const bool divides = file.size() % size_of(dtype) == 0;
  const bool plausible = content.is_binary() ? size_of(dtype) == 1 || has_ending(spec.path, {".bin", ".raw", ".dat"})
                                             : is_integer(dtype) || file.size() <= size_of(dtype);
  const std::string remedy = fmt::format("{}, or format: raw if its bytes are meant", what_it_is(file, content));
  if (!spec.as_bytes && (!plausible || !divides)) throw InputError(remedy);
  warnings.push_back(fmt::format("{}: is {}, but is read as raw {}; {}, or give format: raw if that is meant",
                                 file.name(), content.name, spec.dtype ? info(dtype).name : "bytes", content.advice));
}

Reading open_raw(const InputFile& file, const FileSpec& spec, const Content& content) {
  Reading reading{nullptr, "raw"};
  if (!spec.format) doubt_raw(file, spec, content, reading.warnings);
  if (!spec.dtype && !spec.as_bytes) throw InputError(file.name() + ": raw values need their type, as in dtype: uint8");
  const DType dtype = spec.dtype.value_or(DType::uint8);
  if (!spec.shape && file.size() % size_of(dtype) != 0) {
    throw InputError(fmt::format("{}: its {} bytes are not a whole number of {} values", file.name(), file.size(),
                                 info(dtype).name));
  }
  reading.array = open_stored(file, {dtype, spec.shape.value_or(Shape{file.size() / size_of(dtype)})});
  return reading;
}

Reading open_as(FileFormat format, const InputFile& file, const FileSpec& spec, const Content& content) {
  if (format == FileFormat::raw) return open_raw(file, spec, content);
  const bool is_zip = starts_with(file.start(2), "PK");  // The .npy reader knows a .npz.
  const bool is_other = format == FileFormat::image          ? !content.is_image()
                        : content.kind == Content::Kind::npy ? format != FileFormat::npy
                                                             : content.is_binary();
  if (is_other && content.kind != Content::Kind::unknown && !(format == FileFormat::npy && is_zip)) {
    throw InputError(what_it_is(file, content));
  }
  if (format == FileFormat::npy) {
    return {open_stored(file, parse_npy_header(file.start(max_npy_header_bytes), file.name())), ".npy"};
  }
  if (format == FileFormat::image) return read_image(file, content);
  if (format == FileFormat::fasta) return open_fasta(file);
  return read_text(file, spec, format == FileFormat::c);
}

/// Whether a shape has the same extents in another order.
bool is_permuted(Shape stored, Shape given) {
  for (Shape* shape : {&stored, &given}) shape->erase(std::remove(shape->begin(), shape->end(), 1), shape->end());
  return stored != given && std::is_permutation(stored.begin(), stored.end(), given.begin(), given.end());
}

}  // namespace

Reading open_file(const FileSpec& spec) {
  const InputFile file(spec.path);
  const Content content = content_of(file);
  const FileFormat format = spec.format ? *spec.format : implied_format(file, spec, content);
  refuse_keys_of_other_formats(file, spec, format);
  Reading reading = open_as(format, file, spec, content);
  if (spec.dtype) reading.array = convert(reading.array, *spec.dtype);
  if (!spec.shape) return reading;
  const Shape stored = reading.array->shape();
  reading.array = reshape(reading.array, *spec.shape);
  if (is_permuted(stored, *spec.shape)) {
    reading.warnings.push_back(fmt::format(
        "{}: is {}, and shape: {} does not transpose it, but cuts the same run of values anew; for a table with a "
        "column for each channel, leave shape out and give layout: channels or layout: palette",
        file.name(), shape_text(stored), shape_text(*spec.shape)));
  }
  return reading;
}

std::string reading_text(const Reading& reading) {
  const Array& array = *reading.array;
  return fmt::format("{} as {}, {} {}{}{}", array.origin(), reading.format, info(array.dtype()).name,
                     shape_text(array.shape()), reading.remark.empty() ? "" : ", ", reading.remark);
}

}  // namespace perch::app
