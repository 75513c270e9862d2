#pragma once

// M2M and L2L in O(P^3). In the solid-harmonic form they are convolutions with a product of three exponentials, and so
// three one-dimensional Taylor shifts along the lines of the (n, m) lattice.

#include <utility>

#include <perch/fmm/detail/translate/lattice.hpp>

namespace perch::fmm::detail {

/// i! / lattice_scale^i.
constexpr double scaled_factorial(int i) { return i == 0 ? 1 : scaled_factorial(i - 1) * i / lattice_scale; }

template <class T, int I>
inline constexpr T pascal_scale = static_cast<T>(scaled_factorial(I));

template <class T, int I>
inline constexpr T pascal_unscale = static_cast<T>(1 / scaled_factorial(I));

/// Entry I of the Taylor shift out[i] = sum over l of s^l / l! in[i - l]. With entry i scaled by i!, the shift has the
/// recurrence of Pascal's triangle, and `edge` holds the latest diagonal.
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
  // Each step along a line is two slots longer than the last.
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

/// The core of a LatticeKernel for orders below `MaxLength`.
template <class Space, class T, int MaxLength>
struct Factored {
  using Of = LanesOf<Space, T>;
  using Lanes = typename Of::Type;
  static constexpr int outputs_at_once = is_host<Space> ? 1 : sizeof(T) == 4 ? 2 : 3;
  /// From there on, the rounding error of a single shift approaches 2e-5 in float or 1e-12 in double.
  static constexpr int min_halved_order = sizeof(T) == 4 ? 18 : 27;
  static constexpr bool scales_input = false;
  static constexpr bool mirror_alternates = true;  ///< The weights of m and -m differ by (-1)^m.
  static constexpr int teams_per_multiprocessor = MaxLength <= 21 ? 4 : 2;
  static constexpr bool needs_cache = false;
  static constexpr int frame_arrays(bool rescales) { return rescales ? 3 : 2; }

  static constexpr int tile_budget(int order) { return KernelParameters<Space>::factored_tile_bytes(order, sizeof(T)); }
  static constexpr int team_size(int order, int tile_bytes) {
    return KernelParameters<Space>::factored_team_size(order, sizeof(T), tile_bytes);
  }

  bool downward;  ///< L2L: the transpose of M2M, which walks each line from its far end.

  PERCH_INLINE void set_frame(const Frame<Lanes>& frame, const Lanes& unit_ratio, bool rescales) const {
    if (!rescales) return;
    const Lanes base = downward ? unit_ratio : Of::from([&](int lane) { return 1 / unit_ratio[lane]; });
    frame.fill_powers(frame.factor_out, downward ? base : Of::all(1), base);
  }

  template <class Member>
  PERCH_INLINE void operator()(const Member& team, const LatticeTile<Lanes>& tile, BackgroundCopies& copies) const {
    const int order = tile.order;
    const int lines = max(0, 2 * order - 1);  // The lines with two entries or more, longest first.
    // The shifts along z and across it add up to as much as sqrt(2) times the whole, so terms of degree n can grow by
    // sqrt(2)^n before they cancel. Two half shifts reduce that to 1.21^n.
    const int parts = MaxLength > min_halved_order && order >= min_halved_order ? 2 : 1;
    copies.spread_over(3 * parts * lines << tile.lattice_bits);
    const auto shift = [&](int slope, Lanes* lattice, const Frame<Lanes>& frame, const auto& each_line) {
      const T part = parts == 2 ? T{0.5} : T{1};
      const Lanes s = slope == 0 ? frame.z() * part : frame.across() * ((slope > 0) == downward ? part / 2 : -part / 2);
      each_line([&](int line) {
        copies.step();
        const int n = (line + 1) >> 1;
        const int m = slope != 0 ? slope * (n - line) : (line & 1) != 0 ? n : -n;
        const int start = downward ? slot_of(order, m + slope * (order - n)) : slot_of(n, m);
        const int step = downward ? -2 * order - slope : 2 * n + 2 + slope;
        Lanes edge[round_up(MaxLength, outputs_at_once)];
        taylor_shift<T, 0>(lattice + start, step, order + 1 - n, s, edge,
                           std::make_integer_sequence<int, outputs_at_once>());
      });
    };
    if constexpr (is_host<Space>) {
      // One lattice at a time: at high orders the L1 cache holds the real or the imaginary one, but not both.
      tile.for_each_lattice(team, lines, [&](auto&&... given) {
        for (int pass = 0; pass < 3 * parts; ++pass) shift(pass % 3 - 1, given...);
      });
    } else {
      PERCH_NO_UNROLL
      for (int pass = 0; pass < 3 * parts; ++pass)
        tile.for_each_lattice(team, lines, [&](auto&&... given) { shift(pass % 3 - 1, given...); });
    }
  }
};

}  // namespace PERCH_ISA
}  // namespace perch::fmm::detail
