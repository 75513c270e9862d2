#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include <perch/kernels/lut/options.hpp>

#include "model/array.hpp"
#include "workloads/lut/layout.hpp"

namespace perch::app {

/// numpy.take, an element at a time, on a table in host memory.
struct LutReference {
  const std::byte* table = nullptr;
  DType value_dtype = DType::uint8;
  DType index_dtype = DType::uint8;
  TableLayout layout;
  Bounds bounds = Bounds::error;
  int rounds = 1;

  /// The table's entry for element `i` of the output. The indices start on a whole unit, and are within the bounds.
  const std::byte* look_up(const void* indices, std::int64_t i) const;

  /// The position of the index that output element `i` uses.
  std::int64_t index_of(std::int64_t i) const { return layout.kind == TableLayout::palette ? i / layout.rows : i; }

  /// The first of `count` indices that is outside [-K, K).
  std::optional<std::int64_t> first_outside(const void* indices, std::int64_t count) const;

  /// Element `i` of `indices`, for messages.
  std::string index_text(const void* indices, std::int64_t i) const;
};

}  // namespace perch::app
