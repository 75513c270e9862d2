#pragma once

// The Taylor shift out[i] = sum over l of (lattice_scale s)^l / l! in[i - l], in place along a line of a lattice.

#include <cfloat>
#include <cstddef>
#include <utility>

#include <perch/fmm/detail/backend/lane_choice.hpp>
#include <perch/fmm/detail/backend/vector_moves.hpp>
#include <perch/fmm/translator.hpp>

namespace perch::fmm::detail {

/// Entry i is at `start + i * step + i * (i - 1)`, since each step is two slots longer than the last.
struct LatticeLine {
  int start;
  int step;
  int length;
};

/// i! / lattice_scale^i.
constexpr double scaled_factorial(int i) { return i == 0 ? 1 : scaled_factorial(i - 1) * i / lattice_scale; }

template <class T, int I>
inline constexpr T pascal_scale = static_cast<T>(scaled_factorial(I));

template <class T, int I>
inline constexpr T pascal_unscale = static_cast<T>(1 / scaled_factorial(I));

/// Entry I of the shift, for a GPU. With entry i scaled by i!, the shift has the recurrence of Pascal's triangle, which
/// needs no coefficients. `edge` holds the latest diagonal.
template <class T, int I, int MaxLength, class Lanes>
PERCH_INLINE Lanes next_diagonal(const Lanes& in, const Lanes& s, Lanes (&edge)[MaxLength]) {
  Lanes value = in * pascal_scale<T, I>;
  PERCH_UNROLL
  for (int r = 0; r < I; ++r) {
    const Lanes earlier = edge[r];
    edge[r] = value;
    value = s * earlier + value;
  }
  edge[I] = value;
  return value * pascal_unscale<T, I>;
}

/// Shifts a line in place from entry `First` on. Each diagonal is a dependency chain, so a GPU thread interleaves
/// several. The loop is unrolled by recursion, since `edge` must stay in registers and nvcc may ignore a pragma.
template <class T, int First, int MaxLength, class Lanes, int... J>
PERCH_INLINE void taylor_shift(Lanes* line, int step, int length, const Lanes& s, Lanes (&edge)[MaxLength],
                               std::integer_sequence<int, J...> outputs_at_once) {
  const auto entry = [&](int i) -> Lanes& { return line[i * step + i * (i - 1)]; };
  const Lanes in[] = {(J == 0 || First + J < length ? entry(First + J) : Lanes{})...};
  const Lanes out[] = {next_diagonal<T, First + J>(in[J], s, edge)...};
  PERCH_UNROLL
  for (int j = First == 0 ? 1 : 0; j < static_cast<int>(sizeof...(J)); ++j) {
    if (j == 0 || First + j < length) entry(First + j) = out[j];
  }
  constexpr int next = First + sizeof...(J);
  if constexpr (next < MaxLength) {
    if (next < length) taylor_shift<T, next>(line, step, length, s, edge, outputs_at_once);
  }
}

inline namespace PERCH_ISA {

/// The shift for a CPU, which has too few registers for a diagonal of Pascal's triangle.
template <class Space, class T>
class TaylorCoefficients {
 public:
  using Of = LanesOf<Space, T>;
  using Lanes = typename Of::Type;

  /// Leaves those above `order` unset.
  PERCH_INLINE void set(const Lanes& s, int order) {
    const Lanes least = Of::all(sizeof(T) == 4 ? FLT_MIN : static_cast<T>(DBL_MIN));
    Lanes power = Of::all(1);
    for (int l = 1; l <= order; ++l) {
      power = power * (s * (static_cast<T>(lattice_scale) / static_cast<T>(l)));
      // A subnormal factor would slow each of its products down.
      of_[l] = if_less(Lanes{} - lesser(power, Lanes{} - power), least, Lanes{}, power);
    }
  }

  /// Shifts a line and its twin, `twin` slots further, which may be 0.
  PERCH_INLINE void shift(Lanes* lattice, const LatticeLine& line, std::ptrdiff_t twin) const {
    Lanes* const first = lattice + line.start;
    std::ptrdiff_t left = line.length;
    for (; left > longest_in_registers; left -= block) shift_block(first, line.step, twin, left - block);
    shift_start<longest_in_registers>(first, line.step, twin, left);
  }

 private:
  static constexpr int longest_in_registers = 7;
  static constexpr int block = 4;  ///< With the twin's, enough independent sums to hide a multiply-add's latency.

  /// The first `length` entries, which are at most N.
  template <int N>
  PERCH_INLINE void shift_start(Lanes* first, std::ptrdiff_t step, std::ptrdiff_t twin, std::ptrdiff_t length) const {
    if constexpr (N > 2) {
      if (length < N) return shift_start<N - 1>(first, step, twin, length);
    }
    const auto shift_one = [&](Lanes* line) {
      Lanes values[N];
      PERCH_UNROLL
      for (int i = 0; i < N; ++i) values[i] = in_register(line[i * (step + i - 1)]);
      PERCH_UNROLL
      for (int j = N - 2; j >= 0; --j) {
        PERCH_UNROLL
        for (int i = j + 1; i < N; ++i) values[i] = of_[i - j] * values[j] + values[i];
      }
      PERCH_UNROLL
      for (int i = 1; i < N; ++i) line[i * (step + i - 1)] = values[i];
    };
    shift_one(first);
    if (twin != 0) shift_one(first + twin);
  }

  /// The entries from `low` on. Those below it are not yet shifted.
  PERCH_INLINE void shift_block(Lanes* first, std::ptrdiff_t step, std::ptrdiff_t twin, std::ptrdiff_t low) const {
    Lanes* entries[block];
    Lanes sums[block][2];
    entries[0] = first + low * (step + low - 1);
    PERCH_UNROLL
    for (int k = 0; k < block; ++k) {
      if (k > 0) entries[k] = entries[k - 1] + (step + 2 * (low + k - 1));
      sums[k][0] = in_register(entries[k][0]);
      sums[k][1] = in_register(entries[k][twin]);
    }
    const auto add = [&](int k, const Lanes& factor, const Lanes& a, const Lanes& b) {
      sums[k][0] = factor * a + sums[k][0];
      sums[k][1] = factor * b + sums[k][1];
    };
    PERCH_UNROLL
    for (int j = block - 2; j >= 0; --j) {
      PERCH_UNROLL
      for (int k = j + 1; k < block; ++k) add(k, of_[k - j], sums[j][0], sums[j][1]);
    }
    for (const Lanes* factors = of_ + low; factors != of_; --factors, first += step, step += 2) {
      const Lanes a = in_register(first[0]), b = in_register(first[twin]);
      factors = untracked(factors);
      PERCH_UNROLL
      for (int k = 0; k < block; ++k) add(k, in_register(factors[k]), a, b);
    }
    PERCH_UNROLL
    for (int k = 0; k < block; ++k) {
      entries[k][0] = sums[k][0];
      entries[k][twin] = sums[k][1];
    }
  }

  Lanes of_[max_order + 1];
};

}  // namespace PERCH_ISA
}  // namespace perch::fmm::detail
