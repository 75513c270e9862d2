#include "arrays/shape.hpp"

#include <algorithm>

#include "model/error.hpp"

namespace perch::app {

std::string shape_text(const Shape& shape) {
  std::string text;
  for (const std::int64_t extent : shape) text += (text.empty() ? "" : ", ") + std::to_string(extent);
  return "[" + text + "]";
}

std::int64_t checked_bytes(DType dtype, const Shape& shape, const std::string& origin) {
  if (shape.size() > max_rank) {
    throw InputError(origin + ": the shape has more than " + std::to_string(max_rank) + " axes");
  }
  // Leaves room to convert to the widest type, and to add up a few such sizes.
  constexpr std::int64_t max_elements = std::int64_t{1} << 56;
  std::int64_t product = 1;  // Without the zeros, so that every partial product is safe too.
  for (const std::int64_t extent : shape) {
    if (extent < 0) throw InputError(origin + ": the shape " + shape_text(shape) + " has a negative extent");
    if (extent > max_elements / product) {
      throw InputError(origin + ": the shape " + shape_text(shape) + " is too large; the limit is 2^56 elements");
    }
    product *= std::max<std::int64_t>(extent, 1);
  }
  return element_count(shape) * size_of(dtype);
}

}  // namespace perch::app
