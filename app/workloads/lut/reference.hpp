#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include <perch/kernels/lut/options.hpp>

#include "model/array.hpp"

namespace perch::app {

/// numpy.take, an element at a time, on a table in host memory.
struct LutReference {
  const std::byte* table = nullptr;
  DType value_dtype = DType::uint8;
  DType index_dtype = DType::uint8;
  std::int64_t rows = 1;     ///< G.
  std::int64_t entries = 0;  ///< K.
  Bounds bounds = Bounds::error;
  int rounds = 1;

  /// The table's entry for element `i` of `indices`, which start on a whole row of G and are within the bounds.
  const std::byte* look_up(const void* indices, std::int64_t i) const;

  /// The first of `count` indices that is outside [-K, K).
  std::optional<std::int64_t> first_outside(const void* indices, std::int64_t count) const;

  /// Element `i` of `indices`, for messages.
  std::string index_text(const void* indices, std::int64_t i) const;
};

}  // namespace perch::app
