#pragma once

// A tile of lattices in scratch, and the factors that depend on their shifts.

#include <perch/fmm/detail/translate/tiling.hpp>

namespace perch::fmm::detail {

/// The factors of one group's shifts (z, across, phi, theta): z and across, then arrays indexed by degree or by order.
template <class Lanes>
struct Frame {
  enum Array : int { cos_phi, sin_phi, factor_out, factor_in, cos_theta, sin_theta };
  Lanes* data;
  int length;

  static constexpr int size(int arrays, int order) { return (2 + arrays * (order + 1)) | 1; }

  PERCH_INLINE Lanes& z() const { return data[0]; }
  PERCH_INLINE Lanes& across() const { return data[1]; }  ///< The distance from the z axis.
  PERCH_INLINE Lanes& operator()(Array array, int i) const { return data[2 + array * length + i]; }

  /// Takes each lane's CylindricalShift from `shift_of(lane)`, and returns their unit ratios. `weight` multiplies the
  /// phases of phi.
  template <class Of, class ShiftOf>
  PERCH_INLINE Lanes set(const Lanes& weight, const ShiftOf& shift_of) const {
    decltype(shift_of(0)) d[Of::width];
    PERCH_EACH
    for (int lane = 0; lane < Of::width; ++lane) d[lane] = shift_of(lane);
    z() = Of::from([&](int lane) { return d[lane].z; });
    across() = Of::from([&](int lane) { return d[lane].across.length; });
    fill_phases(cos_phi, weight, {Of::from([&](int lane) { return d[lane].across.cosine; }), Of::from([&](int lane) {
                                    return d[lane].across.sine;
                                  })});
    return Of::from([&](int lane) { return d[lane].unit_ratio; });
  }

  /// Fills `cosines` and the array after it with the real and imaginary parts of one * phase^m.
  PERCH_INLINE void fill_phases(Array cosines, const Lanes& one, const Complex<Lanes>& phase) const {
    Complex<Lanes> power{one, Lanes{}};
    for (int m = 0; m < length; ++m, power = power * phase) {
      (*this)(cosines, m) = power.re;
      (*this)(static_cast<Array>(cosines + 1), m) = power.im;
    }
  }

  PERCH_INLINE void fill_powers(Array array, Lanes power, const Lanes& base) const {
    for (int n = 0; n < length; ++n, power = power * base) (*this)(array, n) = power;
  }
};

/// Polar coordinates in a plane. The origin has the angle 0.
template <class T>
struct Polar {
  T length;
  T cosine;
  T sine;

  PERCH_INLINE static Polar of(T x, T y) {
    // Scaled by a power of two where the squares would leave the type's range.
    constexpr T far = 1 << 30;
    const T largest = max(abs(x), abs(y));
    if (largest == 0) return {0, 1, 0};
    const T scale = largest < 1 / far ? far * far * far : largest > far ? 1 / (far * far * far) : 1;
    x *= scale;
    y *= scale;
    const T square = x * x + y * y;
    if (square == 0) return {0, 1, 0};
    const T length = sqrt(square);
    const T inverse = 1 / length;
    return {scale == 1 ? length : length / scale, x * inverse, y * inverse};
  }
};

/// Lengths are in the source's unit.
template <class T>
struct CylindricalShift {
  T z;
  Polar<T> across;
  T unit_ratio;  ///< The target's length unit over the source's.
};

template <class Lanes>
struct LatticeTile {
  Lanes* lattices;
  Lanes* frames;
  int order;
  int lattice_stride;
  int frame_stride;
  int lattice_bits;  ///< log2 of the lattices in the tile.
  int part_bits;     ///< log2 of the lattices in a group: 0 under real symmetry, otherwise 1.

  PERCH_INLINE Lanes* lattice(int index) const { return lattices + index * lattice_stride; }
  PERCH_INLINE Frame<Lanes> frame(int group) const { return {frames + group * frame_stride, order + 1}; }

  /// Calls `work(lattice, frame, each_job)` for a GPU thread's lattice, where `each_job(task)` calls `task(job)`
  /// for the thread's jobs. Adjacent threads get the same job on different lattices, which avoids divergence and bank
  /// conflicts. Jobs are sorted longest first, and every second round assigns them in reverse to balance the warps.
  template <class Member, class Work>
  PERCH_INLINE void for_each_lattice(const Member& team, int jobs, const Work& work) const {
    const int threads = team.team_size() >> lattice_bits;
    const int index = team.team_rank() & ((1 << lattice_bits) - 1);
    work(lattice(index), frame(index >> part_bits), [&](const auto& task) {
      int rank = team.team_rank() >> lattice_bits;
      PERCH_NO_UNROLL
      for (int round = 0; round + rank < jobs; round += threads, rank = threads - 1 - rank) task(round + rank);
    });
    team.team_barrier();
  }

  /// The same with `task(lattice, frame, job)`, on a CPU too. It keeps fewer registers live between jobs.
  template <class Member, class Task>
  PERCH_INLINE void for_each_job(const Member& team, int jobs, const Task& task) const {
    constexpr bool one_thread = is_host<typename Member::execution_space>;
    const int threads = one_thread ? 1 : team.team_size();
    int rank = one_thread ? 0 : team.team_rank();
    PERCH_NO_UNROLL
    for (int round = 0; round + rank < jobs << lattice_bits; round += threads, rank = threads - 1 - rank) {
      const int index = (round + rank) & ((1 << lattice_bits) - 1);
      task(lattice(index), frame(index >> part_bits), (round + rank) >> lattice_bits);
    }
    if (!one_thread) team.team_barrier();
  }
};

}  // namespace perch::fmm::detail
