#include "arrays/convert.hpp"

#include <algorithm>

#include "arrays/elements.hpp"
#include "arrays/errors.hpp"
#include "arrays/memory.hpp"
#include "arrays/shape.hpp"

namespace perch::app {
namespace {

/// Whether an integer was rounded when it was stored in a float type.
template <class Wide, class T>
bool was_rounded(Wide value, T stored) {
  if constexpr (std::is_integral_v<Wide> && !std::is_integral_v<T>) {
    Wide back = 0;
    return !narrow_to(static_cast<double>(stored), back) || back != value;
  }
  return false;
}

class ConvertedArray : public Array {
 public:
  ConvertedArray(ArrayPtr source, DType dtype, Integers integers)
      : Array(dtype, source->shape(), source->origin()), source_(std::move(source)), integers_(integers) {}

  void read(Span elements, void* out) const override {
    visit_part_type(source_->dtype(), [&](auto zero) { read_from<decltype(zero)>(elements, out); });
  }

  ArrayPtr as_indices_below(std::int64_t limit) const override {
    const ArrayPtr limited = source_->as_indices_below(limit);
    return limited ? convert(limited, dtype(), integers_) : nullptr;
  }

 private:
  // Going through a widened type takes 3 loops per type instead of one per pair of types.
  template <class From>
  void read_from(Span elements, void* out) const {
    const std::int64_t block = std::min<std::int64_t>(elements.count, 1 << 16);
    const int parts = parts_of(source_->dtype());
    std::vector<From> stored(block * parts);
    std::vector<Widened<From>> wide(stored.size());
    for (std::int64_t done = 0; done < elements.count; done += block) {
      const Span piece{elements.first + done, std::min(block, elements.count - done)};
      source_->read(piece, stored.data());
      for (std::size_t i = 0; i < stored.size(); ++i) wide[i] = static_cast<Widened<From>>(stored[i]);
      store(wide.data(), piece, static_cast<std::byte*>(out) + done * size_of(dtype()));
    }
  }

  template <class Wide>
  void store(const Wide* wide, Span piece, void* out) const {
    const int parts = parts_of(source_->dtype());
    const int step = parts_of(dtype()) / parts;  // 2 from real to complex, and otherwise 1.
    const bool to_bool = dtype() == DType::boolean;
    visit_part_type(dtype(), [&](auto zero) {
      auto* values = static_cast<decltype(zero)*>(out);
      if (step > 1) std::fill_n(values, piece.count * step, zero);
      for (std::int64_t i = 0; i < piece.count * parts; ++i) {
        if (!narrow_to(wide[i], values[i * step]) || (to_bool && wide[i] > 1)) {
          throw error_in(origin(), "element {} is {}, which {} cannot hold", piece.first + i / parts, wide[i],
                         info(dtype()).name);
        }
        if (integers_ == Integers::exact && was_rounded(wide[i], values[i * step])) {
          throw error_in(origin(), "element {0} is {1}, which {2} would round; to allow that, add `dtype: {2}`",
                         piece.first + i, wide[i], info(dtype()).name);
        }
      }
    });
  }

  ArrayPtr source_;
  Integers integers_;
};

class ReshapedArray : public Array {
 public:
  ReshapedArray(ArrayPtr source, Shape shape)
      : Array(source->dtype(), std::move(shape), source->origin()), source_(std::move(source)) {}

  void read(Span elements, void* out) const override { source_->read(elements, out); }

  ArrayPtr as_indices_below(std::int64_t limit) const override {
    const ArrayPtr limited = source_->as_indices_below(limit);
    return limited ? reshape(limited, shape()) : nullptr;
  }

 private:
  ArrayPtr source_;
};

}  // namespace

ArrayPtr convert(ArrayPtr array, DType dtype, Integers integers) {
  if (array->dtype() == dtype) return array;
  if (parts_of(array->dtype()) > parts_of(dtype)) {
    throw error_in(array->origin(), "holds complex numbers, which {} cannot hold", info(dtype).name);
  }
  return std::make_shared<ConvertedArray>(std::move(array), dtype, integers);
}

ArrayPtr reshape(ArrayPtr array, Shape shape) {
  if (array->shape() == shape) return array;
  if (checked_bytes(array->dtype(), shape, array->origin()) != array->bytes()) {
    throw error_in(array->origin(), "has {} elements, but the shape {} needs {}", array->size(), shape_text(shape),
                   element_count(shape));
  }
  return std::make_shared<ReshapedArray>(std::move(array), std::move(shape));
}

ArrayPtr transpose(const Array& array) {
  const Shape& shape = array.shape();
  if (shape.size() != 2) throw error_in(array.origin(), "is {}, but transpose takes two axes", shape_text(shape));
  const Buffer stored = allocate_host(array.bytes(), array.origin());
  read_parallel(array, {0, array.size()}, stored.get());
  std::vector<std::byte> bytes(array.bytes());
  const int size = size_of(array.dtype());
  for (std::int64_t i = 0; i < array.size(); ++i)
    std::copy_n(stored.get() + i * size, size, &bytes[(i % shape[1] * shape[0] + i / shape[1]) * size]);
  return array_from_bytes(array.dtype(), {shape[1], shape[0]}, std::move(bytes), array.origin());
}

}  // namespace perch::app
