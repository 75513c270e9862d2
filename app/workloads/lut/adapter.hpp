#pragma once

#include <memory>

#include <perch/kernels/lut/options.hpp>

#include "model/workload.hpp"

namespace perch::app {

/// Input: the indices. A unit is one index for a table [K], and a row of G indices for a table [G, K].
struct LutConfig {
  ArrayPtr table;
  DType index_dtype = DType::uint8;  ///< An integer type.
  Bounds bounds = Bounds::error;     ///< The kernels trust Problem::check_inputs to enforce `error`.
  int rounds = 1;
};

/// The kernels for tables whose values have T's width.
template <class T>
std::unique_ptr<Adapter> typed_lut_adapter(const LutConfig& config);

std::unique_ptr<Adapter> lut_adapter(const LutConfig& config);

}  // namespace perch::app
