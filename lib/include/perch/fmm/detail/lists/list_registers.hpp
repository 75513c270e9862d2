#pragma once

// M2L through lists at low orders on a GPU. A thread does a whole translation by rotation in its registers, and the
// matrices are immediate operands, so that each of their entries costs one instruction.

#include <utility>

#include <perch/fmm/detail/backend/sub_warp.hpp>
#include <perch/fmm/detail/lists/list_job.hpp>
#include <perch/fmm/detail/translate/harmonics.hpp>
#include <perch/fmm/detail/translate/matrices.hpp>

namespace perch::fmm::detail {

/// Calls `use(std::integral_constant<int, i>())` for each i. nvcc may decline a pragma, and an array must be indexed by
/// constants to stay in registers.
template <class Use, int... I>
PERCH_INLINE void unrolled(std::integer_sequence<int, I...> /*indices*/, const Use& use) {
  (use(std::integral_constant<int, I>()), ...);
}

/// The lanes of a sub-warp divide a target's list.
template <class Space, class T, int Order>
struct RegisterListKernel {
  static constexpr int slots = slot_of(Order, Order) + 1;
  static constexpr int threads = is_cuda<Space> ? 8 : 1;
  static constexpr int pack_size = 16 / sizeof(T);
  static constexpr int packs = (slots + pack_size - 1) / pack_size;
  using Degrees = std::make_integer_sequence<int, Order + 1>;

  ListJob<T> job;

  KOKKOS_FUNCTION void operator()(std::int64_t item) const {
    const SubWarp warp = SubWarp::of<Space>(threads);
    const std::int64_t target = job.first_target + warp.task(item);
    const auto begin = static_cast<int>(job.lists.begin(target));
    const auto end = static_cast<int>(job.lists.end(target));
    if (begin == end) return;
    T sums[slots] = {};
    PERCH_NO_UNROLL
    for (std::int64_t index = std::int64_t{begin} + warp.lane(); index < end; index += threads)
      translate(job.entry(target, index), sums);

    T own[(slots + threads - 1) / threads] = {};
    PERCH_UNROLL
    for (int slot = 0; slot < slots; ++slot) {
      const T sum = warp.sum(sums[slot]);
      if (slot % threads == warp.lane()) own[slot / threads] = sum;
    }
    T* const row = job.out + target * job.row_size + warp.lane();
    PERCH_UNROLL
    for (int slot = 0; slot < slots; slot += threads) {
      if (slot + warp.lane() < slots) row[slot] += own[slot / threads];
    }
  }

 private:
  static constexpr int along_z = -1;

  struct Matrix {
    T entries[Order + 1][Order + 1];
  };

  PERCH_INLINE static constexpr Matrix matrix_of(int size, int index, int c) {
    Matrix matrix{};
    for (int row = 0; row < size; ++row) {
      for (int column = 0; column < size; ++column) {
        matrix.entries[row][column] =
            static_cast<T>(c == along_z ? axial_entry(index, row, column) : swap_entry(index, {c}, row, column));
      }
    }
    return matrix;
  }

  PERCH_INLINE void translate(const ListEntry<T>& entry, T (&sums)[slots]) const {
    T row[packs * pack_size];
    load(job.in + std::int64_t{entry.source} * job.row_size, row);
    const auto shift = Polar<T>::of(entry.shift.z, entry.shift.across.length);
    const T inverse_distance = 1 / shift.length;
    Complex<T> phi[Order + 1] = {{1, 0}};
    Complex<T> theta[Order + 1] = {{1, 0}};
    PERCH_UNROLL
    for (int m = 1; m <= Order; ++m) {
      phi[m] = m == 1 ? Complex<T>{entry.shift.across.cosine, entry.shift.across.sine} : phi[m / 2] * phi[m - m / 2];
      theta[m] = m == 1 ? Complex<T>{shift.cosine, shift.sine} : theta[m / 2] * theta[m - m / 2];
    }

    T power = 1;
    unrolled(Degrees(), [&](auto degree) {
      constexpr int n = decltype(degree)::value;
      T* const middle = row + slot_of(n, 0);
      PERCH_UNROLL
      for (int m = -n; m <= n; ++m) middle[m] *= power;
      power *= inverse_distance;
      rotate_about_z<n>(middle, phi, 1);
      rotate_about_y<n>(middle, theta, -1);
    });
    unrolled(Degrees(), [&](auto m) { translate_along_z<decltype(m)::value>(row); });
    power = 1;
    unrolled(Degrees(), [&](auto degree) {
      constexpr int n = decltype(degree)::value;
      T* const middle = row + slot_of(n, 0);
      rotate_about_y<n>(middle, theta, 1);
      rotate_about_z<n>(middle, phi, -1);
      power *= inverse_distance * entry.shift.unit_ratio;
      PERCH_UNROLL
      for (int m = -n; m <= n; ++m) sums[slot_of(n, m)] += middle[m] * power;
    });
  }

  /// Each lane reads a different row, so a 16-byte load costs no more than a narrow one.
  PERCH_INLINE void load(const T* from, T (&row)[packs * pack_size]) const {
    if (job.row_size % pack_size == 0 && is_aligned(job.in, 16)) {
      PERCH_UNROLL
      for (int i = 0; i < packs; ++i) {
        const Pack<T, pack_size> pack = load_pack<pack_size>(from + i * pack_size);
        PERCH_UNROLL
        for (int j = 0; j < pack_size; ++j) row[i * pack_size + j] = pack[j];
      }
    } else {
      PERCH_UNROLL
      for (int slot = 0; slot < slots; ++slot) row[slot] = from[slot];
    }
  }

  template <int N>
  PERCH_INLINE static void rotate_about_z(T* middle, const Complex<T>* phases, T direction) {
    PERCH_UNROLL
    for (int m = 1; m <= N; ++m) {
      const Complex<T> rotated = Complex<T>{middle[m], middle[-m]} * Complex<T>{phases[m].re, direction * phases[m].im};
      middle[m] = rotated.re;
      middle[-m] = rotated.im;
    }
  }

  template <int N>
  PERCH_INLINE static void rotate_about_y(T* middle, const Complex<T>* phases, T direction) {
    if constexpr (N > 0) {
      T swapped[2 * N + 1];
      swap_axes<N>(middle, swapped + N);
      rotate_about_z<N>(swapped + N, phases, direction);
      swap_axes<N>(swapped + N, middle);
    }
  }

  template <int N>
  PERCH_INLINE static void swap_axes(const T* in, T* out) {
    unrolled(std::make_integer_sequence<int, runs_per_degree>(), [&](auto index) {
      constexpr int c = decltype(index)::value;
      multiply<ParityClass{c}.size(N), N, c>([&](int i) { return in[ParityClass{c}.m(i)]; },
                                             [&](int i, T sum) { out[ParityClass{c}.swapped(N).m(i)] = sum; });
    });
  }

  template <int M>
  PERCH_INLINE static void translate_along_z(T* row) {
    PERCH_UNROLL
    for (int m = -M; m <= M; m += max(1, 2 * M)) {
      T in[Order + 1 - M];
      PERCH_UNROLL
      for (int n = M; n <= Order; ++n) in[n - M] = row[slot_of(n, m)];
      multiply<Order + 1 - M, M, along_z>([&](int i) { return in[i]; },
                                          [&](int i, T sum) { row[slot_of(M + i, m)] = sum; });
    }
  }

  /// Multiplies by the axis swap of ParityClass `Class` in degree `Index`, or for `along_z` by the M2L of m = `Index`.
  template <int Size, int Index, int Class, class Read, class Write>
  PERCH_INLINE static void multiply(const Read& read, const Write& write) {
    constexpr Matrix matrix = matrix_of(Size, Index, Class);
    PERCH_UNROLL
    for (int row = 0; row != Size; ++row) {
      T sum = matrix.entries[row][0] * read(0);
      PERCH_UNROLL
      for (int column = 1; column < Size; ++column) sum += matrix.entries[row][column] * read(column);
      write(row, sum);
    }
  }
};

/// The highest order at which an expansion and the sums fit in a thread's registers.
template <class T>
inline constexpr int max_register_order = sizeof(T) == 4 ? 8 : 5;

/// Launches the kernel for `order`, which is at most `MaxOrder`.
template <int MaxOrder, class T, class Space>
void run_lists_in_registers(const Space& space, int order, const ListJob<T>& job) {
  if constexpr (MaxOrder > 0) {
    if (order < MaxOrder) return run_lists_in_registers<MaxOrder - 1>(space, order, job);
  }
  using Kernel = RegisterListKernel<Space, T, MaxOrder>;
  static const std::string label = "perch::fmm::lists::registers";
  using Policy = Kokkos::RangePolicy<Space, Kokkos::IndexType<std::int64_t>, Kokkos::LaunchBounds<128>>;
  Kokkos::parallel_for(label, Policy(space, 0, std::int64_t{job.targets} * Kernel::threads), Kernel{job});
}

}  // namespace perch::fmm::detail
