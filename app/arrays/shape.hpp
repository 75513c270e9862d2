#pragma once

#include <cstdint>
#include <string>

#include "model/array.hpp"

namespace perch::app {

/// NumPy's own limit.
inline constexpr std::size_t max_rank = 64;

/// `[3, 4]`
std::string shape_text(const Shape& shape);

/// The bytes of such an array. Throws InputError naming `origin` for a negative extent or a product that overflows.
std::int64_t checked_bytes(DType dtype, const Shape& shape, const std::string& origin);

}  // namespace perch::app
