#pragma once

#include <memory>

#include <perch/kernels/lut/options.hpp>

#include "model/workload.hpp"
#include "workloads/lut/layout.hpp"

namespace perch::app {

/// The input is the indices. A unit is one index for a plain table or a palette, and otherwise one index per row or
/// channel.
struct LutConfig {
  ArrayPtr table;
  TableLayout layout;
  DType index_dtype = DType::uint8;  ///< An integer type.
  Bounds bounds = Bounds::error;     ///< The kernels trust Problem::check_inputs to enforce `error`.
  int rounds = 1;
};

/// The adapter whose kernels copy entries as values of type T.
template <class T>
std::unique_ptr<Adapter> typed_lut_adapter(const LutConfig& config);

}  // namespace perch::app
