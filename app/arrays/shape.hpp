#pragma once

#include <cstdint>
#include <string>

#include "model/array.hpp"

namespace perch::app {

/// NumPy's own limit.
inline constexpr std::size_t max_rank = 64;

/// The shape as "[3, 4]".
std::string shape_text(const Shape& shape);

/// The size of such an array in bytes. Throws InputError for a negative extent, or past the limits on rank and size.
std::int64_t checked_bytes(DType dtype, const Shape& shape, const std::string& origin);

}  // namespace perch::app
