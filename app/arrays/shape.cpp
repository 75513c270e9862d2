#include "arrays/shape.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "arrays/errors.hpp"

namespace perch::app {

std::string shape_text(const Shape& shape) { return fmt::format("[{}]", fmt::join(shape, ", ")); }

std::int64_t checked_bytes(DType dtype, const Shape& shape, const std::string& origin) {
  if (shape.size() > max_rank) {
    throw error_in(origin, "the shape has more than {} axes", max_rank);
  }
  // The limit leaves room in an int64 for the widest type's bytes, and for the sum of a few such sizes.
  constexpr std::int64_t max_elements = std::int64_t{1} << 56;
  std::int64_t product = 1;  // Zeros are left out, so that no partial product of the extents can overflow either.
  for (const std::int64_t extent : shape) {
    if (extent < 0) throw error_in(origin, "the shape {} has a negative extent", shape_text(shape));
    if (extent > max_elements / product) {
      throw error_in(origin, "the shape {} is too large; the limit is 2^56 elements", shape_text(shape));
    }
    product *= std::max<std::int64_t>(extent, 1);
  }
  return element_count(shape) * size_of(dtype);
}

}  // namespace perch::app
