#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <type_traits>

#include <perch/core/views.hpp>
#include <perch/fmm/detail/translate/harmonics.hpp>
#include <perch/fmm/operator.hpp>

namespace perch::fmm {

/// A row of (P + 1)^2 coefficients for each expansion; (n, m) is in slot n * n + n + m.
template <class T, class Space = Kokkos::DefaultExecutionSpace>
using Expansions = Kokkos::View<Kokkos::complex<T>**, Kokkos::LayoutRight, typename Space::memory_space>;

/// A row of x, y and z for each shift, centre or position.
template <class T, class Space = Kokkos::DefaultExecutionSpace>
using Vectors = Kokkos::View<T* [3], Kokkos::LayoutRight, typename Space::memory_space>;

/// The length u by which expansions are scaled: they hold M_n^m / u^n or L_n^m u^(n+1). One number, or one per row.
template <class T, class Space = Kokkos::DefaultExecutionSpace>
struct LengthUnit {
  using Rows = Kokkos::View<const T*, typename Space::memory_space>;
  T value = 1;
  std::optional<Rows> rows = {};

  LengthUnit() = default;
  LengthUnit(T unit) : value(unit) {}

  template <class View, std::enable_if_t<Kokkos::is_view<View>::value, int> = 0>
  LengthUnit(const View& units) : rows(units) {}
};

/// Translation i takes in[sources[i]] through shifts[i] to out[targets[i]]. A list that is left out counts from 0.
template <class T, class Space = Kokkos::DefaultExecutionSpace>
struct Batch {
  using Indices = Kokkos::View<const std::int64_t*, typename Space::memory_space>;

  typename Expansions<T, Space>::const_type in;
  typename Vectors<T, Space>::const_type shifts;  ///< Old centre minus new: a row for each translation, or one for all.
  Expansions<T, Space> out;                       ///< No row that is written may also be read.
  std::optional<Indices> sources = {};
  std::optional<Indices> targets = {};
  bool accumulate = false;  ///< Add to `out`. Without it, no target may appear twice.
  LengthUnit<T, Space> in_unit = {};
  LengthUnit<T, Space> out_unit = {};

  std::int64_t size() const { return sources ? sources->extent(0) : targets ? targets->extent(0) : in.extent(0); }
};

}  // namespace perch::fmm

namespace perch::fmm::detail {

template <class T>
struct Units {
  const T* rows = nullptr;
  T value = 1;

  Units() = default;

  template <class Space>
  explicit Units(const LengthUnit<T, Space>& unit) : rows(unit.rows ? unit.rows->data() : nullptr), value(unit.value) {}

  PERCH_INLINE T operator[](std::int64_t row) const { return rows != nullptr ? rows[row] : value; }
};

/// A Batch as raw pointers, for kernels.
template <class T>
struct Job {
  const Complex<T>* in = nullptr;
  Complex<T>* out = nullptr;
  const T* shifts = nullptr;
  const std::int64_t* sources = nullptr;
  const std::int64_t* targets = nullptr;
  Units<T> in_unit = {};
  Units<T> out_unit = {};
  std::int64_t count = 0;
  int slots = 1;
  bool shared_shift = false;
  bool accumulate = false;

  PERCH_INLINE std::int64_t source(std::int64_t i) const { return sources != nullptr ? sources[i] : i; }
  PERCH_INLINE std::int64_t target(std::int64_t i) const { return targets != nullptr ? targets[i] : i; }

  /// Whether translation i reads row i and overwrites row i.
  PERCH_INLINE bool is_plain() const { return sources == nullptr && targets == nullptr && !accumulate; }

  /// Whether any translation changes the length unit.
  PERCH_INLINE bool rescales() const {
    if (in_unit.rows == nullptr && out_unit.rows == nullptr) return in_unit.value != out_unit.value;
    return in_unit.rows != out_unit.rows || sources != targets;
  }

  /// The shift in the source's unit.
  PERCH_INLINE HarmonicPoint<T> shift(std::int64_t i) const {
    const T* d = shifts + (shared_shift ? 0 : 3 * i);
    const T unit = in_unit[source(i)];
    if (unit == 1) return {d[0], d[1], d[2], 1};
    return {d[0] / unit, d[1] / unit, d[2] / unit, 1};
  }

  /// The target's unit over the source's.
  PERCH_INLINE T unit_ratio(std::int64_t i) const { return out_unit[target(i)] / in_unit[source(i)]; }

  PERCH_INLINE void put(std::int64_t i, int slot, const Complex<T>& value) const {
    Complex<T>& to = out[target(i) * slots + slot];
    if (!accumulate) {
      to = value;
    } else if (targets == nullptr) {
      to = {to.re + value.re, to.im + value.im};
    } else {
      Kokkos::atomic_add(&to.re, value.re);
      Kokkos::atomic_add(&to.im, value.im);
    }
  }
};

/// Checks the batch's extents and alignment, without reading its arrays.
template <class T, class Space>
Job<T> make_job(const Batch<T, Space>& batch, int order) {
  const auto check = [](bool condition, const char* message) { require(condition, "perch::fmm", message); };
  const auto slots = static_cast<std::size_t>(coefficient_count(order));
  const auto count = static_cast<std::size_t>(batch.size());
  check(batch.in.extent(1) == slots && batch.out.extent(1) == slots, "a row must have (order + 1)^2 coefficients");
  check(flat_size<Space>("perch::fmm", batch.shifts) == 3 || batch.shifts.extent(0) == count,
        "shifts needs one row, or one for each translation");
  check(batch.sources || batch.in.extent(0) == count, "without sources, `in` needs a row for each translation");
  check((batch.targets ? batch.targets->extent(0) : batch.out.extent(0)) == count,
        "targets, or else `out`, needs a row for each translation");
  check(!batch.in_unit.rows || batch.in_unit.rows->extent(0) == batch.in.extent(0), "in_unit needs one for each row");
  check(!batch.out_unit.rows || batch.out_unit.rows->extent(0) == batch.out.extent(0),
        "out_unit needs one for each row");
  check(batch.in_unit.value > 0 && batch.out_unit.value > 0, "a length unit must be positive");
  flat_size<Space>("perch::fmm", batch.in);
  flat_size<Space>("perch::fmm", batch.out);
  check(is_aligned(batch.in.data(), alignof(Complex<T>)) && is_aligned(batch.out.data(), alignof(Complex<T>)),
        "coefficients must be aligned to their size");
  return {reinterpret_cast<const Complex<T>*>(batch.in.data()),
          reinterpret_cast<Complex<T>*>(batch.out.data()),
          batch.shifts.data(),
          batch.sources ? batch.sources->data() : nullptr,
          batch.targets ? batch.targets->data() : nullptr,
          Units<T>(batch.in_unit),
          Units<T>(batch.out_unit),
          batch.size(),
          static_cast<int>(slots),
          batch.shifts.extent(0) == 1,
          batch.accumulate};
}

}  // namespace perch::fmm::detail
