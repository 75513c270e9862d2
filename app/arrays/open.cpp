#include "arrays/open.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "arrays/convert.hpp"
#include "arrays/elements.hpp"
#include "arrays/ending.hpp"
#include "arrays/fortran_order.hpp"
#include "arrays/shape.hpp"
#include "arrays/text.hpp"
#include "arrays/text_source.hpp"
#include "model/error.hpp"

namespace perch::app {
namespace {

template <int Bytes>
void swap_bytes(std::byte* data, std::int64_t bytes) {
  for (std::int64_t at = 0; at < bytes; at += Bytes) std::reverse(data + at, data + at + Bytes);
}

class FileArray : public Array {
 public:
  FileArray(const InputFile& file, const Storage& storage)
      : Array(storage.dtype, storage.shape, file.name()), file_(file), storage_(storage) {}

  void read(Span elements, void* out) const override {
    const int size = size_of(dtype());
    if (storage_.fortran_order && shape().size() > 1) {
      read_fortran_order(file_, storage_, elements, out);
    } else {
      file_.read(storage_.offset + elements.first * size, out, elements.count * size);
    }
    if (!storage_.swapped) return;
    visit_part_type(dtype(),
                    [&](auto part) { swap_bytes<sizeof(part)>(static_cast<std::byte*>(out), elements.count * size); });
  }

 private:
  InputFile file_;
  Storage storage_;
};

ArrayPtr open_stored(const InputFile& file, const Storage& storage) {
  const std::int64_t needed = checked_bytes(storage.dtype, storage.shape, file.name());
  const std::int64_t found = file.size() - storage.offset;
  if (found != needed) {
    throw InputError(fmt::format("{}: {}: {} with shape {} takes {} bytes, but it has {}", file.name(),
                                 found < needed ? "is truncated" : "is too long", info(storage.dtype).name,
                                 shape_text(storage.shape), needed, found));
  }
  return std::make_shared<FileArray>(file, storage);
}

ArrayPtr open_raw(const InputFile& file, DType dtype, const std::optional<Shape>& shape) {
  if (!shape && file.size() % size_of(dtype) != 0) {
    throw InputError(fmt::format("{}: its {} bytes are not a whole number of {} values", file.name(), file.size(),
                                 info(dtype).name));
  }
  return open_stored(file, {dtype, shape.value_or(Shape{file.size() / size_of(dtype)})});
}

ArrayPtr open_text(const InputFile& file, const FileSpec& spec, bool is_source) {
  if (file.size() > max_text_bytes) {
    throw InputError(fmt::format("{}: has {} bytes, and the limit for text is {}; save it as .npy", file.name(),
                                 file.size(), max_text_bytes));
  }
  return array_from_text(file.start(file.size()), {file.name(), spec.dtype, spec.shape, is_source});
}

}  // namespace

ArrayPtr open_array(const FileSpec& spec) {
  const InputFile file(spec.path);
  if (spec.raw) return open_raw(file, spec.dtype.value_or(DType::uint8), spec.shape);

  if (has_ending(spec.path, {".npy", ".npz"}) || file.start(npy_magic.size()) == npy_magic) {
    ArrayPtr array = open_stored(file, parse_npy_header(file.start(max_npy_header_bytes), file.name()));
    if (spec.dtype) array = convert(array, *spec.dtype);
    return spec.shape ? reshape(array, *spec.shape) : array;
  }
  const bool is_source = has_ending(spec.path, {".h", ".hpp", ".cuh", ".c", ".cc", ".cpp", ".cu", ".inc"});
  if (is_source || has_ending(spec.path, {".csv", ".tsv", ".txt"})) return open_text(file, spec, is_source);
  if (has_ending(spec.path, {".xls", ".xlsx", ".ods"})) {
    throw InputError(file.name() + ": is a spreadsheet; export the sheet as .csv");
  }
  if (!spec.dtype) {
    throw InputError(file.name() + ": is neither .npy nor text (.csv, .tsv, .txt, C source) by its ending; to read " +
                     "it as raw values, give their type, as in {file: " + spec.path.filename().string() +
                     ", dtype: uint8}");
  }
  return open_raw(file, *spec.dtype, spec.shape);
}

}  // namespace perch::app
