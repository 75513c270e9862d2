#pragma once

// M2L in O(P^3): rotate the shift onto the z axis, translate along it, and rotate back. A rotation about y is done as a
// rotation about z, which is diagonal, between two swaps of the y and z axes, whose matrices do not depend on the
// shift.

#include <perch/fmm/detail/translate/lattice.hpp>

namespace perch::fmm::detail {

/// Multiplies a MatrixRun's slots by its matrix, in place. They are held in registers, so a binary search from `Low` to
/// `High` makes the padded size a constant. Each step between slots is `2 * bend` longer than the last.
template <int Low, int High, class T, class Lanes>
PERCH_INLINE void apply_matrix(Lanes* run, int step, int bend, int size, const T* matrix) {
  if constexpr (Low < High) {
    constexpr int middle = (Low + High) / 4 * 2;
    if (size <= middle) return apply_matrix<Low, middle>(run, step, bend, size, matrix);
    return apply_matrix<middle + 2, High>(run, step, bend, size, matrix);
  } else {
    Lanes in[High];
    PERCH_UNROLL
    for (int i = 0; i < High; ++i) in[i] = i < High - 1 || i < size ? run[i * step + i * (i - 1) * bend] : Lanes{};
    PERCH_NO_UNROLL
    for (int row = 0; row < size; ++row, matrix += High, run += step, step += 2 * bend) {
      const Pack<T, 2> first = load_pack<2>(matrix);
      Lanes even = in[0] * first[0];
      Lanes odd = in[1] * first[1];
      PERCH_UNROLL
      for (int i = 2; i < High; i += 2) {
        const Pack<T, 2> entries = load_pack<2>(matrix + i);
        even = in[i] * entries[0] + even;
        odd = in[i + 1] * entries[1] + odd;
      }
      *run = even + odd;
    }
  }
}

inline namespace PERCH_ISA {

/// The core of a LatticeKernel for orders below `MaxLength`. `LowOccupancy` trades threads for registers and L1 cache.
template <class Space, class T, int MaxLength, bool LowOccupancy = false>
struct Rotation {
  using Of = LanesOf<Space, T>;
  using Lanes = typename Of::Type;
  static constexpr bool scales_input = true;
  static constexpr bool mirror_alternates = false;
  static constexpr int teams_per_multiprocessor = MaxLength <= 21 && !LowOccupancy ? 3 : 2;
  static constexpr bool needs_cache = true;  // The matrices need the L1 cache, so the coefficients bypass it.
  static constexpr int frame_arrays(bool /*rescales*/) { return 6; }
  static constexpr int tile_budget(int /*order*/) { return KernelParameters<Space>::rotation_tile_bytes; }
  static constexpr int team_size(int /*order*/, int tile_bytes) {
    return LowOccupancy ? KernelParameters<Space>::low_occupancy_team_size
                        : KernelParameters<Space>::rotation_team_size(tile_bytes);
  }

  const T* matrices;
  const MatrixRun* runs;

  /// Degree n is divided by distance^n on loading and by distance^(n+1) on storing, so the matrices are for a unit
  /// shift.
  PERCH_INLINE void set_frame(const Frame<Lanes>& frame, const Lanes& unit_ratio, bool /*rescales*/) const {
    Polar<T> d[Of::width];
    PERCH_EACH
    for (int lane = 0; lane < Of::width; ++lane) d[lane] = Polar<T>::of(frame.z()[lane], frame.across()[lane]);
    const Complex<Lanes> theta{Of::from([&](int lane) { return d[lane].cosine; }),
                               Of::from([&](int lane) { return d[lane].sine; })};
    const Lanes inverse_distance = Of::from([&](int lane) { return 1 / d[lane].length; });
    frame.fill_phases(frame.cos_theta, Of::all(1), theta);
    frame.fill_powers(frame.factor_in, Of::all(1), inverse_distance);
    frame.fill_powers(frame.factor_out, inverse_distance * unit_ratio, inverse_distance * unit_ratio);
  }

  template <class Member>
  PERCH_INLINE void operator()(const Member& team, const LatticeTile<Lanes>& tile, BackgroundCopies& copies) const {
    const int order = tile.order;
    copies.spread_over(4 * runs_per_degree * order << tile.lattice_bits);
    const auto each_degree = [&](const auto& task) {
      tile.for_each_job(team, order, [&](Lanes* lattice, const Frame<Lanes>& frame, int job) {
        task(lattice + slot_of(order - job, 0), frame, order - job);
      });
    };
    // From here to the last line, slot m holds the cosine part and slot -m the sine part.
    each_degree([](Lanes* middle, const Frame<Lanes>& /*frame*/, int n) { sum_and_difference(middle, n, T{0.5}); });
    PERCH_NO_UNROLL
    for (int swap = 0; swap < 4; ++swap) {
      if (swap == 2) translate_along_z(team, tile);
      if (swap % 2 == 1) {
        const T direction = swap == 1 ? -1 : 1;
        each_degree(
            [&](Lanes* middle, const Frame<Lanes>& frame, int n) { rotate_about_z(middle, frame, n, direction); });
      }
      const int jobs = runs_per_degree * order;
      tile.for_each_job(team, jobs, [&](Lanes* lattice, const Frame<Lanes>& /*frame*/, int job) {
        copies.step();
        const MatrixRun run =
            runs[(2 * (order - job / runs_per_degree) + swap % 2) * runs_per_degree + job % runs_per_degree];
        if (run.size == 0) return;
        apply_matrix<2, (MaxLength + 3) / 4 * 2>(lattice + run.first, run.step, 0, run.size, matrices + run.matrix);
      });
    }
    each_degree([](Lanes* middle, const Frame<Lanes>& /*frame*/, int n) { sum_and_difference(middle, n, T{1}); });
  }

 private:
  template <class Member>
  PERCH_INLINE void translate_along_z(const Member& team, const LatticeTile<Lanes>& tile) const {
    tile.for_each_job(team, 2 * tile.order + 1, [&](Lanes* lattice, const Frame<Lanes>& /*frame*/, int line) {
      const int m = (line + 1) / 2;
      const MatrixRun run = runs[2 * runs_per_degree * (tile.order + 1) + m];
      apply_matrix<2, MaxLength + MaxLength % 2>(lattice + run.first + (line % 2 == 1 ? m : -m), run.step, 1, run.size,
                                                 matrices + run.matrix);
    });
  }

  PERCH_INLINE static void sum_and_difference(Lanes* middle, int n, T factor) {
    for (int m = 1; m <= n; ++m) {
      const Lanes plus = middle[m] * factor;
      const Lanes minus = middle[-m] * factor;
      middle[m] = plus + minus;
      middle[-m] = plus - minus;
    }
  }

  /// Rotates each pair of a cosine and a sine part by m * theta. The preceding axis swap works in place and exchanges
  /// some classes, so the two parts of m are at slots m and m - 1 if n + m is even, and at -m - 1 and -m if it is odd.
  PERCH_INLINE static void rotate_about_z(Lanes* middle, const Frame<Lanes>& frame, int n, T direction) {
    for (int m = 1; m <= n; ++m) {
      Lanes* cosine = (n + m) % 2 == 0 ? middle + m : middle - m - 1;
      Lanes* sine = (n + m) % 2 == 0 ? middle + m - 1 : middle - m;
      const Complex<Lanes> rotated = Complex<Lanes>{*cosine, *sine} *
                                     Complex<Lanes>{frame(frame.cos_theta, m), frame(frame.sin_theta, m) * direction};
      *cosine = rotated.re;
      *sine = rotated.im;
    }
  }
};

}  // namespace PERCH_ISA
}  // namespace perch::fmm::detail
