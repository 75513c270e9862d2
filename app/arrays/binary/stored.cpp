#include "arrays/binary/stored.hpp"

#include <algorithm>
#include <array>

#include "arrays/elements.hpp"
#include "arrays/errors.hpp"
#include "arrays/shape.hpp"

namespace perch::app {
namespace {

/// Transposes columns in batches. A column is a run along one axis, whose elements lie close together in the file.
template <int Bytes>
class ColumnGather {
 public:
  using Element = std::array<std::byte, Bytes>;
  static constexpr std::int64_t max_length = (16 << 10) / Bytes;
  static constexpr std::int64_t max_gap = 2048 / Bytes;  // Reading across such a gap costs less than a system call.

  ColumnGather(const InputFile& file, std::int64_t offset, std::int64_t rows, std::int64_t file_stride,
               std::int64_t out_stride)
      : file_(file), offset_(offset), rows_(rows), file_stride_(file_stride), out_stride_(out_stride) {}

  /// Columns must come in the file's order.
  void add(std::int64_t from, Element* to) {
    if (filled() + pending_.count > capacity || columns_.size() == max_columns) flush();
    if (pending_.count == 0 || from - pending_.end() > max_gap) {
      read_pending();
      pending_.first = from;
    }
    columns_.push_back({filled() + from - pending_.first, to});
    pending_.count = from + (rows_ - 1) * file_stride_ + 1 - pending_.first;
  }

  void flush() {
    read_pending();
    // Local copies, which the stores cannot alias.
    const std::int64_t file_stride = file_stride_;
    const std::int64_t out_stride = out_stride_;
    // A tile has so few rows that their output stays in the cache, even if all its cache lines fall in one set.
    const std::int64_t tile = out_stride * Bytes < 256 ? 256 : 8;
    for (std::int64_t first = 0; first < rows_; first += tile) {
      const std::int64_t end = std::min(first + tile, rows_);
      for (const Column column : columns_) {
        const Element* from = buffer_.data() + column.at;
        for (std::int64_t row = first; row < end; ++row) column.to[row * out_stride] = from[row * file_stride];
      }
    }
    columns_.clear();
    buffer_.clear();
  }

 private:
  static constexpr std::int64_t capacity = (1 << 20) / Bytes;
  static constexpr std::size_t max_columns = 8192;

  struct Column {
    std::int64_t at;
    Element* to;
  };

  std::int64_t filled() const { return static_cast<std::int64_t>(buffer_.size()); }

  void read_pending() {
    const std::int64_t at = filled();
    buffer_.resize(at + pending_.count);
    file_.read(offset_ + pending_.first * Bytes, buffer_.data() + at, pending_.count * Bytes);
    pending_ = {};
  }

  const InputFile& file_;
  std::int64_t offset_, rows_, file_stride_, out_stride_;
  Span pending_;
  std::vector<Element> buffer_;
  std::vector<Column> columns_;
};

/// Reads a rectangular block of the array, with these `extents`. `corner` is its first element in the file.
template <int Bytes>
void read_block(const InputFile& file, const Storage& storage, std::int64_t corner, const Shape& extents,
                const Shape& file_strides, const Shape& out_strides, void* out) {
  using Gather = ColumnGather<Bytes>;
  std::size_t along = 0;
  while (along + 1 < extents.size() && extents[along] == 1 && file_strides[along + 1] <= Gather::max_gap) ++along;
  const std::int64_t max_rows = Gather::max_length / file_strides[along];
  for (std::int64_t row = 0; row < extents[along]; row += max_rows) {
    Gather gather(file, storage.offset, std::min(max_rows, extents[along] - row), file_strides[along],
                  out_strides[along]);
    Shape index(extents.size());
    std::int64_t from = corner + row * file_strides[along];
    std::int64_t to = row * out_strides[along];
    for (std::size_t axis = 0; axis < extents.size();) {
      gather.add(from, static_cast<typename Gather::Element*>(out) + to);
      for (axis = along + 1; axis < extents.size(); ++axis) {
        const std::int64_t step = index[axis] + 1 < extents[axis] ? 1 : -index[axis];
        index[axis] += step;
        from += step * file_strides[axis];
        to += step * out_strides[axis];
        if (step == 1) break;
      }
    }
    gather.flush();
  }
}

/// Reads elements, counted in C order, from a file whose first axis varies fastest. Needs a few MiB at most.
void read_fortran_order(const InputFile& file, const Storage& storage, Span elements, void* out) {
  const Shape& shape = storage.shape;
  const std::size_t rank = shape.size();
  Shape file_strides(rank, 1);
  Shape out_strides(rank, 1);
  for (std::size_t axis = 1; axis < rank; ++axis) {
    file_strides[axis] = file_strides[axis - 1] * shape[axis - 1];
    out_strides[rank - 1 - axis] = out_strides[rank - axis] * shape[rank - axis];
  }
  const int size = size_of(storage.dtype);
  constexpr std::array readers{read_block<1>, read_block<2>, read_block<4>, read_block<8>, read_block<16>};

  // A span splits into a few blocks: the rest of a row, whole rows, the start of a row, and so on for further axes.
  for (std::int64_t at = elements.first; at < elements.end();) {
    const std::int64_t left = elements.end() - at;
    Shape extents = shape;
    std::int64_t corner = 0;
    for (std::size_t axis = 0; axis < rank; ++axis) {
      const std::int64_t index = at / out_strides[axis] % shape[axis];
      corner += index * file_strides[axis];
      const bool whole_steps = at % out_strides[axis] == 0 && left >= out_strides[axis];
      extents[axis] = whole_steps ? std::min(left / out_strides[axis], shape[axis] - index) : 1;
      if (whole_steps) break;
    }
    readers[__builtin_ctz(size)](file, storage, corner, extents, file_strides, out_strides,
                                 static_cast<std::byte*>(out) + (at - elements.first) * size);
    at += element_count(extents);
  }
}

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
    throw error_in(file.name(), "{}: {} with shape {} takes {} bytes, but it has {}",
                   found < needed ? "is truncated" : "is too long", info(storage.dtype).name, shape_text(storage.shape),
                   needed, found);
  }
  return std::make_shared<FileArray>(file, storage);
}

}  // namespace perch::app
