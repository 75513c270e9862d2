#pragma once

// The fixed matrices of the rotation algorithm.

#include <cstdint>
#include <vector>

#include <perch/core/handle.hpp>
#include <perch/fmm/detail/base.hpp>

namespace perch::fmm::detail {

/// A square matrix that acts in place on evenly spaced slots of a lattice. Its rows are zero-padded to an even length.
struct alignas(8) MatrixRun {
  std::int32_t matrix;  ///< The offset of its first entry.
  std::int16_t first;   ///< The first slot.
  std::int8_t step;     ///< The second slot minus the first.
  std::int8_t size;
};

inline constexpr int runs_per_degree = 4;

/// Swapping y and z preserves a harmonic's parity in x, so the swap maps each of four classes onto one class: the
/// cosine parts of even m, those of odd m, the sine parts of odd m and those of even m. Class member i is in slot (n,
/// m(i)).
struct ParityClass {
  int index;

  PERCH_HOST_DEVICE constexpr int step() const { return index < 2 ? 2 : -2; }
  PERCH_HOST_DEVICE constexpr int m(int i) const { return (index < 2 ? index : 1 - index) + i * step(); }
  PERCH_HOST_DEVICE constexpr int size(int n) const { return (n + 2 - (index + 1) / 2) / 2; }

  /// Classes 0 and 2 change places in odd degrees, 1 and 3 in even ones.
  PERCH_HOST_DEVICE constexpr ParityClass swapped(int n) const { return {(n + index) % 2 == 1 ? index ^ 2 : index}; }
};

/// Exact up to n = 60.
PERCH_HOST_DEVICE constexpr double binomial(int n, int k) {
  std::int64_t value = 1;
  for (int i = 1; i <= k && i <= n - k; ++i) value = value * (n + 1 - i) / i;
  return static_cast<double>(value);
}

/// A constexpr square root, by Newton's method from above.
PERCH_HOST_DEVICE constexpr double constant_root(double x) {
  double root = 1;
  while (root * root < x) root *= 2;
  while ((root + x / root) / 2 < root) root = (root + x / root) / 2;
  return root;
}

/// An entry of the matrix that swaps y and z in one class of degree n. Up to its sign and a factor of 2, it is Wigner's
/// d^n_ab(pi / 2), whose alternating sum is the coefficient of x^(n+a) in (1-x)^(n+b) (1+x)^(n-b).
PERCH_HOST_DEVICE constexpr double swap_entry(int n, ParityClass from, int row, int column) {
  const ParityClass to = from.swapped(n);
  const int a = to.index < 2 ? to.m(row) : -to.m(row);
  const int b = from.index < 2 ? from.m(column) : -from.m(column);
  std::int64_t sum = 1;
  for (std::int64_t k = 0, before = 0; k < n + a; ++k) {
    const std::int64_t next = (sum * -2 * b - (2 * n + 1 - k) * before) / (k + 1);
    before = sum;
    sum = next;
  }
  const int sign = (a / 2 + b / 2 + (to.index == from.index ? 0 : n)) % 2 == 0 ? 1 : -1;
  return static_cast<double>(sum * sign * (b == 0 ? 1 : 2)) / static_cast<double>(std::int64_t{1} << n) *
         constant_root(binomial(2 * n, n + b) / binomial(2 * n, n + a));
}

/// An entry of the M2L of order m whose shift is the unit vector along z. Rows and columns begin at degree m.
PERCH_HOST_DEVICE constexpr double axial_entry(int m, int row, int column) {
  const int degrees = 2 * m + row + column;
  return (column % 2 == 0 ? 1 : -1) * constant_root(binomial(degrees, row) * binomial(degrees, column));
}

struct RotationMatrices {
  std::vector<double> entries;

  /// For each degree, the four runs that swap the y and z axes, then the four that swap them back. After those, for
  /// each m from 0, the run along z.
  std::vector<MatrixRun> runs;
};

RotationMatrices rotation_matrices(int order);

// The same matrices as tensor-core fragments of four inputs and eight outputs, with one entry per lane. A lane in
// column c holds input 4 * step + c. A block's outputs are ordered so that the lane receives its inputs of steps 2 *
// block and 2 * block + 1 of the next product, without a shuffle. A swap indexes its inputs and outputs by |m| / 2, and
// the fragments of classes 2k and 2k + 1 are interleaved.

/// The highest order whose tile fits in a team's 48 KiB of scratch.
inline constexpr int max_fragment_order = 23;

PERCH_HOST_DEVICE constexpr int swap_fragment_at(int n, int c, int step, int block, int lane) {
  return ((((n * 3 + step) * 2 + block) * 2 + c / 2) * 32 + lane) * 2 + c % 2;
}

PERCH_HOST_DEVICE constexpr int axial_fragment_at(int order, int m, int step, int block, int lane) {
  return swap_fragment_at(order + 1, 0, 0, 0, 0) + ((m * 6 + step) * 3 + block) * 32 + lane;
}

std::vector<double> rotation_fragments(int order);

}  // namespace perch::fmm::detail
