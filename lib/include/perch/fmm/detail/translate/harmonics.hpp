#pragma once

// Indices of degrees n and orders m, and the recurrence for r^n Y_n^m in Greengard and Rokhlin's convention.

#include <vector>

#include <perch/backend/lanes.hpp>
#include <perch/fmm/detail/base.hpp>

namespace perch::fmm::detail {

PERCH_INLINE constexpr int slot_of(int n, int m) { return n * n + n + m; }

/// The index of (n, m) among the entries with m >= 0.
PERCH_INLINE constexpr int half_slot_of(int n, int m) { return n * (n + 1) / 2 + m; }

struct Term {
  int n;
  int m;
};

PERCH_INLINE Term term_at(int slot) {
  const auto n = static_cast<int>(sqrt(static_cast<float>(slot) + 0.5F));
  return {n, slot - n * n - n};
}

PERCH_INLINE Term half_term_at(int half_slot) {
  const auto n = static_cast<int>(sqrt(2.0F * static_cast<float>(half_slot) + 0.5F) - 0.5F);
  return {n, half_slot - half_slot_of(n, 0)};
}

/// With H = r^n Y: H_n^m = rise z H_{n-1}^m - fall r^2 H_{n-2}^m, and H_m^m = rise (x + iy) H_{m-1}^{m-1}.
template <class T>
struct alignas(2 * sizeof(T)) HarmonicStep {
  T rise;
  T fall;
};

template <class T>
PERCH_INLINE HarmonicStep<T> harmonic_step(int n, int m) {
  if (n == m) return {n == 0 ? T{1} : -sqrt(static_cast<T>(2 * m - 1) / static_cast<T>(2 * m)), T{0}};
  const T inverse = 1 / sqrt(static_cast<T>(n * n - m * m));
  return {static_cast<T>(2 * n - 1) * inverse, sqrt(static_cast<T>((n - 1) * (n - 1) - m * m)) * inverse};
}

/// The steps up to a degree, indexed by half_slot_of.
template <class T>
std::vector<HarmonicStep<T>> harmonic_steps(int degree) {
  std::vector<HarmonicStep<T>> steps;
  for (int n = 0; n <= degree; ++n) {
    for (int m = 0; m <= n; ++m) {
      const auto step = harmonic_step<double>(n, m);
      steps.push_back({static_cast<T>(step.rise), static_cast<T>(step.fall)});
    }
  }
  return steps;
}

/// The argument of the harmonics, and a factor on all of them. Number may be a type of lanes.
template <class Number>
struct HarmonicPoint {
  Number x;
  Number y;
  Number z;
  Number scale;
};

/// Kelvin's inversion: the harmonics of the result are Y_n^m / r^(n+1).
template <class T>
PERCH_INLINE HarmonicPoint<T> inverted(const HarmonicPoint<T>& v) {
  const T inverse = 1 / (v.x * v.x + v.y * v.y + v.z * v.z);
  return {v.x * inverse, v.y * inverse, v.z * inverse, v.scale * sqrt(inverse)};
}

/// Calls `use(n, H_n^m)` for n = m to `degree`. `step(n, m)` supplies harmonic_step, computed or from a table.
template <class Number, class Step, class Visit>
PERCH_INLINE void harmonic_column(const HarmonicPoint<Number>& v, int m, int degree, const Step& step,
                                  const Visit& use) {
  Complex<Number> current{v.scale, Number{}};
  for (int i = 1; i <= m; ++i) {
    const auto rise = step(i, i).rise;
    current = current * Complex<Number>{v.x * rise, v.y * rise};
  }
  use(m, current);
  const Number square = v.x * v.x + v.y * v.y + v.z * v.z;
  Complex<Number> previous{};
  for (int n = m + 1; n <= degree; ++n) {
    const auto factors = step(n, m);
    const Number rise = v.z * factors.rise;
    const Number fall = square * factors.fall;
    const Complex<Number> next{rise * current.re - fall * previous.re, rise * current.im - fall * previous.im};
    previous = current;
    current = next;
    use(n, current);
  }
}

}  // namespace perch::fmm::detail
