#include <perch/fmm/matrices.hpp>

#include <array>
#include <cmath>
#include <complex>

namespace perch::detail {
namespace {

using Real = long double;

Real factorial(int n) { return std::tgamma(static_cast<Real>(n + 1)); }

/// The functions that a real expansion multiplies: slot (n, m) holds Re C_n^m, and slot (n, -m) holds Im C_n^m.
std::vector<Real> real_basis(int order, Real x, Real y, Real z) {
  std::vector<Real> basis((order + 1) * (order + 1));
  std::complex<Real> diagonal = 1;
  for (int m = 0; m <= order; ++m) {
    if (m > 0) diagonal *= -std::sqrt(Real(2 * m - 1) / (2 * m)) * std::complex<Real>(x, y);
    std::complex<Real> previous = 0;
    std::complex<Real> current = diagonal;
    for (int n = m; n <= order; ++n) {
      basis[n * n + n - m] = -2 * current.imag();
      basis[n * n + n + m] = (m > 0 ? 2 : 1) * current.real();
      const auto next = (Real(2 * n + 1) * z * current - std::sqrt(Real(n * n - m * m)) * previous) /
                        std::sqrt(Real((n + 1) * (n + 1) - m * m));
      previous = current;
      current = next;
    }
  }
  return basis;
}

/// The node and weight `i` of the Gauss-Legendre rule with `count` nodes, by Newton's method.
std::array<Real, 2> gauss_node(int i, int count) {
  Real t = std::cos(std::acos(Real(-1)) * (i + 0.75L) / (count + 0.5L));
  Real slope = 0;
  for (int iteration = 0; iteration < 8; ++iteration) {
    Real previous = 0;
    Real value = 1;
    for (int n = 1; n <= count; ++n) {
      const Real next = ((2 * n - 1) * t * value - (n - 1) * previous) / n;
      previous = value;
      value = next;
    }
    slope = count * (previous - t * value) / (1 - t * t);
    t -= value / slope;
  }
  return {t, 2 / ((1 - t * t) * slope * slope)};
}

/// Swapping y and z keeps a harmonic's parity in x, so it maps each of four classes onto one: the cosines of even m,
/// those of odd m, the sines of odd m and those of even m. Each is a run of slots from the degree's middle.
struct ParityClass {
  int first;
  int step;
  int size(int n) const { return (n + 2 - std::abs(first)) / 2; }
  int m(int i) const { return first + i * step; }
};
constexpr std::array<ParityClass, runs_per_degree> parity_classes{{{0, 2}, {1, 2}, {-1, -2}, {-2, -2}}};

/// Classes 0 and 2 change places in odd degrees, 1 and 3 in even ones.
int swapped_class(int n, int c) { return (n + c) % 2 == 1 ? (c + 2) % 4 : c; }

int padded(int size) { return size + size % 2; }

MatrixRun add_run(RotationMatrices& matrices, int first, int step, int size) {
  const MatrixRun run{static_cast<std::int32_t>(matrices.entries.size()), static_cast<std::int16_t>(first),
                      static_cast<std::int8_t>(step), static_cast<std::int8_t>(size)};
  matrices.runs.push_back(run);
  matrices.entries.resize(matrices.entries.size() + size * padded(size));
  return run;
}

/// Adds one quadrature point's share of the inner products between the basis and its mirror image.
void add_point(std::vector<Real>& sums, const RotationMatrices& matrices, int order, Real weight,
               const std::vector<Real>& basis, const std::vector<Real>& mirrored) {
  for (int n = 0; n <= order; ++n) {
    for (int c = 0; c < runs_per_degree; ++c) {
      const MatrixRun& run = matrices.runs[2 * runs_per_degree * n + c];
      const ParityClass& from = parity_classes[c];
      const ParityClass& to = parity_classes[swapped_class(n, c)];
      for (int row = 0; row < run.size; ++row) {
        const Real dual = weight * (2 * n + 1) * basis[n * n + n + to.m(row)] / (to.m(row) == 0 ? 1 : 2);
        for (int column = 0; column < run.size; ++column) {
          sums[run.matrix + row * padded(run.size) + column] += dual * mirrored[n * n + n + from.m(column)];
        }
      }
    }
  }
}

/// By a quadrature that is exact for these degrees, which leaves no convention of Wigner's matrices to get wrong.
void add_swaps(RotationMatrices& matrices, int order) {
  for (int n = 0; n <= order; ++n) {
    const std::size_t first = matrices.runs.size();
    for (const ParityClass& home : parity_classes) add_run(matrices, n * n + n + home.first, home.step, home.size(n));
    // Swapping back finds each run holding the other class, and takes that one's matrix.
    for (int c = 0; c < runs_per_degree; ++c) {
      MatrixRun run = matrices.runs[first + c];
      run.matrix = matrices.runs[first + swapped_class(n, c)].matrix;
      matrices.runs.push_back(run);
    }
  }
  // The products are even in x, y and z, so one octant stands for the sphere.
  const int half = order / 2 + 1;
  std::vector<Real> sums(matrices.entries.size());
  for (int ring = 0; ring < half; ++ring) {
    const auto [z, weight] = gauss_node(ring, 2 * half);
    for (int i = 0; i < half; ++i) {
      const Real angle = std::acos(Real(0)) * (i + 0.5L) / half;
      const Real x = std::sqrt(1 - z * z) * std::cos(angle);
      const Real y = std::sqrt(1 - z * z) * std::sin(angle);
      add_point(sums, matrices, order, weight / half, real_basis(order, x, y, z), real_basis(order, x, z, y));
    }
  }
  matrices.entries.assign(sums.begin(), sums.end());
}

void add_axial_translations(RotationMatrices& matrices, int order) {
  for (int m = 0; m <= order; ++m) {
    const MatrixRun run = add_run(matrices, m * m + m, 2 * m + 2, order + 1 - m);
    for (int j = m; j <= order; ++j) {
      for (int n = m; n <= order; ++n) {
        const Real size =
            factorial(j + n) / std::sqrt(factorial(n - m) * factorial(n + m) * factorial(j - m) * factorial(j + m));
        matrices.entries[run.matrix + (j - m) * padded(run.size) + n - m] = (n + m) % 2 == 0 ? size : -size;
      }
    }
  }
}

}  // namespace

RotationMatrices rotation_matrices(int order) {
  RotationMatrices matrices;
  add_swaps(matrices, order);
  add_axial_translations(matrices, order);
  return matrices;
}

}  // namespace perch::detail
