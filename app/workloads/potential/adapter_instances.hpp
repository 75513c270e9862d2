#pragma once

// The solver is compiled once, for the application and its tests.

#include <perch/fmm/solver.hpp>

#include "workloads/contraction/adapter_instances.hpp"

namespace perch::detail {

extern template class Method<app::Space, float>;
extern template class Method<app::Space, double>;

}  // namespace perch::detail
