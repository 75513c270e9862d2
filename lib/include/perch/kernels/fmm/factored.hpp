#pragma once

// M2M and L2L in O(P^3). In the solid-harmonic form they are convolutions with a product of three exponentials, and so
// three one-dimensional Taylor shifts along the lines of the (n, m) lattice.

#include <perch/kernels/fmm/lattice.hpp>

namespace perch::detail {

/// i! / lattice_scale^i.
constexpr double scaled_factorial(int i) { return i == 0 ? 1 : scaled_factorial(i - 1) * i / lattice_scale; }

template <class T, int I>
inline constexpr T pascal_scale = static_cast<T>(scaled_factorial(I));

template <class T, int I>
inline constexpr T pascal_unscale = static_cast<T>(1 / scaled_factorial(I));

/// Entries I and later of out[i] = sum over l of s^l / l! in[i - l], in place. With entry i scaled by i! this is
/// Pascal's triangle, of which `edge` is the latest diagonal. It is unrolled by recursion, since `edge` must stay in
/// registers and nvcc may decline a pragma.
template <class T, int I, int Longest, class Lanes>
PERCH_INLINE void taylor_shift(Lanes* line, int step, int length, const Lanes& s, Lanes (&edge)[Longest]) {
  if constexpr (I < Longest) {
    if (I >= 2 && I >= length) return;
    Lanes& entry = line[I * step + I * (I - 1)];  // Each step along a line is two slots longer than the last.
    Lanes value = entry * pascal_scale<T, I>;
    PERCH_UNROLL
    for (int r = 0; r < I; ++r) {
      const Lanes earlier = edge[r];
      edge[r] = value;
      value = s * earlier + value;
    }
    edge[I] = value;
    if (I > 0) entry = value * pascal_unscale<T, I>;
    taylor_shift<T, I + 1>(line, step, length, s, edge);
  }
}

/// The core of a LatticeKernel for orders below `Longest`.
template <class Space, class T, int Longest>
struct Factored {
  using Of = LanesOf<Space, T>;
  using Lanes = typename Of::Type;
  static constexpr bool scales_input = false;
  static constexpr bool mirror_alternates = true;
  static constexpr int teams_per_multiprocessor = Longest <= 21 ? 4 : 2;
  static constexpr int frame_arrays(bool rescales) { return rescales ? 3 : 2; }

  bool downward;  ///< L2L: the transpose of M2M, which walks each line from its far end.

  PERCH_INLINE void set_frame(const Frame<Lanes>& frame, const Lanes& unit_ratio, bool rescales) const {
    if (!rescales) return;
    const Lanes base = downward ? unit_ratio : Of::from([&](int lane) { return 1 / unit_ratio[lane]; });
    frame.fill_powers(frame.factor_out, downward ? base : Of::all(1), base);
  }

  template <class Member>
  PERCH_INLINE void operator()(const Member& team, const LatticeTile<Lanes>& tile, const Lookahead& next) const {
    const int order = tile.order;
    const int lines = max(0, 2 * order - 1);  // Those of two entries or more, longest first.
    PERCH_NO_UNROLL
    for (int slope = -1; slope <= 1; ++slope) {
      tile.share(team, lines, [&](Lanes* lattice, const Frame<Lanes>& frame, int line) {
        next.fetch((slope + 1) * lines + line, 3 * lines);
        const int n = (line + 1) / 2;
        const int m = slope != 0 ? slope * (n - line) : line % 2 == 1 ? n : -n;
        const Lanes s = slope == 0 ? frame.z() : frame.across() * ((slope > 0) == downward ? T{0.5} : T{-0.5});
        const int start = downward ? slot_of(order, m + slope * (order - n)) : slot_of(n, m);
        const int step = downward ? -2 * order - slope : 2 * n + 2 + slope;
        Lanes edge[Longest];
        taylor_shift<T, 0>(lattice + start, step, order + 1 - n, s, edge);
      });
    }
  }
};

}  // namespace perch::detail
