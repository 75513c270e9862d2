#pragma once

#include <memory>

#include <perch/kernels/lut/options.hpp>

#include "model/workload.hpp"
#include "workloads/lut/layout.hpp"

namespace perch::app {

/// Input: the indices. A unit is an index for a plain table or a palette, and else one for each row or channel.
struct LutConfig {
  ArrayPtr table;
  TableLayout layout;
  DType index_dtype = DType::uint8;  ///< An integer type.
  Bounds bounds = Bounds::error;     ///< The kernels trust Problem::check_inputs to enforce `error`.
  int rounds = 1;
};

/// The kernels that move values as T.
template <class T>
std::unique_ptr<Adapter> typed_lut_adapter(const LutConfig& config);

}  // namespace perch::app
