#pragma once

namespace perch::fmm {

/// The translations of the fast multipole method. docs/fmm.md states the convention.
enum class Operator { m2m, m2l, l2l };

/// `real`: the charges are real, so C(n, -m) = conj C(n, m). Only m >= 0 is read; every m is written.
enum class Symmetry { none, real };

inline constexpr int max_order = 30;

/// The coefficients of one expansion of degrees 0 to `order`.
constexpr int coefficient_count(int order) { return (order + 1) * (order + 1); }

}  // namespace perch::fmm
