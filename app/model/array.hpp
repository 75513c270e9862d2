#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include "model/dtype.hpp"

namespace perch::app {

using Shape = std::vector<std::int64_t>;

/// Readers refuse shapes whose bytes overflow, so the product is safe.
inline std::int64_t element_count(const Shape& shape) {
  return std::accumulate(shape.begin(), shape.end(), std::int64_t{1}, std::multiplies<>());
}

/// A contiguous range of elements or units.
struct Span {
  std::int64_t first = 0;
  std::int64_t count = 0;
  std::int64_t end() const { return first + count; }
};

inline constexpr const char* generated_origin = "the generated array";

class Array;
using ArrayPtr = std::shared_ptr<const Array>;

/// An array in a file, in a deck or from a generator. Elements are read on demand, so it may be larger than memory.
class Array {
 public:
  Array(DType dtype, Shape shape, std::string origin)
      : dtype_(dtype), shape_(std::move(shape)), origin_(std::move(origin)) {}
  virtual ~Array() = default;

  DType dtype() const { return dtype_; }
  const Shape& shape() const { return shape_; }
  std::int64_t size() const { return element_count(shape_); }
  std::int64_t bytes() const { return size() * size_of(dtype_); }

  /// For messages: the file's path, "the inline list" or "the generated array".
  const std::string& origin() const { return origin_; }
  bool is_generated() const { return origin_ == generated_origin; }

  /// Copies elements, counted in C order, to `out` in native byte order. Safe to call from several threads at once.
  virtual void read(Span elements, void* out) const = 0;

  /// For generated integers without a range in the deck: the array generated within [0, limit). Otherwise null.
  virtual ArrayPtr as_indices_below(std::int64_t /*limit*/) const { return nullptr; }

 private:
  DType dtype_;
  Shape shape_;
  std::string origin_;
};

/// Reads a whole array into memory. T must be the array's element type, or a byte.
template <class T>
std::vector<T> read_all(const Array& array) {
  std::vector<T> values(static_cast<std::size_t>(array.bytes()) / sizeof(T));
  array.read({0, array.size()}, values.data());
  return values;
}

}  // namespace perch::app
