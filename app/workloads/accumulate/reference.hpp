#pragma once

#include <cstdint>

#include "model/workload.hpp"

namespace perch::app {

/// Host arrays of one floating-point type that all start at element `origin` of an array of `shape`.
struct SumOperands {
  DType dtype = DType::float32;
  Shape shape;
  std::int64_t origin = 0;
  const void* array = nullptr;
  const void* addend = nullptr;
  std::int64_t addend_size = 1;  ///< The addend repeats after this many elements.
  const void* output = nullptr;
};

/// Requires output = array + addend exactly over `elements`, down to the sign of a zero. Where that sum is NaN, any NaN
/// will do: processors differ in which one they make.
Mismatch compare_sums(const SumOperands& operands, Span elements);

}  // namespace perch::app
