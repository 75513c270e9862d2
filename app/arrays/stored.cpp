#include "arrays/stored.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "arrays/elements.hpp"
#include "arrays/fortran_order.hpp"
#include "arrays/shape.hpp"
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

}  // namespace

ArrayPtr open_stored(const InputFile& file, const Storage& storage, std::int64_t trailer) {
  const std::int64_t needed = checked_bytes(storage.dtype, storage.shape, file.name());
  const std::int64_t found = file.size() - storage.offset - trailer;
  if (found != needed) {
    throw InputError(fmt::format("{}: {}: {} with shape {} takes {} bytes, but it has {}", file.name(),
                                 found < needed ? "is truncated" : "is too long", info(storage.dtype).name,
                                 shape_text(storage.shape), needed, found));
  }
  return std::make_shared<FileArray>(file, storage);
}

}  // namespace perch::app
