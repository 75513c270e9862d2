#pragma once

// What a Solver accepts and what it promises. This header needs no Kokkos.

#include <cstdint>
#include <string>

namespace perch::fmm {

/// The limit on the sources, and on the targets.
inline constexpr std::int64_t max_solver_points = 2'000'000'000;

/// The bound on the gradients' relative error, as a multiple of the tolerance.
inline constexpr double gradient_tolerance_factor = 30;

/// The relative rounding error of one term q / r.
constexpr double term_rounding(bool in_double) { return in_double ? 1e-13 : 3e-7; }

/// Why a Solver would reject this tolerance; empty if it would not.
std::string tolerance_unsupported_reason(double tolerance, bool in_double);

}  // namespace perch::fmm
