#pragma once

// Between charges and expansions: P2M, M2P and L2P.

#include <cmath>
#include <cstdint>

#include <perch/fmm/batch.hpp>

namespace perch {

namespace fmm {

/// Points sorted into cells, with an expansion about each cell's centre. Cell c has the points from offsets[c] up to
/// offsets[c + 1].
template <class T, class Space = Kokkos::DefaultExecutionSpace>
struct Cells {
  typename Vectors<T, Space>::const_type centres;
  Kokkos::View<const std::int64_t*, typename Space::memory_space> offsets;
  typename Vectors<T, Space>::const_type positions;
  LengthUnit<T, Space> unit = {};
};

}  // namespace fmm

namespace detail {

template <class T>
struct CellJob {
  const T* centres;
  const std::int64_t* offsets;
  const T* positions;
  Units<T> unit;
  std::int64_t cells;
  int order;

  /// A point's offset from a centre, in the cell's unit.
  PERCH_INLINE HarmonicPoint<T> offset(std::int64_t cell, std::int64_t point, T scale) const {
    const T* x = positions + 3 * point;
    const T* c = centres + 3 * cell;
    const T u = unit[cell];
    return {(x[0] - c[0]) / u, (x[1] - c[1]) / u, (x[2] - c[2]) / u, scale};
  }
};

template <class T, class Space, class Coefficients, class Values>
CellJob<T> make_cell_job(const char* name, const fmm::Cells<T, Space>& cells, const Coefficients& expansions,
                         const Values& values) {
  static_assert(std::is_same_v<typename Coefficients::non_const_value_type, Kokkos::complex<T>> &&
                    Coefficients::rank == 2 && std::is_same_v<typename Values::non_const_value_type, T>,
                "expansions, charges and potentials must have the cells' precision");
  const auto count = static_cast<std::int64_t>(cells.centres.extent(0));
  const int order = static_cast<int>(std::lround(std::sqrt(expansions.extent(1)))) - 1;
  require(order >= 0 && order <= fmm::max_order && fmm::coefficient_count(order) == expansions.extent_int(1), name,
          "a row must have (order + 1)^2 coefficients, for an order up to " + std::to_string(fmm::max_order));
  require(flat_size<Space>(name, expansions) == count * fmm::coefficient_count(order), name,
          "there must be an expansion for each centre");
  require(flat_size<Space>(name, cells.offsets) == count + 1, name, "there must be one more offset than centres");
  require(3 * flat_size<Space>(name, values) == flat_size<Space>(name, cells.positions), name,
          "there must be a charge or a potential for each position");
  require(cells.unit.rows ? flat_size<Space>(name, *cells.unit.rows) == count : cells.unit.value > 0, name,
          "the length unit must be positive, or one for each cell");
  return {cells.centres.data(), cells.offsets.data(), cells.positions.data(), Units<T>(cells.unit), count, order};
}

/// A work item is one m of one cell.
template <class T>
struct FormMultipoles {
  CellJob<T> job;
  const T* charges;
  Kokkos::complex<T>* out;

  KOKKOS_FUNCTION void operator()(std::int64_t item) const {
    const std::int64_t cell = item / (job.order + 1);
    const auto m = static_cast<int>(item % (job.order + 1));
    HarmonicStep<T> column[fmm::max_order + 1];
    T diagonal[fmm::max_order + 1];
    Complex<T> sums[fmm::max_order + 1];
    for (int n = 0; n <= job.order; ++n) {
      diagonal[n] = harmonic_step<T>(n, n).rise;
      column[n] = harmonic_step<T>(max(n, m), m);
      sums[n] = {};
    }
    for (std::int64_t point = job.offsets[cell]; point < job.offsets[cell + 1]; ++point) {
      harmonic_column(
          job.offset(cell, point, charges[point]), m, job.order,
          [&](int n, int k) {
            return n == k ? HarmonicStep<T>{diagonal[n], 0} : column[n];
          },
          [&](int n, const Complex<T>& h) {
            sums[n] = {sums[n].re + h.re, sums[n].im + h.im};
          });
    }
    Kokkos::complex<T>* row = out + cell * slot_of(job.order + 1, -job.order - 1);
    for (int n = m; n <= job.order; ++n) {
      row[slot_of(n, -m)] = Kokkos::complex<T>(sums[n].re, sums[n].im);
      row[slot_of(n, m)] = Kokkos::complex<T>(sums[n].re, -sums[n].im);
    }
  }
};

/// A work item is one point.
template <class T>
struct EvaluateExpansions {
  CellJob<T> job;
  const Kokkos::complex<T>* expansions;
  T* potentials;
  bool multipole;

  KOKKOS_FUNCTION void operator()(std::int64_t point) const {
    if (point < job.offsets[0] || point >= job.offsets[job.cells]) return;
    std::int64_t cell = 0;
    for (std::int64_t end = job.cells; end - cell > 1;) {
      const std::int64_t middle = (cell + end) / 2;
      (job.offsets[middle] <= point ? cell : end) = middle;
    }
    const HarmonicPoint<T> v = multipole ? inverted(job.offset(cell, point, 1)) : job.offset(cell, point, 1);
    const Kokkos::complex<T>* row = expansions + cell * slot_of(job.order + 1, -job.order - 1);
    T sum = 0;
    for (int m = job.order; m >= 0; --m) {
      harmonic_column(
          v, m, job.order, [](int n, int k) { return harmonic_step<T>(n, k); },
          [&](int n, const Complex<T>& h) {
            sum += row[slot_of(n, m)].real() * h.re - row[slot_of(n, m)].imag() * h.im;
            if (m > 0) sum += row[slot_of(n, -m)].real() * h.re + row[slot_of(n, -m)].imag() * h.im;
          });
    }
    potentials[point] += sum / job.unit[cell];
  }
};

template <class T, class Space, class Coefficients, class Potentials>
void evaluate(const char* name, bool multipole, const Space& space, const fmm::Cells<T, Space>& cells,
              const Coefficients& expansions, const Potentials& potentials) {
  const EvaluateExpansions<T> kernel{make_cell_job(name, cells, expansions, potentials), expansions.data(),
                                     potentials.data(), multipole};
  Kokkos::parallel_for(name, Range<Space>(space, 0, potentials.size()), kernel);
}

}  // namespace detail

namespace fmm {

/// Sets each cell's multipole expansion from its charges. The order follows from the length of a row.
template <class T, class Space, class Charges>
void p2m(const Space& space, const Cells<T, Space>& cells, const Charges& charges, const Expansions<T, Space>& out) {
  const char* name = "perch::fmm::p2m";
  const detail::FormMultipoles<T> kernel{detail::make_cell_job(name, cells, out, charges), charges.data(), out.data()};
  Kokkos::parallel_for(name, detail::Range<Space>(space, 0, kernel.job.cells * (kernel.job.order + 1)), kernel);
}

/// Adds to each point's potential the real part of its cell's multipole expansion there.
template <class T, class Space, class Multipoles, class Potentials>
void m2p(const Space& space, const Cells<T, Space>& cells, const Multipoles& multipoles, const Potentials& potentials) {
  detail::evaluate("perch::fmm::m2p", true, space, cells, multipoles, potentials);
}

/// Adds to each point's potential the real part of its cell's local expansion there.
template <class T, class Space, class Locals, class Potentials>
void l2p(const Space& space, const Cells<T, Space>& cells, const Locals& locals, const Potentials& potentials) {
  detail::evaluate("perch::fmm::l2p", false, space, cells, locals, potentials);
}

}  // namespace fmm
}  // namespace perch
